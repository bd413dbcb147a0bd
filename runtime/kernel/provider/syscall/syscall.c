/*
 * System calls, through the tracepoints sys_enter and sys_exit. Each has a table by number, so a
 * call that nothing probes costs one look-up.
 */
#include "kernel/probe/provider.h"

#include "kernel/probe/paging.h"
#include "kernel/probe/subject.h"
#include "kernel/provider/syscall/arguments.h"
#include "kernel/provider/syscall/lines.h"
#include "kernel/provider/syscall/slots.h"

/* How much of what an argument points to is brought in early. */
#define EARLY_BYTES 256

/* Nothing on these functions' stacks is indexed by anything that a program chooses. */
#define HOT_PATH noinline __attribute__((__no_stack_protector__))

static struct door {
	struct tracepoint *tracepoint;
	void *callback; /* NULL unless it is attached */
} entry_door, exit_door;

typedef void handler_fn(const struct tl_probe *probe, struct pt_regs *regs, struct tl_syscall *call,
			struct tl_attempt *attempt, void *data);

static __always_inline void step_run(const struct step *step, struct pt_regs *regs,
				     struct tl_syscall *call, struct tl_attempt *attempt,
				     struct slot *slot)
{
	((handler_fn *)step->probe->handler)(step->probe, regs, call, attempt,
					     (void *)slot + step->data_at);
}

static bool page_is_absent(const char __user *byte)
{
	char copy;

	return (u64)byte >= PAGE_SIZE && (u64)byte < TASK_SIZE_MAX &&
	       tl_user_copy(&copy, byte, sizeof(copy));
}

static bool string_ends_within(const char __user *string, long bytes)
{
	long length;

	pagefault_disable();
	length = strnlen_user(string, bytes);
	pagefault_enable();
	return length <= bytes;
}

static void page_need(const char __user *byte, struct tl_attempt *attempt, struct tl_paging *paging,
		      const struct door *door)
{
	if (likely(!page_is_absent(byte)) || tl_page_is_bad(attempt, (u64)byte & PAGE_MASK))
		return;
	attempt->absent = (u64)byte & PAGE_MASK;
	tl_paging_fetch(paging, attempt, door->tracepoint);
}

/* A handler that has had an effect cannot be run again, so this is its only chance. */
static noinline void arguments_bring_in(const struct step *step, struct tl_attempt *attempt,
					struct tl_paging *paging, const struct door *door)
{
	for (u32 early = step->early; early; early &= early - 1) {
		const char __user *start = (const char __user *)attempt->arguments[__ffs(early)];
		u32 rest = PAGE_SIZE - offset_in_page(start);

		page_need(start, attempt, paging, door);
		if (rest < EARLY_BYTES &&
		    (argument_format(step->probe, __ffs(early)) != TL_ARGUMENT_s ||
		     !string_ends_within(start, rest)))
			page_need(start + rest, attempt, paging, door);
	}
}

static __always_inline void step_run_paging(const struct step *step, struct pt_regs *regs,
					    struct tl_syscall *call, struct slot *slot,
					    struct tl_attempt *attempt, struct tl_paging *paging,
					    const struct door *door)
{
	if (unlikely(step->early))
		arguments_bring_in(step, attempt, paging, door);
	attempt->may_retry = true;
	step_run(step, regs, call, attempt, slot);
	while (unlikely(attempt->absent)) {
		tl_paging_fetch(paging, attempt, door->tracepoint);
		step_run(step, regs, call, attempt, slot);
	}
}

static HOT_PATH void entries_run_carefully(struct line *line, struct pt_regs *regs,
					   struct tl_syscall *call, struct slot *slot)
{
	struct tl_paging paging TL_UNFILLED;
	struct tl_attempt attempt = { .arguments = call->arguments };
	struct tl_syscall was = *call;

	for (const struct step *step = line->entries; step->probe; step++) {
		if (step->data_at && !slot)
			continue;
		if (step->data_at)
			*(u64 *)((void *)slot + step->data_at) = 0;
		step_run_paging(step, regs, call, slot, &attempt, &paging, &entry_door);
	}
	tl_paging_finish(&attempt);
	if (line->writes)
		arguments_put(call, was.arguments, regs, line->sources);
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
		if (picked->selector != (u32)*tl_call_register(regs, true, 0))
			continue;
		if (compat_arguments_get(call->arguments, regs, picked->sources))
			return picked;
		atomic64_inc(picked->missed);
	}
	if (compat_arguments_get(call->arguments, regs, line->sources))
		return line;
	atomic64_inc(line->missed);
	compat_arguments_get(call->arguments, regs, SOURCES_IN_ORDER);
	return tl_lines.shared;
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
	return likely((u32)number < TL_SYSCALL_NUMBERS) ? line : tl_lines.shared;
}

static noinline void compat_enter(struct line *line, struct pt_regs *regs, long number)
{
	struct tl_syscall call = { .number = number, .is_compat = true };

	call_run(compat_line_select(line_in_range(line, number), regs, &call), regs, &call);
}

