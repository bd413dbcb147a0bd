/*
 * The starts, ends and system calls of processes and threads. Each handler runs in the task that it
 * is about, while that has its memory. The tracepoints for fork and exit offer neither, so those
 * two are kprobes.
 */
#include "kernel/subject.h"

#include <asm/syscall.h>
#include <linux/kprobes.h>
#include <linux/sched/task_stack.h>

#define EVENTS_OF(a, b) (BIT(a) | BIT(b))

struct source {
	unsigned int events; /* the bits of those that need it */
	const char *name;
	void *callback; /* of a tracepoint */
	struct tracepoint *tracepoint;
	struct kprobe kprobe;
	bool attached;
};

static struct tl_hook *all_hooks;
static u32 hook_count;

static void event_fire(enum tl_process_event event, struct pt_regs *regs, long number,
		       unsigned long *arguments)
{
	if (!current->mm || current->flags & PF_KTHREAD)
		return;
	for (const struct tl_hook *hook = all_hooks; hook < all_hooks + hook_count; hook++)
		if (hook->armed && hook->probe->parameters[0] == event &&
		    tl_subject_has(hook->state, current, current->mm))
			tl_user_probe_call(hook->probe, regs, NULL, number, arguments);
}

static int task_began(struct kprobe *kprobe, struct pt_regs *regs)
{
	event_fire(thread_group_leader(current) ? TL_PROCESS_BEGIN : TL_THREAD_BEGIN,
		   task_pt_regs(current), 0, NULL);
	return 0;
}

static int task_ending(struct kprobe *kprobe, struct pt_regs *regs)
{
	event_fire(thread_group_leader(current) ? TL_PROCESS_END : TL_THREAD_END,
		   task_pt_regs(current), 0, NULL);
	return 0;
}

static void program_began(void *data, struct task_struct *task, pid_t old_pid,
			  struct linux_binprm *binary)
{
	event_fire(TL_PROCESS_BEGIN, task_pt_regs(task), 0, NULL);
}

static void syscall_entered(void *data, struct pt_regs *regs, long number)
{
	unsigned long arguments[6];

	syscall_get_arguments(current, regs, arguments);
	event_fire(TL_PROCESS_SYSCALL, regs, number, arguments);
}

static void syscall_left(void *data, struct pt_regs *regs, long result)
{
	event_fire(TL_PROCESS_SYSRET, regs, syscall_get_nr(current, regs), NULL);
}

static struct source sources[] = {
	/* A new task calls this once, as the last step of schedule_tail(). */
	{ EVENTS_OF(TL_PROCESS_BEGIN, TL_THREAD_BEGIN), "calculate_sigpending",
	  .kprobe.pre_handler = task_began },
	{ EVENTS_OF(TL_PROCESS_END, TL_THREAD_END), "do_exit", .kprobe.pre_handler = task_ending },
	{ BIT(TL_PROCESS_BEGIN), "sched_process_exec", .callback = program_began },
	{ BIT(TL_PROCESS_SYSCALL), "sys_enter", .callback = syscall_entered },
	{ BIT(TL_PROCESS_SYSRET), "sys_exit", .callback = syscall_left },
};

static int source_attach(struct source *source)
{
	if (!source->callback) {
		source->kprobe.symbol_name = source->name;
		return register_kprobe(&source->kprobe);
	}
	source->tracepoint = tl_tracepoint_find(source->name);
	if (!source->tracepoint)
		return -ENOENT;
	return tracepoint_probe_register(source->tracepoint, source->callback, NULL);
}

static int sources_attach(enum tl_process_event event)
{
	for (struct source *source = sources; source < sources + ARRAY_SIZE(sources); source++) {
		int err;

		if (source->attached || !(source->events & BIT(event)))
			continue;
		err = source_attach(source);
		if (err)
			return err;
		source->attached = true;
	}
	return 0;
}

static int processes_arm(struct tl_hook *hooks, u32 count)
{
	int err = tl_lineage_start();

	all_hooks = hooks;
	hook_count = count;
	for (struct tl_hook *hook = hooks; hook < hooks + count && !err && !tl_arming_is_over();
	     hook++) {
		err = tl_subject_open(hook->state, hook->probe, NULL)
			      ?: sources_attach(hook->probe->parameters[0]);
		/* The subject comes first, for event_fire(). */
		smp_store_release(&hook->armed, !err);
		if (err)
			err = tl_hook_failed(hook, err);
	}
	return err;
}

static void processes_disarm(struct tl_hook *hooks, u32 count)
{
	bool traced = false;

	for (struct source *source = sources; source < sources + ARRAY_SIZE(sources); source++) {
		if (source->attached && source->callback) {
			tracepoint_probe_unregister(source->tracepoint, source->callback, NULL);
			traced = true;
		} else if (source->attached) {
			unregister_kprobe(&source->kprobe);
		}
	}
	if (traced)
		tracepoint_synchronize_unregister();
	for (u32 i = 0; i < count; i++)
		tl_subject_close(hooks[i].state);
	tl_lineage_stop();
}

static u64 process_missed(const struct tl_hook *hook)
{
	u64 missed = 0;

	for (struct source *source = sources; source < sources + ARRAY_SIZE(sources); source++)
		if (source->events & BIT(hook->probe->parameters[0]))
			missed += READ_ONCE(source->kprobe.nmissed);
	return missed;
}

const struct tl_provider tl_provider_process = {
	.state_bytes = sizeof(struct tl_subject),
	.arm = processes_arm,
	.disarm = processes_disarm,
	.missed = process_missed,
};
