/* The primitives for tasks, probes and clocks that are inline. */
#ifndef TL_ABI_TASK_H
#define TL_ABI_TASK_H

#include "abi/cpu.h"
#include "abi/script.h"

#define TL_UNUSED_CONTEXT struct tl_context *c __attribute__((__unused__))

/* The process of -c or -x, or 0. The runtime of each half is told it before any handler runs. */
extern s64 tl_target_pid;

TL_INLINE s64 tl_target(TL_UNUSED_CONTEXT)
{
	return tl_target_pid;
}

TL_INLINE struct tl_str tl_pp(struct tl_context *c)
{
	return c->probe ? (struct tl_str){ c->probe->point, c->probe->point_length } : TL_STR("");
}

TL_INLINE struct tl_str tl_pn(struct tl_context *c)
{
	return c->probe ? (struct tl_str){ c->probe->name, c->probe->name_length } : TL_STR("");
}

/* Of the function that a probe on any callee is running for. */
struct tl_str tl_callee_name(struct tl_context *c);

TL_INLINE struct tl_str tl_ppfunc(struct tl_context *c)
{
	if (!c->probe || !c->probe->provider)
		return TL_STR("");
#ifdef TL_KERNEL
	if (tl_unlikely(c->probe->symbol[0] == '*' && c->probe->symbol[1] == ':'))
		return tl_callee_name(c);
#endif
	return (struct tl_str){ c->probe->symbol, c->probe->function_length };
}

TL_INLINE s64 tl_get_cycles(TL_UNUSED_CONTEXT)
{
	return tl_cycles();
}

#ifdef TL_KERNEL
#ifdef __KERNEL__
#include <linux/ktime.h>
#else
u64 ktime_get_real_fast_ns(void);
u64 ktime_get_mono_fast_ns(void);
#endif

TL_INLINE s64 tl_wall_clock(TL_UNUSED_CONTEXT)
{
	return ktime_get_real_fast_ns();
}

TL_INLINE s64 tl_monotonic_clock(TL_UNUSED_CONTEXT)
{
	return ktime_get_mono_fast_ns();
}

/* The running task, or the one that it is visiting: see kernel/base/visit.h. */
TL_ASIDE u64 tl_task_seen(void);

/* Whether the command line has ruled out any task: see kernel/probe/selection.h. */
extern bool tl_selects;
#endif

/* Generated code has facts.h, and reads the running task's fields itself. */
#ifdef TL_TASK_PID
TL_INLINE char *tl_handler_task(void)
{
#ifdef TL_VISITS
	if (tl_unlikely(tl_this_cpu_is_set("tl_visit")))
		return (char *)tl_call_aside(tl_task_seen, 0, 0);
#endif
	return tl_current();
}

TL_INLINE s64 tl_task_current(TL_UNUSED_CONTEXT)
{
	return (s64)tl_handler_task();
}

TL_INLINE s64 tl_pid(TL_UNUSED_CONTEXT)
{
	return *(const s32 *)(tl_handler_task() + TL_TASK_PID);
}

TL_INLINE s64 tl_tid(TL_UNUSED_CONTEXT)
{
	return *(const s32 *)(tl_handler_task() + TL_TASK_TID);
}

TL_INLINE struct tl_name tl_execname(TL_UNUSED_CONTEXT)
{
	return *(const struct tl_name *)(tl_handler_task() + TL_TASK_NAME);
}

TL_INLINE s64 tl_task_in_target(struct tl_context *c, s64 task)
{
	return tl_unlikely(tl_selects) ? (s64)tl_call_aside(tl_task_is_selected, c, task) : 1;
}

TL_INLINE s64 tl_in_target(struct tl_context *c)
{
	return tl_task_in_target(c, tl_task_current(c));
}

TL_INLINE s64 tl_cpu(struct tl_context *c)
{
	return c->cpu;
}
#endif

#endif
