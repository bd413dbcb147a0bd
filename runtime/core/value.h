/* The values in rows and scalars, whatever their type. */
#ifndef TL_CORE_VALUE_H
#define TL_CORE_VALUE_H

#include "abi/store.h"

/* Frees what the value owns, and zeroes it. */
void tl_value_clear(struct tl_context *c, const struct tl_global *g, u64 *value);
/* Adds a number or a statistic to a value, or sets its string. May fail. */
void tl_value_combine(struct tl_context *c, const struct tl_global *g, u64 *value,
		      const u64 *other);

/* The pointer that a value's word holds. */
TL_INLINE void *tl_word_pointer(u64 word)
{
	return (void *)(unsigned long)word; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
