/* Arrays on the heap whose room is implied by their length. */
#ifndef STAPRUN_BASE_ARRAY_H
#define STAPRUN_BASE_ARRAY_H

#include <stdlib.h>
#include <string.h>

/*
 * Returns the array with that much room, or NULL. realloc() would split blocks, and over time fill
 * malloc's caches with scraps of every size.
 */
static inline void *array_move(void *items, size_t count, size_t room, size_t size)
{
	void *moved = reallocarray(NULL, room, size);

	if (moved && count)
		memcpy(moved, items, count * size);
	if (moved)
		free(items);
	return moved;
}

/* Makes room for one more after `count` items. False if memory is short. */
#define array_grow(items, count)                                                              \
	({                                                                                    \
		size_t count_ = (count);                                                      \
		void *grown_ = count_ & (count_ - 1)                                          \
				       ? (void *)(items)                                      \
				       : array_move((void *)(items), count_, 2 * count_ ?: 1, \
						    sizeof(__typeof__(*(items))));            \
		(items) = grown_ ? (__typeof__(items))grown_ : (items);                       \
		grown_ != NULL;                                                               \
	})

/* Leaves an array with its first `kept` items, and gives back the room if that is far fewer. */
#define array_cut(items, count, kept)                                                          \
	do {                                                                                   \
		size_t room_ = 1;                                                              \
		while (room_ < (kept))                                                         \
			room_ *= 2;                                                            \
		if (room_ < (count))                                                           \
			(items) = array_move(items, kept, room_, sizeof(*(items))) ?: (items); \
		(count) = (kept);                                                              \
	} while (0)

/* In an array sorted by `field`, the number of items where that is at most `key`. */
#define array_rank(items, count, field, key)                 \
	({                                                   \
		size_t low_ = 0, high_ = (count);            \
		while (low_ < high_) {                       \
			size_t middle_ = (low_ + high_) / 2; \
			if ((items)[middle_].field <= (key)) \
				low_ = middle_ + 1;          \
			else                                 \
				high_ = middle_;             \
		}                                            \
		low_;                                        \
	})

#endif
