/*
 * How an event handler starts and ends. A moved report and a call from staprun do neither: the
 * runtime enters a context for them, and leaves it.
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

/* An interrupt that comes before this has left the context when we resume. */
TL_INLINE struct tl_context *tl_occupy(struct tl_context *c)
{
	c->busy = tl_preempt_count() | TL_PREEMPTION_UNCOUNTED;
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
	c->busy = 0;
}

TL_INLINE void tl_allow_preemption(void)
{
	if (tl_unlikely(tl_preempt_enable()))
		tl_call_aside(tl_reschedule, 0, 0);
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
