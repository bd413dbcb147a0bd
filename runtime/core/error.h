/* Raising the errors that several parts of the core have in common. */
#ifndef TL_CORE_ERROR_H
#define TL_CORE_ERROR_H

#include "abi/text.h"
#ifdef TL_KERNEL
#include "abi/handler.h"
#endif

TL_COLD void tl_raise_scratch(struct tl_context *c);
TL_COLD void tl_raise_memory(struct tl_context *c);
TL_COLD void tl_raise_actions(struct tl_context *c);
TL_COLD void tl_raise_empty(struct tl_context *c);
/* A catchable error, whose message has a number between two pieces of text. */
TL_COLD void tl_raise_number(struct tl_context *c, const char *before, s64 number,
			     const char *after);

/* For building a message in the context, where it needs no scratch space. */
TL_COLD struct tl_text tl_message_begin(struct tl_context *c);
TL_COLD void tl_message_raise(struct tl_context *c, enum tl_error error, const struct tl_text *t);

/* Lets a report's step pause in a long job. Returns whether this is one. */
TL_INLINE bool tl_breathe(struct tl_context *c __attribute__((__unused__)))
{
#ifdef TL_KERNEL
	if (tl_unlikely(c->stay)) {
		tl_stay_breathe(c);
		return true;
	}
#endif
	return false;
}

/* Charges a kernel handler one action for a long job. Returns false if it has none left. */
TL_INLINE bool tl_charge(struct tl_context *c __attribute__((__unused__)))
{
#ifdef TL_KERNEL
	if (!tl_breathe(c) && tl_unlikely(--c->actions < 0)) {
		tl_raise_actions(c);
		return false;
	}
#endif
	return true;
}

#endif
