#include "translator/base/numbering.h"

#include <string.h>
#include <xxhash.h>

static guint numbered_hash(const void *item)
{
	const struct numbered *n = item;

	return XXH3_64bits(n->bytes, n->size);
}

static gboolean numbered_equal(const void *left, const void *right)
{
	const struct numbered *a = left, *b = right;

	return a->size == b->size && (!a->size || !memcmp(a->bytes, b->bytes, a->size));
}

unsigned numbering_add(struct arena *arena, struct numbering *n, const void *bytes, size_t size)
{
	struct numbered wanted = { bytes, size, n->list.count }, *found;

	if (!n->index)
		n->index = arena_adopt(arena, g_hash_table_new(numbered_hash, numbered_equal),
				       (GDestroyNotify)g_hash_table_unref);
	found = g_hash_table_lookup(n->index, &wanted);
	if (found)
		return found->number;
	found = arena_copy(arena, &wanted);
	found->bytes = size ? arena_memdup(arena, bytes, size) : NULL;
	g_hash_table_add(n->index, found);
	list_add(arena, &n->list, found);
	return found->number;
}

unsigned numbering_add_text(struct arena *arena, struct numbering *n, const char *text)
{
	return numbering_add(arena, n, text, strlen(text) + 1);
}
