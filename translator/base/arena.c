#include "translator/base/arena.h"

#include <obstack.h>
#include <string.h>

#define obstack_chunk_alloc g_malloc
#define obstack_chunk_free g_free

enum {
	CHUNK_BYTES = 256 * 1024
};

struct adoption {
	void *object;
	GDestroyNotify destroy;
	struct adoption *earlier;
};

struct arena {
	struct obstack stack;
	struct adoption *adopted;
};

struct arena *arena_create(void)
{
	struct arena *arena = g_new0(struct arena, 1);

	obstack_begin(&arena->stack, CHUNK_BYTES);
	return arena;
}

void arena_destroy(struct arena *arena)
{
	for (const struct adoption *a = arena->adopted; a; a = a->earlier)
		if (a->object)
			a->destroy(a->object);
	obstack_free(&arena->stack, NULL);
	g_free(arena);
}

void *arena_alloc(struct arena *arena, size_t size)
{
	return memset(obstack_alloc(&arena->stack, size), 0, size);
}

void *arena_memdup(struct arena *arena, const void *bytes, size_t size)
{
	return obstack_copy(&arena->stack, bytes, size);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	return obstack_copy0(&arena->stack, text, length);
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);

	return arena_strdup(arena, text);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

void *arena_adopt(struct arena *arena, void *object, GDestroyNotify destroy)
{
	arena->adopted = arena_make(arena, struct adoption, object, destroy, arena->adopted);
	return object;
}

GHashTable *arena_table(struct arena *arena)
{
	return arena_adopt(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
}

GHashTable *arena_text_table(struct arena *arena)
{
	return arena_adopt(arena, g_hash_table_new(g_str_hash, g_str_equal),
			   (GDestroyNotify)g_hash_table_unref);
}

GArray *arena_vector(struct arena *arena, size_t item_size)
{
	return arena_adopt(arena, g_array_new(FALSE, FALSE, item_size),
			   (GDestroyNotify)g_array_unref);
}

void *arena_grow(struct arena *arena, void *items, int count, int *capacity)
{
	if (count < *capacity)
		return items;
	*capacity = count ? count * 2 : 2;
	void *larger = arena_array(arena, void *, *capacity);

	return count ? memcpy(larger, items, count * sizeof(void *)) : larger;
}
