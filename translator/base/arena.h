/* Memory that lives as long as one compilation, so that passes never free. */
#ifndef TRANSLATOR_BASE_ARENA_H
#define TRANSLATOR_BASE_ARENA_H

#include <glib.h>
#include <stdarg.h>
#include <stddef.h>

struct arena;

struct arena *arena_create(void);
void arena_destroy(struct arena *arena);

/* Zeroed. Running out of memory ends the process. */
void *arena_alloc(struct arena *arena, size_t size);
#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define arena_array(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

void *arena_memdup(struct arena *arena, const void *bytes, size_t size);
/* A new object with this initialiser, and a shallow copy of one. */
#define arena_make(arena, type, ...) \
	((type *)arena_memdup(arena, &(type){ __VA_ARGS__ }, sizeof(type)))
#define arena_copy(arena, object) arena_memdup(arena, object, sizeof(*(object)))

char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list args)
	__attribute__((format(printf, 2, 0)));

/* Returns the object, which the arena will destroy before those that it adopted earlier. */
void *arena_adopt(struct arena *arena, void *object, GDestroyNotify destroy);
/* GLib's containers, adopted. The keys of the first are pointers, and of the second strings. */
GHashTable *arena_table(struct arena *arena);
GHashTable *arena_text_table(struct arena *arena);
GArray *arena_vector(struct arena *arena, size_t item_size);

/* A growing array of pointers. All zeroes is an empty one. */
#define LIST(type)            \
	struct {              \
		type **items; \
		int count;    \
		int capacity; \
	}

void *arena_grow(struct arena *arena, void *items, int count, int *capacity);

#define list_add(arena, list, item)                                                          \
	((list)->items = arena_grow(arena, (list)->items, (list)->count, &(list)->capacity), \
	 (void)((list)->items[(list)->count++] = (item)))

/* Declares `item`. It also visits what is added meanwhile, and stops at a null item. */
#define list_each(item, list)                                      \
	for (__typeof__(**(list)->items) *item, *item##_at = NULL; \
	     (size_t)item##_at < (size_t)(list)->count &&          \
	     (item = (list)->items[(size_t)item##_at]);            \
	     item##_at = (void *)((size_t)item##_at + 1))

/* Leaves only each `item` for which the condition holds. */
#define list_keep(item, list, condition)                             \
	do {                                                         \
		int item##_kept = 0;                                 \
		list_each(item, list)                                \
			if (condition)                               \
				(list)->items[item##_kept++] = item; \
		(list)->count = item##_kept;                         \
	} while (0)

#endif
