/* Finding the goroutine that a thread of a 64-bit Go program is working for, and their stacks. */
#ifndef TL_KERNEL_STACK_GO_H
#define TL_KERNEL_STACK_GO_H

#include "kernel/arch.h"
#include "kernel/base/visit.h"

/*
 * How runtime.g starts, which Go's assembler and linker know, and so no release changes. Its `m`, a
 * thread, starts with the g of the thread's own stack.
 */
struct tl_go_g {
	struct tl_bounds stack;
	u64 guards[2], panic, defer;
	u64 m;
	u64 saved_sp, saved_ip, saved_g;
};

struct tl_go_search {
	struct pt_regs *regs;
	u64 (*peek)(void *data, u64 address); /* reads a word of user memory, or returns 0 */
	void *data;
};

/*
 * Compiled code has its g in a register, which assembly and C may use for anything else. They leave
 * the thread's copy alone, but a library may have that elsewhere. Returns the first that `fits`, or
 * 0.
 */
static __always_inline u64 tl_go_g_find(const struct tl_go_search *s, bool register_first,
					bool (*fits)(const struct tl_go_search *s, u64 g,
						     void *out),
					void *out)
{
	u64 g = tl_go_register(s->regs), copy;

	if (register_first && fits(s, g, out))
		return g;
	copy = s->peek(s->data, tl_go_thread_word(tl_task()));
	if (fits(s, copy, out))
		return copy;
	return !register_first && fits(s, g, out) ? g : 0;
}

static __always_inline bool tl_go_g_is_running(const struct tl_go_search *s, u64 g, void *top)
{
	u64 sp = user_stack_pointer(s->regs), low;

	*(u64 *)top = s->peek(s->data, g + offsetof(struct tl_go_g, stack.high));
	if (sp >= *(u64 *)top)
		return false;
	low = s->peek(s->data, g + offsetof(struct tl_go_g, stack.low));
	return low && low <= sp;
}

/*
 * The goroutine whose stack the thread is on, and the top of that; or 0. A thread's own stack
 * counts as none: Go learns its bounds anew at each call from C.
 */
static __always_inline u64 tl_goroutine_find(struct tl_go_search s, u64 *top)
{
	u64 g = tl_go_g_find(&s, true, tl_go_g_is_running, top);
	u64 thread = g ? s.peek(s.data, g + offsetof(struct tl_go_g, m)) : 0;

	return thread && s.peek(s.data, thread) != g ? g : 0;
}

struct tl_go_thread {
	struct tl_bounds system;
	struct tl_goroutine goroutine;
};

/* Whatever stack the running task is on. It leaves `thread` alone if that is none of Go's. */
void tl_go_thread_find(struct pt_regs *regs, struct tl_go_thread *thread);

#endif
