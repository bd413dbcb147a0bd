/*
 * How a context is entered and left. An event handler does that for itself, and the runtime does it
 * for a moved report, a call from staprun and its own work.
 */
#ifndef TL_ABI_ENTRY_H
#define TL_ABI_ENTRY_H

#include "abi/handler.h"

/* `debut` is a constant. Its bit sends the first hit the slow way, and costs the others nothing. */
TL_INLINE bool tl_is_open(const struct tl_context *c, u32 debut, u64 shut)
{
	u64 bit = debut && debut <= TL_GATE_DEBUTS ? 1ULL << (debut - 1) : 0;

	return tl_likely(!(c->gate & (shut | bit))) &&
	       (debut <= TL_GATE_DEBUTS || tl_likely(tl_fired[debut]));
}

#ifdef TL_PREEMPTION_UNCOUNTED
#define tl_busy_mark() (tl_preempt_count() | TL_PREEMPTION_UNCOUNTED)

TL_INLINE void tl_allow_preemption(void)
{
	if (tl_unlikely(tl_preempt_enable()))
		tl_call_aside(tl_reschedule, 0, 0);
}
#else
/* The runtime has no facts.h, and may occupy a context with only interrupts off. */
#define tl_busy_mark() (preempt_count() | 1)
#endif

/* Claims an idle context. An interrupt that comes before this has left it when we resume. */
TL_INLINE struct tl_context *tl_occupy(struct tl_context *c)
{
	tl_once(c->busy) = tl_busy_mark();
	tl_barrier();
	return tl_not_null(c);
}

/* Returns NULL if the handler may not run. Preemption has to be off. */
TL_INLINE struct tl_context *tl_enter(const struct tl_probe *probe, u32 debut)
{
	struct tl_context *c = tl_this_cpu_pointer("tl_first_context");

	if (tl_is_open(c, debut, TL_GATE_SHUT))
		return tl_occupy(c);
	return (struct tl_context *)tl_call_aside(tl_enter_slow, probe, 0);
}

/* Likewise, but NULL also if the probe is `filtered`, which it then says. */
TL_INLINE struct tl_context *tl_enter_unless_filtered(const struct tl_probe *probe, u32 debut,
						      bool *filtered)
{
	struct tl_context *c = tl_this_cpu_pointer("tl_first_context");

	if (tl_is_open(c, debut, TL_GATE_SHUT | TL_GATE_FILTERING))
		return tl_occupy(c);
	*filtered = tl_once(probe->filtered);
	return *filtered ? NULL : tl_enter(probe, debut);
}

TL_INLINE void tl_leave(struct tl_context *c)
{
	tl_barrier();
	tl_once(c->busy) = 0;
}

TL_INLINE void tl_reset_scratch(struct tl_context *c)
{
	c->top = c->scratch;
	c->limit = c->scratch_end;
}

TL_INLINE void tl_reset_calls(struct tl_context *c)
{
	c->depth = 0;
	c->stack_floor = tl_stack_pointer - TL_STACK_FIRST_BYTES;
}

/* The handler has done something that running it again would do twice. */
TL_INLINE void tl_had_effect(struct tl_context *c)
{
	if (c->attempt)
		c->attempt->may_retry = false;
}

#endif
