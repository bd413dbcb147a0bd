#include "staprun/base/buffer.h"

#include <stdlib.h>

#define LEAST_BYTES 256

static bool buffer_grow(struct tl_text *t, u64 bytes)
{
	u64 length = t->next - t->start, size = 2 * length + bytes + LEAST_BYTES;
	char *start = realloc(t->start, size);

	if (!start)
		return false;
	t->start = start;
	t->next = start + length;
	t->end = start + size;
	return true;
}

struct tl_text buffer_new(void)
{
	return (struct tl_text){ .grow = buffer_grow };
}

void buffer_free(struct tl_text *t)
{
	free(t->start);
	*t = buffer_new();
}
