/*
 * The module and its device. Until the device is opened and started, and again once it is closed,
 * the module is inert: it holds no memory and no probe.
 */
#include "kernel/context/lane.h"

#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "abi/task.h"
#include "kernel/arch.h"
#include "kernel/device/device.h"
#include "kernel/filter/filter.h"
#include "kernel/probe/probes.h"
#include "kernel/probe/selection.h"
#include "kernel/probe/subject.h"
#include "kernel/stack/interpreter.h"
#include "kernel/stack/space.h"
#include "kernel/store/tray.h"

static DEFINE_MUTEX(control_lock);
static unsigned long device_opened;
static bool start_tried, started;

union control_argument {
	struct tl_start start;
	struct tl_arm arm;
	struct tl_status status;
	struct tl_cut cut;
	struct tl_step_request step;
	struct tl_pull pull;
	struct tl_push push;
	struct tl_commit commit;
	struct tl_answer answer;
	struct tl_run run;
	struct tl_procfs_file file;
	struct tl_procfs_message message;
	struct tl_timing timing;
	struct tl_moment moment;
};

static void pool_top_up(void)
{
	tl_pool_refill(0);
}

static int session_start(struct tl_start *start)
{
	int err;

	if (start->abi_version != TL_ABI_VERSION)
		return -EPROTO;
	/* The kernel holds its own tracers to this, and leaves modules to ask. */
	if (security_locked_down(LOCKDOWN_KPROBES))
		return -EPERM;
	if (start_tried)
		return -EBUSY;
	start_tried = true;
	tl_limits = start->limits;
	tl_memory_set_budget(tl_limits.kernel_bytes);
	tl_stamps_start();
	tl_unwinding_start();
	tl_pid_namespace = task_active_pid_ns(current);
	rcu_read_lock();
	tl_target_pid = start->target ? pid_nr(find_vpid(start->target)) ?: start->target : 0;
	tl_root_pid = start->root ? pid_nr(find_vpid(start->root)) ?: start->root : 0;
	rcu_read_unlock();

	/* Closing the device frees whatever part of this succeeds. */
	err = tl_cpus_create(pool_top_up) ?: tl_timing_create() ?: tl_filters_create() ?: tl_pool_create() ?: tl_stores_create();
	if (!err && start->selects)
		err = tl_selection_start(start->group);
	if (err)
		return err;
	start->target = tl_target_pid;
	start->own_pid = current->tgid;
	start->cpus = nr_cpu_ids;
	start->streams = tl_module.prints || tl_module.index_count;
	start->slice_words = tl_tray_slice_words();
	/* Pairs with session_started(). */
	smp_store_release(&started, true);
	return 0;
}

static bool session_started(void)
{
	return smp_load_acquire(&started);
}

static void session_disarm(void)
{
	tl_stop(TL_STOP_ASKED);
	tl_probes_disarm();
	tl_cpus_dismiss();
}

static int session_control(unsigned int command, union control_argument *argument)
{
	switch (command) {
	case TL_IOC_START:
		return session_start(&argument->start);
	case TL_IOC_ARM:
		/* Until a report needs it, its memory is the tables'. */
		tl_tray_destroy();
		return tl_probes_arm(&argument->arm);
	case TL_IOC_DISARM:
		session_disarm();
		return tl_probes_linger() ? -EINPROGRESS : 0;
	case TL_IOC_STATUS:
		tl_status_get(&argument->status);
		tl_probes_add_missed(&argument->status);
		return 0;
	case TL_IOC_TIMING:
		return tl_timing_get(&argument->timing);
	case TL_IOC_CUT:
		return tl_cut(&argument->cut);
	case TL_IOC_STAMP:
		argument->moment = tl_moment_take();
		return 0;
	case TL_IOC_STEP:
		return tl_step(&argument->step);
	case TL_IOC_PULL:
		return tl_store_pull(&argument->pull);
	case TL_IOC_THAW:
		return tl_step_thaw(&argument->commit);
	case TL_IOC_PUSH:
		return tl_store_push(&argument->push);
	case TL_IOC_COMMIT:
		return tl_stores_commit(&argument->commit);
	case TL_IOC_FETCH:
		return tl_tray_answer(&argument->answer);
	case TL_IOC_CALL:
		return tl_run_call(&argument->run);
	case TL_IOC_REPORT:
		return tl_run_report(&argument->run);
	case TL_IOC_PROCFS_ADD:
		return tl_procfs_add(&argument->file);
	case TL_IOC_PROCFS_TAKE:
		return tl_procfs_take(&argument->message);
	case TL_IOC_PROCFS_ANSWER:
		return tl_procfs_answer(&argument->message);
	default:
		return -ENOTTY;
	}
}

