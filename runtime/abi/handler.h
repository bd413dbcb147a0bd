/* The slow paths around a kernel handler, whose fast paths are in entry.h. */
#ifndef TL_ABI_HANDLER_H
#define TL_ABI_HANDLER_H

#include "abi/cpu_x86_64.h"
#include "abi/script.h"

extern bool tl_fired[TL_WATCHES + 1]; /* by watch */

/*
 * The first context's gate is shut. Returns a context whose `busy` is set and whose cut is made,
 * or NULL if the script has stopped or this event has been counted as lost.
 */
TL_ASIDE struct tl_context *tl_enter_slow(const struct tl_probe *probe);

/* A handler's calls may take this much of any stack. For more, they have to see what is left. */
#define TL_STACK_FIRST_BYTES 512
/* Lowers the context's floor as far as this stack allows, and returns it. */
TL_ASIDE u64 tl_stack_extend(struct tl_context *c);

/* Preemption is on again, and a reschedule is due. */
TL_ASIDE u64 tl_reschedule(void);

/*
 * An error reached the top of an event handler, which still holds its locks.
 * This counts a loss or stops the script, takes back the handler's records if it is to be run
 * again, and clears the context's error and site.
 */
TL_ASIDE u64 tl_handler_failed(struct tl_context *c);

/* Under -t: one run of the probe's handler took this many cycles. */
void tl_count_hit(struct tl_context *c, const struct tl_probe *probe, u64 cycles);

/* Stamps put records and plain stores in order. They are never 0. */
extern bool tl_stamp_is_tsc;
TL_ASIDE u64 tl_stamp_slow(void);

TL_INLINE u64 tl_stamp(void)
{
	return tl_likely(tl_stamp_is_tsc) ? tl_cycles() : tl_call_aside(tl_stamp_slow, 0, 0);
}

#endif
