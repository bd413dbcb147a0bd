/* Kernel stacks. To walk one is safe in any context. */
#include "abi/primitives.h"
#include "kernel/context/lane.h"

#include <linux/sched/task_stack.h>

#include "core/put.h"
#include "core/token.h"
#include "kernel/arch.h"

/* Where the innermost of a task's calls that a return probe has diverted goes back to, or 0. */
static u64 stack_diverted_return(const struct task_struct *task)
{
#ifdef CONFIG_RETHOOK
	const struct llist_node *first = READ_ONCE(task->rethooks.first);

	if (first)
		return container_of(first, struct rethook_node, llist)->ret_addr;
#endif
	return 0;
}

/* Whether the probe is on a function's return, so that its registers are already the caller's. */
static bool stack_is_returning(struct pt_regs *regs)
{
	return regs && instruction_pointer(regs) &&
	       stack_diverted_return(current) == instruction_pointer(regs);
}

struct stack_walk {
	struct tl_unwinder state;
	u64 first; /* comes before the unwinder's frames, unless it is 0 */
};

/*
 * Without registers the walk starts in the caller of this. So it does on a return, since the
 * unwinder matches diverted returns with their addresses by counting them from the innermost.
 */
static __always_inline void stack_walk_begin(struct stack_walk *w, struct task_struct *task,
					     struct pt_regs *regs)
{
	bool returning = stack_is_returning(regs);

	w->first = regs && !returning && !user_mode(regs) ? instruction_pointer(regs) : 0;
	tl_unwind_begin(&w->state, task, returning ? NULL : regs);
	while (returning && (w->first = tl_unwind_next(&w->state)) &&
	       w->first != instruction_pointer(regs))
		;
}

/* Returns 0 at the end. Our own frames are left out, wherever they are. */
static __always_inline u64 stack_walk_next(struct stack_walk *w)
{
	u64 address = w->first ?: tl_unwind_next(&w->state);

	w->first = 0;
	while (tl_module_has_text(THIS_MODULE, address))
		address = tl_unwind_next(&w->state);
	return address;
}

static struct tl_str stack_token(struct tl_context *c, struct stack_walk *w, u64 most, u8 flags)
{
	const u64 head = sizeof(struct tl_token) + 1, cut = TL_STACK_CUT;
	u64 count = 0, room, address = 0;
	struct tl_text t TL_UNFILLED;
	char *payload;

	tl_text_begin(c, &t);
	/* One place is kept for the mark. */
	room = (max(tl_text_room(&t), head + sizeof(u64)) - head) / sizeof(u64) - 1;
	room = min_t(u64, room, tl_limits.backtrace);
	while (count < most && (address = stack_walk_next(w)) && count < room)
		memcpy(t.next + head + count++ * sizeof(u64), &address, sizeof(address));
	if (count && count < most && (address || tl_unwind_has_failed(&w->state)))
		memcpy(t.next + head + count++ * sizeof(u64), &cut, sizeof(cut));
	payload = count ? tl_put_token(&t, TL_TOKEN_KERNEL_STACK, 1 + count * sizeof(u64)) : NULL;
	if (payload)
		*payload = flags;
	return tl_text_finish(&t);
}

struct tl_str tl_kernel_stack(struct tl_context *c, s64 most, s64 flags)
{
	struct stack_walk w TL_UNFILLED;

	stack_walk_begin(&w, current, c->regs);
	return stack_token(c, &w, most, flags);
}

/* A stack is freed only after a grace period, which cannot end during a handler. */
static bool stack_is_there(struct task_struct *task)
{
	pid_t number;
	bool found;

	if (copy_from_kernel_nofault(&number, &task->pid, sizeof(number)))
		return false;
	rcu_read_lock();
	found = pid_task(find_pid_ns(number, &init_pid_ns), PIDTYPE_PID) == task &&
		!READ_ONCE(task->exit_state);
	rcu_read_unlock();
	return found;
}

struct tl_str tl_task_backtrace(struct tl_context *c, s64 address)
{
	struct task_struct *task = (struct task_struct *)address;
	struct stack_walk w TL_UNFILLED;

	if (task == current)
		return tl_kernel_stack(c, -1, 0);
	/* The unwinder warns if it meets a diverted return in a task that has been woken. */
	if (!stack_is_there(task) || stack_diverted_return(task))
		return TL_STR("");
	stack_walk_begin(&w, task, NULL);
	return stack_token(c, &w, -1, 0);
}

s64 tl_stack(struct tl_context *c, s64 depth)
{
	struct stack_walk w TL_UNFILLED;
	u64 address = 0;

	stack_walk_begin(&w, current, c->regs);
	while (depth-- >= 0 && (address = stack_walk_next(&w)))
		;
	return address;
}

s64 tl_caller_addr(struct tl_context *c)
{
	u64 address = stack_is_returning(c->regs) ? instruction_pointer(c->regs) : 0;

	return address && !tl_module_has_text(THIS_MODULE, address) ? address
								    : tl_stack(c, !address);
}

s64 tl_stack_size(struct tl_context *c)
{
	return THREAD_SIZE;
}

s64 tl_stack_unused(struct tl_context *c)
{
	struct pt_regs *regs = c->regs;

	if (regs && user_mode(regs))
		return THREAD_SIZE;
	return (regs ? kernel_stack_pointer(regs) : tl_stack_pointer) & (THREAD_SIZE - 1);
}
