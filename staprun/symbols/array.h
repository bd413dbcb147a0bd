/* Arrays on the heap whose room is implied by their length. */
#ifndef STAPRUN_SYMBOLS_ARRAY_H
#define STAPRUN_SYMBOLS_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>

/* Makes room for one more after `count` items. False if memory is short. */
#define array_grow(items, count)                                                        \
	({                                                                              \
		size_t count_ = (count);                                                \
		void *grown_ = count_ & (count_ - 1)                                    \
				       ? (void *)(items)                                \
				       : reallocarray((void *)(items), 2 * count_ ?: 1, \
						      sizeof(__typeof__(*(items))));    \
		(items) = grown_ ? (__typeof__(items))grown_ : (items);                 \
		grown_ != NULL;                                                         \
	})

/* Gives back the room of an array that is down to `count` items. */
#define array_shrink(items, count)                                                         \
	do {                                                                               \
		size_t room_ = 1;                                                          \
		while (room_ < (count))                                                    \
			room_ *= 2;                                                        \
		if (items)                                                                 \
			(items) = reallocarray(items, room_, sizeof(*(items))) ?: (items); \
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
