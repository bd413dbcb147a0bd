/* The run as a whole: what a script's user half asks of staprun, and the session's primitives. */
#ifndef TL_ABI_SESSION_H
#define TL_ABI_SESSION_H

#include "abi/context.h"
#include "abi/text.h"

struct tl_global;
struct tl_store;

/* Lets running handlers finish, and then ends the run. Each half's runtime defines it. */
void tl_exit(struct tl_context *c);

#ifndef TL_KERNEL
extern struct tl_text tl_output_text;

/* What reports and printers write into. */
TL_INLINE struct tl_text *tl_output(struct tl_context *c)
{
	(void)c;
	return &tl_output_text;
}

/* print(@name, most_rows). May fail. */
void tl_print_table(struct tl_context *c, struct tl_store *s, s64 most_rows);
/* A print of one histogram and nothing else. May fail. */
void tl_print_histogram(struct tl_context *c, const struct tl_global *g, const u64 *value,
			u32 histogram);
/* Passes on to --save a sample that a report has just added to this value of an aggregation. */
void tl_save_sample(struct tl_context *c, const struct tl_global *g, const u64 *value, s64 sample);

/*
 * Runs one of the kernel half's `calls` on `count` packed words. May fail. Either result may be
 * NULL. The string is in scratch space. It may be raw memory, so expanding tokens is up to the
 * caller.
 */
void tl_call_kernel(struct tl_context *c, u32 call, const u64 *words, u32 count, s64 *number,
		    struct tl_str *string);

/* Likewise, but it gives the next of the results that the report's step has already had. */
void tl_recall(struct tl_context *c, s64 *number, struct tl_str *string);
#endif

/* Ends the run and unwinds past every catch. With no message, staprun takes it for no error. */
TL_INLINE void tl_abort(struct tl_context *c)
{
	tl_exit(c);
	tl_raise(c, TL_ERROR_LIMIT, TL_STR(""));
}

#endif
