/*
 * System calls, through the tracepoints sys_enter and sys_exit. Each has a table by number, so a
 * call that nothing probes costs one look-up.
 */
#include "kernel/runtime.h"

#include <linux/kprobes.h>
#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>

#include "kernel/provider/syscall_lines.h"

#define MOST_ABANDONED BITS_PER_TYPE(u64)

/* Nothing on these functions' stacks is indexed by anything that a program chooses. */
#define HOT_PATH noinline __attribute__((__no_stack_protector__))

static atomic_t calls_to_retry;

typedef void handler_fn(const struct tl_probe *probe, struct pt_regs *regs, struct tl_syscall *call,
			struct tl_attempt *attempt, void *data);

static __always_inline void step_run(const struct step *step, struct pt_regs *regs,
				     struct tl_syscall *call, struct tl_attempt *attempt,
				     struct slot *slot)
{
	((handler_fn *)step->probe->handler)(step->probe, regs, call, attempt,
					     (void *)slot + step->data_at);
}

static void retries_lose(const struct line *line, u64 abandoned)
{
	unsigned long interrupts;
	struct tl_context *c = tl_task_enter(&interrupts);

	c->lost[TL_LOST_UNTRIED] += hweight64(abandoned);
	c->lost_site[TL_LOST_UNTRIED] = line->entries[__ffs64(abandoned)].probe->site;
	tl_task_leave(c, interrupts);
}

/* The kernel has read what the handlers could not, so they get a second and last try. */
static noinline void retries_run(struct slot *slot, const struct pt_regs *now)
{
	struct tl_attempt attempt = { .arguments = slot->call.arguments };
	struct pt_regs regs = *now;

	registers_rewind(&regs);
	for (; slot->abandoned && !READ_ONCE(tl_stop_cause);
	     slot->abandoned &= slot->abandoned - 1) {
		attempt.late_ns = ktime_get_mono_fast_ns() - slot->entered_ns;
		step_run(&slot->line->entries[__ffs64(slot->abandoned)], &regs, &slot->call,
			 &attempt, slot);
	}
	if (slot->abandoned)
		retries_lose(slot->line, slot->abandoned);
	slot->abandoned = 0;
	atomic_dec(&calls_to_retry);
}

static noinline void retries_plan(struct line *line, struct slot *slot,
				  const struct tl_syscall *call, u64 abandoned)
{
	if (!line->kept)
		slot = slot_take(line);
	if (!slot)
		return retries_lose(line, abandoned);
	slot->call = *call;
	slot->abandoned = abandoned;
	slot->entered_ns = ktime_get_mono_fast_ns();
	atomic_inc(&calls_to_retry);
}

static noinline void entries_run_carefully(struct line *line, struct pt_regs *regs,
					   struct tl_syscall *call, struct slot *slot)
{
	struct tl_syscall was = *call;
	u64 abandoned = 0;

	for (u32 i = 0; line->entries[i].probe; i++) {
		const struct step *step = &line->entries[i];
		struct tl_attempt attempt = { .may_retry = line->may_retry && i < MOST_ABANDONED,
					      .arguments = call->arguments };

		if (step->data_at && !slot)
			continue;
		if (step->data_at)
			*(u64 *)((void *)slot + step->data_at) = 0;
		step_run(step, regs, call, &attempt, slot);
		if (attempt.absent)
			abandoned |= BIT_ULL(i);
	}
	if (line->writes)
		arguments_put(call, was.arguments, regs, line->sources);
	if (abandoned)
		retries_plan(line, slot, call, abandoned);
}

static __always_inline void entries_run(struct line *line, struct pt_regs *regs,
					struct tl_syscall *call, struct slot *slot)
{
	if (unlikely(line->careful))
		return entries_run_carefully(line, regs, call, slot);
	for (const struct step *step = line->entries; step->probe; step++) {
		if (slot && step->data_at)
			*(u64 *)((void *)slot + step->data_at) = 0;
		step_run(step, regs, call, NULL, slot);
	}
}

