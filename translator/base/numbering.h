/* Distinct runs of bytes, numbered in the order in which they first came. */
#ifndef TRANSLATOR_BASE_NUMBERING_H
#define TRANSLATOR_BASE_NUMBERING_H

#include "translator/base/arena.h"

#include <glib.h>

struct numbered {
	const void *bytes;
	size_t size;
	unsigned number;
};

/* All zeroes is an empty one. */
struct numbering {
	LIST(struct numbered) list;
	GHashTable *index;
};

/* Keeps a copy. The bytes are new if the result is the count that the list had before. */
unsigned numbering_add(struct arena *arena, struct numbering *n, const void *bytes, size_t size);
unsigned numbering_add_text(struct arena *arena, struct numbering *n, const char *text);

#endif