/* One at a time. Results are copied out after a failure too, since they may explain it. */
static int device_control(unsigned int command, void __user *user)
{
	static union control_argument argument;
	size_t size = _IOC_SIZE(command);
	int err = -EFAULT;

	if (size > sizeof(argument))
		return -ENOTTY;
	if (mutex_lock_killable(&control_lock))
		return -EINTR;
	memset(&argument, 0, size);
	if (!(_IOC_DIR(command) & _IOC_WRITE) || !copy_from_user(&argument, user, size)) {
		err = session_control(command, &argument);
		if (_IOC_DIR(command) & _IOC_READ && copy_to_user(user, &argument, size))
			err = -EFAULT;
	}
	mutex_unlock(&control_lock);
	return err;
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct tl_take take;

	if (command != TL_IOC_START && !session_started())
		return -ENXIO;

	/* Draining, stopping, filtering and telling of a new process never wait behind other work.
	 */
	switch (command) {
	case TL_IOC_STOP:
		tl_stop(TL_STOP_ASKED);
		return 0;
	case TL_IOC_FILTER:
		return tl_filter_control((void __user *)argument);
	case TL_IOC_INTERPRETER:
		return tl_interpreter_add((void __user *)argument);
	case TL_IOC_WAIT:
		return tl_cpu_wait(argument);
	case TL_IOC_TAKE:
		if (copy_from_user(&take, (void __user *)argument, sizeof(take)))
			return -EFAULT;
		return tl_cpus_take(&take);
	default:
		return device_control(command, (void __user *)argument);
	}
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	poll_wait(file, &tl_pollers, table);
	return (READ_ONCE(tl_stop_cause) > TL_STOP_ASKED ? EPOLLPRI : 0) |
	       (tl_procfs_pending() ? EPOLLIN : 0);
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	/* Only a shared mapping of a file that was opened for reading can never be written. */
	if (vma->vm_flags & VM_MAYWRITE)
		return -EACCES;
	return session_started() ? tl_cpus_map(vma) : -ENXIO;
}

static long writer_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	return command == TL_IOC_FILTER ? tl_filter_control((void __user *)argument) : -ENOTTY;
}

/* For those who only change filters. They may come and go, and closing ends nothing. */
static const struct file_operations writer_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = writer_ioctl,
};

static int device_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_MODULE))
		return -EPERM;
	if (!(file->f_mode & FMODE_READ)) {
		replace_fops(file, fops_get(&writer_operations));
		return 0;
	}
	return test_and_set_bit(0, &device_opened) ? -EBUSY : nonseekable_open(inode, file);
}

static void session_destroy(struct work_struct *unused)
{
	tl_probes_await();
	tl_filters_destroy();
	tl_procfs_destroy();
	tl_probes_destroy();
	tl_lineage_destroy();
	tl_interpreters_destroy();
	tl_timing_destroy();
	tl_cpus_destroy();
	tl_standbys_destroy();
	tl_stores_destroy();
	tl_tray_destroy();
	tl_unwinding_stop();
	tl_stamps_stop();
	tl_pool_destroy();
}

static DECLARE_WORK(destruction, session_destroy);

/* staprun cannot exit until this returns. */
static int device_release(struct inode *inode, struct file *file)
{
	if (started)
		session_disarm();
	if (tl_probes_linger())
		queue_work(tl_unbound_queue, &destruction);
	else
		session_destroy(NULL);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.poll = device_poll,
	.mmap = device_mmap,
};

static char device_node[sizeof(TL_DEVICE_FOLDER "/") + MODULE_NAME_LEN];

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.nodename = device_node,
	.mode = 0600,
	.fops = &device_operations,
};

static int __init tapline_init(void)
{
	int err;

	tl_probes_unpack();
	snprintf(device_node, sizeof(device_node), TL_DEVICE_FOLDER "/%s", THIS_MODULE->name);
	/* sysfs spells the slash as '!', so the name cannot clash with a real device's. */
	device.name = device_node;
	err = misc_register(&device);
	if (err)
		return err;
	err = tl_orphan_init();
	if (err)
		misc_deregister(&device);
	return err;
}

static void __exit tapline_exit(void)
{
	flush_work(&destruction);
	tl_orphan_exit();
	misc_deregister(&device);
}

module_init(tapline_init);
module_exit(tapline_exit);
MODULE_DESCRIPTION("A Tapline script");
MODULE_LICENSE("GPL");
