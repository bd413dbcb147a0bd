/*
 * Watchpoints on the target's memory, in the processor's debug registers. A variable's address is
 * known only once its program is loaded, so under -c a uprobe at the program's entry sets them.
 */
#include "kernel/probe/subject.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <linux/sched/mm.h>

#include "abi/task.h"

#define MOST_THREADS 1024

struct watch {
	struct tl_subject subject;
	const struct tl_probe *probe;
	struct uprobe_consumer consumer;
	struct uprobe *uprobe;
	u64 missed;
	u32 count;
	struct perf_event *events[MOST_THREADS];
};

static void memory_touched(struct perf_event *event, struct perf_sample_data *sample,
			   struct pt_regs *regs)
{
	const struct watch *watch = event->overflow_handler_context;

	tl_user_probe_call(watch->probe, regs, NULL, 0, NULL);
}

/* The threads and the children that the task makes later inherit it, until they exec. */
static int thread_watch(struct watch *watch, struct task_struct *task, u64 code)
{
	const s64 *parameters = watch->probe->parameters;
	struct perf_event_attr attributes;
	struct perf_event *event;

	if (watch->count == MOST_THREADS)
		return -ENOSPC;
	if (!tl_memory_charge(sizeof(*event)))
		return -ENOMEM;
	hw_breakpoint_init(&attributes);
	attributes.bp_addr = parameters[TL_DATA_ADDRESS] + (watch->subject.file ? code : 0);
	attributes.bp_len = parameters[TL_DATA_BYTES];
	attributes.bp_type = parameters[TL_DATA_READS] ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
	attributes.exclude_kernel = attributes.inherit = true;
	attributes.remove_on_exec = !!watch->subject.file;
	event = register_user_hw_breakpoint(&attributes, memory_touched, watch, task);
	if (IS_ERR(event))
		return PTR_ERR(event);
	watch->events[watch->count++] = event;
	return 0;
}

static bool memory_is_targets(struct uprobe_consumer *consumer,
			      TL_UPROBE_FILTER_CONTEXT struct mm_struct *mm)
{
	return current->tgid == tl_target_pid && mm == current->mm;
}

static int program_entered(struct uprobe_consumer *consumer, struct pt_regs *regs TL_UPROBE_DATA)
{
	struct watch *watch = container_of(consumer, struct watch, consumer);

	if (current->tgid == tl_target_pid && thread_watch(watch, current, current->mm->start_code))
		watch->missed++;
	return 0;
}

/* The target's thread with the lowest id above `after`, with a reference, or NULL. */
static struct task_struct *thread_next(pid_t after)
{
	struct task_struct *process, *thread, *next = NULL;

	rcu_read_lock();
	process = pid_task(find_pid_ns(tl_target_pid, &init_pid_ns), PIDTYPE_TGID);
	if (process)
		for_each_thread(process, thread)
			if (thread->pid > after && (!next || thread->pid < next->pid))
				next = thread;
	if (next)
		get_task_struct(next);
	rcu_read_unlock();
	return next;
}

static int threads_watch(struct watch *watch)
{
	struct task_struct *thread;
	int err = 0;

	for (pid_t last = 0; !err && (thread = thread_next(last)); put_task_struct(thread)) {
		struct mm_struct *mm = get_task_mm(thread);

		last = thread->pid;
		if (!mm)
			continue;
		if (!watch->subject.file || tl_subject_has(&watch->subject, thread, mm))
			err = thread_watch(watch, thread, mm->start_code);
		mmput(mm);
	}
	return err;
}

static int hook_attach(struct tl_hook *hook)
{
	struct watch *watch = hook->state;
	int err = tl_target_pid ? tl_subject_open(&watch->subject, hook->probe, NULL) : -ESRCH;

	watch->probe = hook->probe;
	err = err ?: threads_watch(watch);
	if (err || !watch->subject.file)
		return err;
	watch->consumer.handler = program_entered;
	watch->consumer.filter = memory_is_targets;
	watch->uprobe =
		tl_uprobe_register(tl_subject_inode(&watch->subject),
				   hook->probe->parameters[TL_DATA_ENTRY], 0, &watch->consumer);
	hook->armed = !IS_ERR(watch->uprobe);
	return PTR_ERR_OR_ZERO(watch->uprobe);
}

static int watches_arm(struct tl_hook *hooks, u32 count)
{
	for (struct tl_hook *hook = hooks; hook < hooks + count && !tl_stop_is_due(); hook++) {
		int err = hook_attach(hook);

		if (err && tl_hook_failed(hook, err))
			return err;
	}
	return 0;
}

static void watches_disarm(struct tl_hook *hooks, u32 count)
{
	for (struct tl_hook *hook = hooks; hook < hooks + count; hook++) {
		struct watch *watch = hook->state;

		if (hook->armed) {
			tl_uprobe_unregister(watch->uprobe, tl_subject_inode(&watch->subject),
					     hook->probe->parameters[TL_DATA_ENTRY],
					     &watch->consumer);
			uprobe_unregister_sync();
		}
		while (watch->count)
			unregister_hw_breakpoint(watch->events[--watch->count]);
		tl_subject_close(&watch->subject);
	}
}

static u64 watch_missed(const struct tl_hook *hook)
{
	return READ_ONCE(((const struct watch *)hook->state)->missed);
}

const struct tl_provider tl_provider_process_data = {
	.state_bytes = sizeof(struct watch),
	.arm = watches_arm,
	.disarm = watches_disarm,
	.missed = watch_missed,
};
