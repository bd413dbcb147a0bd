/* A text on the heap, which grows as needed. Its `cut` is set if memory runs out. */
#ifndef STAPRUN_BASE_BUFFER_H
#define STAPRUN_BASE_BUFFER_H

#include "abi/text.h"

struct tl_text buffer_new(void);
void buffer_free(struct tl_text *t);

/* What any text holds so far. */
static inline struct tl_str buffer_string(const struct tl_text *t)
{
	return (struct tl_str){ t->start, t->next - t->start };
}

#endif
