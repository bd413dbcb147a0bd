/* The files and processes that user-space probes are about. */
#include "kernel/probe/provider.h"

#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/path.h>

#include "abi/primitives.h"
#include "abi/task.h"
#include "kernel/base/visit.h"
#include "kernel/probe/subject.h"

#define OPEN_FLAGS (O_RDONLY | O_LARGEFILE | O_NONBLOCK)
/* mprotect() and the like may cut the anonymous part of a file's data into pieces. */
#define MOST_BSS_MAPPINGS 32

pid_t tl_root_pid;

/* A thread that still has the process's memory and root, or NULL. The caller is under RCU. */
static struct task_struct *process_living_thread(struct pid *pid)
{
	struct task_struct *process = pid_task(pid, PIDTYPE_PID), *thread;

	if (process)
		for_each_thread(process, thread)
			if (!(READ_ONCE(thread->flags) & PF_EXITING))
				return thread;
	return NULL;
}

s64 tl_process_thread(struct tl_context *c, s64 pid)
{
	struct task_struct *thread;

	rcu_read_lock();
	thread = process_living_thread(find_pid_ns(pid, &init_pid_ns));
	rcu_read_unlock();
	return (s64)thread;
}

static int process_root_get(pid_t pid, struct path *root)
{
	struct task_struct *task;
	int err = -ESRCH;

	rcu_read_lock();
	/* A thread that loses its root meanwhile is not found again. */
	while (err && (task = process_living_thread(find_pid_ns(pid, &init_pid_ns)))) {
		task_lock(task);
		if (tl_task_fs(task)) {
			get_fs_root(tl_task_fs(task), root);
			err = 0;
		}
		task_unlock(task);
	}
	rcu_read_unlock();
	return err;
}

/* /proc/PID/LINK, where the number is staprun's. A main thread that has exited has no links. */
static struct file *link_open(int pid, const char *link)
{
	struct task_struct *thread;
	struct file *file;
	char *path;

	rcu_read_lock();
	thread = process_living_thread(find_vpid(pid));
	pid = thread ? task_pid_vnr(thread) : pid;
	rcu_read_unlock();
	path = kasprintf(GFP_KERNEL, "/proc/%d%s", pid, link);
	file = path ? filp_open(path, OPEN_FLAGS, 0) : ERR_PTR(-ENOMEM);
	kfree(path);
	return file;
}

/* Any other path means what it does to the process. */
static int subject_file_open(const struct tl_subject *subject, const char *path, struct file **out)
{
	pid_t owner = subject->pid ?: tl_root_pid;
	struct file *file;
	struct path root;
	int pid, used;

	if (!*path)
		return 0;
	/* NOLINTNEXTLINE(cert-err34-c): the kernel has no strtol */
	if (sscanf(path, "/proc/%d%n", &pid, &used) == 1) {
		file = link_open(pid, path + used);
	} else if (!owner) {
		file = filp_open(path, OPEN_FLAGS, 0);
	} else if (process_root_get(owner, &root)) {
		return -ESRCH;
	} else {
		file = file_open_root(&root, path, OPEN_FLAGS, 0);
		path_put(&root);
	}
	if (IS_ERR(file))
		return PTR_ERR(file) == -ENOENT ? -ESTALE : PTR_ERR(file);
	*out = file;
	return S_ISREG(file_inode(file)->i_mode) ? 0 : -ESTALE;
}

static int subject_file_check(struct file *file, loff_t at, u64 length, u64 wanted)
{
	u8 *page = (u8 *)__get_free_page(GFP_KERNEL);
	u64 hash = TL_FILE_HASH_START;
	ssize_t got = 0;

	if (!page)
		return -ENOMEM;
	while (length && (got = kernel_read(file, page, min_t(u64, length, PAGE_SIZE), &at)) > 0) {
		hash = tl_file_hash(hash, page, got);
		length -= got;
		cond_resched();
	}
	free_page((unsigned long)page);
	if (got < 0)
		return got;
	return !length && hash == wanted ? 0 : -ESTALE;
}

static const char *subject_text(const struct tl_probe *probe)
{
	return strchr(probe->symbol, ':') + 1;
}

static void subject_copy(struct tl_subject *subject, const struct tl_subject *from)
{
	subject->pid = from->pid;
	subject->program = from->program ? get_file(from->program) : NULL;
	subject->file = from->file ? get_file(from->file) : NULL;
}

int tl_subject_open(struct tl_subject *subject, const struct tl_probe *probe,
		    const struct tl_hook *previous)
{
	const char *text = subject_text(probe);
	u64 start, length, hash;
	int pid, used, err;

	if (previous && !strcmp(previous->probe->module, probe->module) &&
	    !strcmp(subject_text(previous->probe), text)) {
		subject_copy(subject, previous->state);
		return 0;
	}
	/* NOLINTNEXTLINE(cert-err34-c): the translator wrote these, and the kernel has no strtol */
	if (sscanf(text, "%d %llx %llx %llx%n", &pid, &start, &length, &hash, &used) != 4)
		return -EINVAL;
	rcu_read_lock();
	subject->pid = pid ? pid_nr(find_vpid(pid)) : 0;
	rcu_read_unlock();
	if (pid && !subject->pid)
		return -ESRCH;
	err = subject_file_open(subject, text + used + 1, &subject->program)
		      ?: subject_file_open(subject, probe->module, &subject->file);
	return err || !subject->file ? err : subject_file_check(subject->file, start, length, hash);
}

