/* The slow paths around a kernel handler, whose fast paths are in entry.h. */
#ifndef TL_ABI_HANDLER_H
#define TL_ABI_HANDLER_H

#include "abi/cpu.h"
#include "abi/script.h"

extern bool tl_fired[TL_DEBUTS + 1]; /* by debut */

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
 * again, and clears the context's error and position.
 */
TL_ASIDE u64 tl_handler_failed(struct tl_context *c);

/*
 * A handler has just taken its locks, and has found `attention` or a stamp. It takes its
 * place in the order of handlers now: after any cut that it can see, and with a new stamp for what
 * it has printed. If another has stopped the script and this is an event, it takes back its
 * records and returns 0.
 */
TL_ASIDE u64 tl_handler_locked(struct tl_context *c, u64 is_event);

/*
 * Only a report's step has these. It has no limit on its work or its lists, and may pause in any of
 * them, with its locks held. The first returns false, with an error raised, if it may not go on.
 */
bool tl_stay_extend(struct tl_context *c);
void tl_stay_breathe(struct tl_context *c);
/* NULL if memory is short. */
void *tl_stay_borrow(struct tl_context *c, u64 bytes);
void tl_stay_return(struct tl_context *c, void *memory, u64 bytes);

/* Sends staprun the result or the error of an operation, and what it printed: struct tl_note. */
void tl_note(struct tl_context *c, s64 number, struct tl_str string);

/* Under -t: one run of the probe's handler took this many cycles. */
void tl_count_hit(struct tl_context *c, const struct tl_probe *probe, u64 cycles);

/* Stamps put records and plain stores in order. They are never 0. */
extern bool tl_stamp_is_cycles;
TL_ASIDE u64 tl_stamp_slow(void);

TL_INLINE u64 tl_stamp(void)
{
	return tl_likely(tl_stamp_is_cycles) ? tl_cycles() : tl_call_aside(tl_stamp_slow, 0, 0);
}

/* One for all that a handler does, so that no other handler comes between. */
TL_INLINE u64 tl_handler_stamp(struct tl_context *c)
{
	if (!c->stamp)
		c->stamp = tl_stamp();
	return c->stamp;
}

#endif