/* The line of the call that a multiplexer stands for, if that is probed, with its arguments. */
static noinline struct line *compat_line_select(struct line *line, struct pt_regs *regs,
						struct tl_syscall *call)
{
	for (struct line *picked = line->selected; picked; picked = picked->selected) {
		if (picked->selector != (u32)*argument_register(regs, true, 0))
			continue;
		if (compat_arguments_get(call->arguments, regs, picked->sources))
			return picked;
		atomic64_inc(picked->missed);
	}
	if (compat_arguments_get(call->arguments, regs, line->sources))
		return line;
	atomic64_inc(line->missed);
	compat_arguments_get(call->arguments, regs, SOURCES_IN_ORDER);
	return shared_line;
}

/* The general way in, for a call whose arguments have been gathered. */
static noinline void call_run(struct line *line, struct pt_regs *regs, struct tl_syscall *call)
{
	struct slot *slot = line->kept ? slot_take(line) : NULL;

	if (slot)
		slot->call = *call;
	else if (line->kept)
		atomic64_inc(line->missed);
	entries_run_carefully(line, regs, slot ? &slot->call : call, slot);
}

static __always_inline struct line *line_in_range(struct line *line, long number)
{
	return likely((u32)number < TL_SYSCALL_NUMBERS) ? line : shared_line;
}

static noinline void compat_enter(struct line *line, struct pt_regs *regs, long number)
{
	struct tl_syscall call = { .number = number, .is_compat = true };

	call_run(compat_line_select(line_in_range(line, number), regs, &call), regs, &call);
}

static __always_inline void native_call_get(struct tl_syscall *call, const struct pt_regs *regs,
					    long number)
{
	native_arguments_get(call->arguments, regs);
	call->number = number;
	call->is_compat = false;
}

static HOT_PATH void native_enter_unkept(struct line *line, struct pt_regs *regs, long number)
{
	struct tl_syscall call __attribute__((__uninitialized__));

	native_call_get(&call, regs, number);
	if (unlikely(line->kept))
		return call_run(line, regs, &call);
	entries_run(line, regs, &call, NULL);
}

static HOT_PATH void native_enter_kept(struct line *line, struct pt_regs *regs, long number)
{
	struct slot *slot = slot_take(line);

	if (unlikely(!slot))
		return native_enter_unkept(line, regs, number);
	native_call_get(&slot->call, regs, number);
	entries_run(line, regs, &slot->call, slot);
}

/* The mask keeps a number that the program chose inside the table, even in speculation. */
#define OF_NUMBER(table, number) ((table)[(number) & (TL_SYSCALL_NUMBERS - 1)])

static void entry_hit(void *data, struct pt_regs *regs, long number)
{
	struct line *line;

	if (!OF_NUMBER(entry_numbers, number))
		return;
	if (unlikely(call_is_compat())) {
		line = OF_NUMBER(entry_lines[true], number);
		if (line)
			compat_enter(line, regs, number);
		return;
	}
	line = OF_NUMBER(entry_lines[false], number);
	if (!line)
		return;
	line = line_in_range(line, number);
	if (line->kept)
		native_enter_kept(line, regs, number);
	else
		native_enter_unkept(line, regs, number);
}

/*
 * With no slot, either the line keeps none or the entry was not seen: the call began before the
 * script did, or seccomp refused it, or this is the child of a fork. Only syscall_any reports
 * these.
 */
static HOT_PATH void returns_run_unpaired(const struct line *line, struct pt_regs *regs)
{
	struct tl_syscall call = { .number = number_at_return(regs),
				   .is_compat = call_is_compat() };
	struct tl_attempt attempt = { .arguments = call.arguments };

	if (call.is_compat)
		compat_arguments_get(call.arguments, regs, SOURCES_IN_ORDER);
	else
		native_arguments_get(call.arguments, regs);
	for (const struct step *step = line->returns; step->probe; step++)
		if (step->is_any && !step->data_at)
			step_run(step, regs, &call, &attempt, NULL);
}