void tl_subject_close(struct tl_subject *subject)
{
	if (subject->program)
		fput(subject->program);
	if (subject->file)
		fput(subject->file);
	*subject = (struct tl_subject){};
}

static bool memory_runs(struct mm_struct *mm, const struct file *program)
{
	const struct file *running;
	bool same;

	rcu_read_lock();
	running = mm ? rcu_dereference(mm->exe_file) : NULL;
	same = running && file_inode(running) == file_inode(program);
	rcu_read_unlock();
	return same;
}

static bool subject_has_process(const struct tl_subject *subject, const struct task_struct *task)
{
	return subject->pid ? task->tgid == subject->pid : tl_lineage_has(task);
}

bool tl_subject_has(const struct tl_subject *subject, const struct task_struct *task,
		    struct mm_struct *mm)
{
	return subject_has_process(subject, task) &&
	       (!subject->program || memory_runs(mm, subject->program));
}

static bool process_has_memory(const struct tl_subject *subject, pid_t pid, struct mm_struct *mm)
{
	struct task_struct *process = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_TGID);
	struct task_struct *thread;

	if (!process || !subject_has_process(subject, process))
		return false;
	/* Its threads have the same one, but for those that have exited. */
	for_each_thread(process, thread) {
		const struct mm_struct *own = READ_ONCE(thread->mm);

		if (own)
			return own == mm;
	}
	return false;
}

/*
 * A task that is being made has yet to be marked, and without memory cgroups the kernel knows no
 * owner. Then it is enough that a breakpoint is taken out when a stranger first hits it.
 */
static bool memory_may_be_in_lineage(struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	const struct task_struct *owner = rcu_dereference(mm->owner);

	return owner && (smp_load_acquire(&owner->__state) == TASK_NEW || tl_lineage_has(owner));
#else
	return true;
#endif
}

/* The kernel asks this for each process that maps the file, and no process can fork meanwhile. */
bool tl_subject_has_memory(const struct tl_subject *subject, struct mm_struct *mm)
{
	bool found;

	if (subject->program && !memory_runs(mm, subject->program))
		return false;
	if (!subject->pid && !tl_target_pid)
		return true;
	/* Each mmap() in the system may ask this. Only a vfork() child has another's memory. */
	if (mm == current->mm && !current->vfork_done)
		return subject_has_process(subject, current);
	rcu_read_lock();
	found = process_has_memory(subject, subject->pid ?: tl_target_pid, mm) ||
		(!subject->pid && memory_may_be_in_lineage(mm));
	rcu_read_unlock();
	return found;
}

static bool mapped_file_is(const struct file *file, struct tl_str name, s64 size)
{
	const struct qstr *own = file ? &file->f_path.dentry->d_name : NULL;

	return own && i_size_read(file_inode(file)) == size && own->len == name.length &&
	       !memcmp(own->name, name.bytes, name.length);
}

/* Releasing the lock may wake a task, which is not safe where the kernel has interrupts off. */
static bool mappings_try_lock(const struct tl_context *c, struct mm_struct *mm)
{
	return in_task() && !irqs_disabled_flags(c->interrupts) &&
	       down_read_trylock(&mm->mmap_lock);
}

bool tl_data_anchor(struct tl_context *c, u64 address, u64 *anchor)
{
	struct mm_struct *mm = tl_task_memory();
	VMA_ITERATOR(mappings, mm, address);
	struct vm_area_struct *vma;
	bool is_known;

	if (!mm || address >= TASK_SIZE_MAX || !mappings_try_lock(c, mm))
		return false;
	vma = vma_find(&mappings, address + 1);
	is_known = !vma || !(vma->vm_flags & VM_EXEC);
	for (int i = 0; is_known && vma && !vma->vm_file && i < MOST_BSS_MAPPINGS; i++)
		vma = vma_prev(&mappings);
	is_known &= !vma || vma->vm_file;
	*anchor = vma && vma->vm_file ? vma->vm_start - (vma->vm_pgoff << PAGE_SHIFT) : 0;
	up_read(&mm->mmap_lock);
	return is_known;
}

static u64 library_start(struct tl_context *c, struct mm_struct *mm, struct tl_str name, s64 size)
{
	struct vm_area_struct *vma;
	VMA_ITERATOR(mappings, mm, 0);
	u64 start = 0;

	if (!mappings_try_lock(c, mm))
		return 0;
	for_each_vma(mappings,
		     vma) if (!start && !vma->vm_pgoff && mapped_file_is(vma->vm_file, name, size))
		start = vma->vm_start;
	up_read(&mm->mmap_lock);
	return start;
}

/* How far a file has moved, whose first page and whose code were linked at these addresses. */
s64 tl_user_bias(struct tl_context *c, struct tl_str name, s64 size, s64 first, s64 code)
{
	struct mm_struct *mm = tl_task_memory();
	u64 start = 0;

	rcu_read_lock();
	if (mm && mapped_file_is(rcu_dereference(mm->exe_file), name, size))
		start = mm->start_code - code + first;
	else if (mm)
		start = library_start(c, mm, name, size);
	rcu_read_unlock();
	if (!start)
		tl_raise(c, TL_ERROR_FAULT,
			 TL_STR("cannot find this variable's file in the process"));
	return start - first;
}
