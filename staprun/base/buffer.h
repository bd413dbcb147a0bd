/* A text on the heap, which grows as needed. Its `cut` is set if memory runs out. */
#ifndef STAPRUN_BASE_BUFFER_H
#define STAPRUN_BASE_BUFFER_H

#include "abi/text.h"

struct tl_text buffer_new(void);
void buffer_free(struct tl_text *t);

/* Any text may be given to these two. */
__attribute__((__format__(printf, 2, 3))) void buffer_printf(struct tl_text *t, const char *format,
							     ...);

static inline struct tl_str buffer_string(const struct tl_text *t)
{
	return (struct tl_str){ t->start, t->next - t->start };
}

#endif
