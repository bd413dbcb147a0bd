/* Laying out data that will be loaded at another address. */
#include "translator/bytecode/bytecode.h"

#include <string.h>

static size_t data_extend(struct writer *w, size_t size, size_t alignment)
{
	size_t end = w->data->len, start = (end + alignment - 1) & -alignment;

	g_byte_array_set_size(w->data, start + size);
	memset(w->data->data + end, 0, start + size - end);
	return start;
}

size_t data_add(struct writer *w, const void *bytes, size_t size)
{
	/* Nothing is aligned more strictly than its size allows. */
	size_t start = data_extend(w, size, size % TL_DATA_ALIGNMENT ? 8 : TL_DATA_ALIGNMENT);

	if (bytes)
		memcpy(w->data->data + start, bytes, size);
	return start;
}

size_t data_add_text(struct writer *w, const char *text)
{
	size_t size = strlen(text) + 1, start = data_extend(w, size, 1);

	memcpy(w->data->data + start, text, size);
	return start;
}

void data_point(struct writer *w, size_t offset, size_t target)
{
	u32 place = offset;

	*DATA(w, u64, offset) = target;
	if (target)
		g_array_append_val(w->pointers, place);
}