static HOT_PATH void call_return(const struct line *line, struct pt_regs *regs)
{
	struct slot *slot = line->sought || atomic_read(&calls_to_retry) ? slot_find() : NULL;
	struct tl_attempt attempt = { 0 };

	if (!slot)
		return returns_run_unpaired(line, regs);
	if (unlikely(slot->abandoned))
		retries_run(slot, regs);
	attempt.arguments = slot->call.arguments;
	for (const struct step *step = slot->line->returns; step->probe; step++)
		if (!step->data_at || *(u64 *)((void *)slot + step->data_at))
			step_run(step, regs, &slot->call, &attempt, slot);
	slot_release(slot);
}

static noinline void compat_exit_hit(struct pt_regs *regs)
{
	const struct line *line = OF_NUMBER(exit_lines[true], number_at_return(regs));

	if (line)
		call_return(line, regs);
}

static void exit_hit(void *data, struct pt_regs *regs, long result)
{
	const struct line *line;

	if (!OF_NUMBER(exit_numbers, number_at_return(regs)))
		return;
	if (unlikely(call_is_compat()))
		return compat_exit_hit(regs);
	line = OF_NUMBER(exit_lines[false], number_at_return(regs));
	if (line)
		call_return(line, regs);
}

/* An exec that succeeds has no memory left at its return. Here it has just read its strings. */
static int exec_hit(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct slot *slot = atomic_read(&calls_to_retry) ? slot_find() : NULL;

	if (slot && slot->abandoned)
		retries_run(slot, task_pt_regs(current));
	return 0;
}

static struct kprobe exec_watcher = { .symbol_name = "begin_new_exec", .pre_handler = exec_hit };
static bool watching_exec;

static struct door {
	const char *name;
	void *callback;
	struct tracepoint *tracepoint;
	bool attached;
} entry_door = { .name = "sys_enter", .callback = entry_hit },
  exit_door = { .name = "sys_exit", .callback = exit_hit };

static void door_offer(struct tracepoint *tracepoint, void *data)
{
	struct door *door = data;

	if (!strcmp(tracepoint->name, door->name))
		door->tracepoint = tracepoint;
}

static int door_attach(struct door *door)
{
	int err = -ENOENT;

	for_each_kernel_tracepoint(door_offer, door);
	if (door->tracepoint)
		err = tracepoint_probe_register(door->tracepoint, door->callback, NULL);
	door->attached = !err;
	return err;
}

static void door_detach(struct door *door)
{
	if (door->attached)
		tracepoint_probe_unregister(door->tracepoint, door->callback, NULL);
}

static int syscalls_arm(struct tl_hook *hooks, u32 count)
{
	struct needs needs = { 0 };
	int err;

	all_hooks = hooks;
	hook_count = count;
	err = lines_create() ?: numbers_finish(&needs);
	if (!err && needs.slots)
		err = slots_create(most_data_bytes);
	if (err)
		return err;
	/* Without it, an exec's retries come at its return, and lose what they cannot read there.
	 */
	watching_exec = needs.exec_retries && !register_kprobe(&exec_watcher);
	/* Returns come first, so that no slot is left taken. */
	if (needs.returns)
		err = door_attach(&exit_door);
	if (!err && needs.entries)
		err = door_attach(&entry_door);
	return err ? tl_hook_failed(hooks, err) ?: err : 0;
}

static void syscalls_disarm(struct tl_hook *hooks, u32 count)
{
	door_detach(&entry_door);
	door_detach(&exit_door);
	if (watching_exec)
		unregister_kprobe(&exec_watcher);
}

static void syscalls_sync(void)
{
	tracepoint_synchronize_unregister();
	for (size_t i = 0; i < slots.count; i++)
		if (slot_at(i)->abandoned)
			retries_lose(slot_at(i)->line, slot_at(i)->abandoned);
	slots_destroy();
	while (all_lines) {
		struct line *line = all_lines;

		all_lines = line->next;
		tl_memory_free(line, line->bytes);
	}
}

static u64 syscall_missed(const struct tl_hook *hook)
{
	return atomic64_read(hook->state);
}

const struct tl_provider tl_provider_syscall = {
	.state_bytes = sizeof(atomic64_t),
	.arm = syscalls_arm,
	.disarm = syscalls_disarm,
	.sync = syscalls_sync,
	.missed = syscall_missed,
};