static __always_inline void native_call_get(struct tl_syscall *call, struct pt_regs *regs,
					    long number)
{
	native_arguments_get(call->arguments, regs);
	call->number = number;
	call->is_compat = false;
}

static HOT_PATH void native_enter_unkept(struct line *line, struct pt_regs *regs, long number)
{
	struct tl_syscall call TL_UNFILLED;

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

	if (!OF_NUMBER(tl_lines.has_entry, number))
		return;
	if (unlikely(tl_call_is_compat())) {
		line = OF_NUMBER(tl_lines.entries[true], number);
		if (line)
			compat_enter(line, regs, number);
		return;
	}
	line = OF_NUMBER(tl_lines.entries[false], number);
	if (!line)
		return;
	line = line_in_range(line, number);
	if (line->kept)
		native_enter_kept(line, regs, number);
	else
		native_enter_unkept(line, regs, number);
}

/* With no slot, only syscall_any reports a return. */
static __always_inline bool return_is_due(const struct step *step, const struct slot *slot)
{
	if (!slot)
		return step->is_any && !step->data_at;
	return !step->data_at || *(const u64 *)((const void *)slot + step->data_at);
}

static HOT_PATH void returns_run_carefully(const struct line *line, struct pt_regs *regs,
					   struct tl_syscall *call, struct slot *slot)
{
	struct tl_paging paging TL_UNFILLED;
	struct tl_attempt attempt = { .arguments = call->arguments };

	for (const struct step *step = line->returns; step->probe; step++)
		if (return_is_due(step, slot))
			step_run_paging(step, regs, call, slot, &attempt, &paging, &exit_door);
	tl_paging_finish(&attempt);
}

static __always_inline void returns_run(const struct line *line, struct pt_regs *regs,
					struct tl_syscall *call, struct slot *slot)
{
	if (unlikely(line->careful_returns))
		return returns_run_carefully(line, regs, call, slot);
	for (const struct step *step = line->returns; step->probe; step++)
		if (return_is_due(step, slot))
			step_run(step, regs, call, NULL, slot);
}

/*
 * With no slot, either the line keeps none or the entry was not seen: the call began before the
 * script did, or seccomp refused it, or this is the child of a fork.
 */
static HOT_PATH void returns_run_unpaired(const struct line *line, struct pt_regs *regs)
{
	struct tl_syscall call = { .number = tl_call_number_at_return(regs),
				   .is_compat = tl_call_is_compat() };

	if (call.is_compat)
		compat_arguments_get(call.arguments, regs, SOURCES_IN_ORDER);
	else
		native_arguments_get(call.arguments, regs);
	returns_run(line, regs, &call, NULL);
}

static HOT_PATH void call_return(const struct line *line, struct pt_regs *regs)
{
	struct slot *slot = line->sought ? slot_find() : NULL;

	if (!slot)
		return returns_run_unpaired(line, regs);
	returns_run(slot->line, regs, &slot->call, slot);
	slot_release(slot);
}

static noinline void compat_exit_hit(struct pt_regs *regs)
{
	const struct line *line = OF_NUMBER(tl_lines.exits[true], tl_call_number_at_return(regs));

	if (line)
		call_return(line, regs);
}

static void exit_hit(void *data, struct pt_regs *regs, long result)
{
	const struct line *line;

	if (!OF_NUMBER(tl_lines.has_exit, tl_call_number_at_return(regs)))
		return;
	if (unlikely(tl_call_is_compat()))
		return compat_exit_hit(regs);
	line = OF_NUMBER(tl_lines.exits[false], tl_call_number_at_return(regs));
	if (line)
		call_return(line, regs);
}

static int door_attach(struct door *door, const char *name, void *callback)
{
	int err;

	door->tracepoint = tl_tracepoint_find(name);
	err = door->tracepoint ? tl_callback_attach(door->tracepoint, callback, NULL) : -ENOENT;
	door->callback = err ? NULL : callback;
	return err;
}

static void door_detach(struct door *door)
{
	if (door->callback)
		tracepoint_probe_unregister(door->tracepoint, door->callback, NULL);
}

static int syscalls_arm(struct tl_hook *hooks, u32 count)
{
	struct needs needs = { 0 };
	int err = tl_lines_create(hooks, count, &needs);

	if (!err && needs.slots)
		err = tl_slots_create(needs.data_bytes);
	if (err)
		return err;
	/* Returns come first, so that no slot is left taken. */
	if (needs.returns)
		err = door_attach(&exit_door, "sys_exit", exit_hit);
	if (!err && needs.entries)
		err = door_attach(&entry_door, "sys_enter", entry_hit);
	return err ? tl_hook_failed(hooks, err) ?: err : 0;
}

static void syscalls_disarm(struct tl_hook *hooks, u32 count)
{
	door_detach(&entry_door);
	door_detach(&exit_door);
}

static void syscalls_sync(void)
{
	tl_callbacks_sync();
	tl_slots_destroy();
	tl_lines_destroy();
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
