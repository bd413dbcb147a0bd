/*
 * The starts, ends and system calls of processes and threads. Each handler runs in the task that it
 * is about, while that has its memory. The tracepoints for fork and exit offer neither, so those
 * two are kprobes.
 */
#include "kernel/probe/subject.h"

#include <asm/syscall.h>
#include <linux/kprobes.h>
#include <linux/sched/task_stack.h>

#include "kernel/provider/process/census.h"

#define EVENTS_OF(a, b) (BIT(a) | BIT(b))

struct source {
	unsigned int events; /* the bits of those that need it */
	const char *name;
	void *callback; /* of a tracepoint, which is also its data */
	struct tracepoint *tracepoint;
	struct kprobe kprobe;
	bool attached;
};

static struct tl_hook *all_hooks;
static u32 hook_count;

static bool hook_is_for(const struct tl_hook *hook, enum tl_process_event event,
			const struct task_struct *task)
{
	return hook->armed && hook->probe->parameters[0] == event &&
	       tl_subject_has(hook->state, task, current->mm);
}

/* Pages can be brought in only in the callback of a system call's `tracepoint`. */
static __attribute__((__no_stack_protector__)) void handlers_run(enum tl_process_event event,
								 struct pt_regs *regs, long number,
								 unsigned long *arguments,
								 struct tracepoint *tracepoint)
{
	struct tl_paging paging TL_UNFILLED;
	struct tl_attempt attempt = { 0 };

	if (!current->mm || current->flags & PF_KTHREAD)
		return;
	for (const struct tl_hook *hook = all_hooks; hook < all_hooks + hook_count; hook++) {
		if (!hook_is_for(hook, event, current))
			continue;
		if (tracepoint)
			tl_user_probe_call_paging(hook->probe, regs, number, arguments, &paging,
						  &attempt, tracepoint);
		else
			tl_user_probe_call(hook->probe, regs, NULL, number, arguments);
	}
	tl_paging_finish(&attempt);
}

static void task_event_fire(enum tl_process_event event)
{
	handlers_run(event, task_pt_regs(current), 0, NULL, NULL);
}

/* A process that the census has yet to reach has to begin before it does anything else. */
static noinline bool process_introduce(void)
{
	if (!tl_census_has_started())
		return false;
	if (!thread_group_leader(current) || !tl_lineage_has(current))
		return true;
	if (tl_process_claim(current))
		task_event_fire(TL_PROCESS_BEGIN);
	else
		tl_greeting_await();
	return true;
}

static __always_inline bool events_are_due(void)
{
	return likely(!READ_ONCE(tl_census_is_on)) || process_introduce();
}

static void process_greet(struct tl_visit *visit)
{
	struct tl_attempt attempt = { 0 };
	struct tl_paging paging;

	for (const struct tl_hook *hook = all_hooks; hook < all_hooks + hook_count; hook++) {
		if (!hook_is_for(hook, TL_PROCESS_BEGIN, visit->task))
			continue;
		attempt.may_retry = true;
		tl_user_probe_call(hook->probe, &visit->regs, &attempt, 0, NULL);
		while (attempt.absent) {
			tl_greeting_end();
			tl_paging_fetch(&paging, &attempt, NULL);
			tl_greeting_begin(visit);
			tl_user_probe_call(hook->probe, &visit->regs, &attempt, 0, NULL);
		}
	}
}

static int task_began(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (!thread_group_leader(current))
		task_event_fire(TL_THREAD_BEGIN);
	else if (tl_census_has_started() &&
		 (!tl_process_is_old(current) || tl_process_claim(current)))
		task_event_fire(TL_PROCESS_BEGIN);
	return 0;
}

static int task_ending(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (events_are_due())
		task_event_fire(thread_group_leader(current) ? TL_PROCESS_END : TL_THREAD_END);
	return 0;
}

static void program_began(void *data, struct task_struct *task, pid_t old_pid,
			  struct linux_binprm *binary)
{
	if (!tl_census_has_started())
		return;
	if (!tl_process_claim(task))
		tl_greeting_await();
	task_event_fire(TL_PROCESS_BEGIN);
}

static void syscall_entered(void *data, struct pt_regs *regs, long number)
{
	unsigned long arguments[6];

	syscall_get_arguments(current, regs, arguments);
	if (events_are_due())
		handlers_run(TL_PROCESS_SYSCALL, regs, number, arguments, data);
}

static void syscall_left(void *data, struct pt_regs *regs, long result)
{
	if (events_are_due())
		handlers_run(TL_PROCESS_SYSRET, regs, syscall_get_nr(current, regs), NULL, data);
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
	return tl_callback_attach(source->tracepoint, source->callback, source->tracepoint);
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
	for (u32 i = 0; i < count && !err && !tl_census_is_on; i++)
		if (hooks[i].probe->parameters[0] == TL_PROCESS_BEGIN)
			err = tl_census_prepare();
	for (struct tl_hook *hook = hooks; hook < hooks + count && !err && !tl_stop_is_due();
	     hook++) {
		err = tl_subject_open(hook->state, hook->probe, NULL)
			      ?: sources_attach(hook->probe->parameters[0]);
		/* The subject comes first, for hook_is_for(). */
		smp_store_release(&hook->armed, !err);
		if (err)
			err = tl_hook_failed(hook, err);
	}
	if (!err && tl_census_is_on)
		tl_census_take(process_greet);
	return err;
}

static void processes_disarm(struct tl_hook *hooks, u32 count)
{
	bool traced = false;

	for (struct source *source = sources; source < sources + ARRAY_SIZE(sources); source++) {
		if (source->attached && source->callback) {
			tracepoint_probe_unregister(source->tracepoint, source->callback,
						    source->tracepoint);
			traced = true;
		} else if (source->attached) {
			unregister_kprobe(&source->kprobe);
		}
	}
	if (traced)
		tl_callbacks_sync();
	tl_census_destroy();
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
