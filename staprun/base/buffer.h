/* A text on the heap, which grows as needed. Its `cut` is set if memory runs out. */
#ifndef STAPRUN_BASE_BUFFER_H
#define STAPRUN_BASE_BUFFER_H

#include "abi/text.h"

struct tl_text buffer_new(void);
void buffer_free(struct tl_text *t);

#endif
