#include "staprun/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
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

void buffer_printf(struct tl_text *t, const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0) {
		t->cut = true;
		return;
	}
	tl_put_bytes(t, text, length);
	free(text);
}
