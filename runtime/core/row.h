/* The memory of rows and of buckets. */
#ifndef TL_CORE_ROW_H
#define TL_CORE_ROW_H

#include "core/error.h"
#include "core/scan.h"

/* A shard's one inline bucket serves this many rows, so a small array allocates no buckets. */
#define TL_FIRST_CAPACITY 2

/* What comes before a row. */
TL_INLINE u64 tl_row_prefix_bytes(const struct tl_global *g)
{
	u64 marks = tl_freezes(g) ? sizeof(u64) : 0;

	return tl_keeps_order(g) ? sizeof(struct tl_links) + 2 * marks : marks;
}

TL_INLINE u64 tl_row_bytes(const struct tl_global *g, u64 key_words)
{
	return tl_row_prefix_bytes(g) + sizeof(struct tl_row) +
	       (tl_value_words(g) + key_words) * sizeof(u64);
}

TL_INLINE u64 *tl_row_serial(const struct tl_global *g, struct tl_row *row)
{
	return tl_row_mark(g, row) - 1;
}

/* NULL means an error. */
TL_INLINE struct tl_row *tl_row_allocate(struct tl_context *c, const struct tl_global *g,
					 u32 key_words)
{
	char *block = tl_alloc(c, tl_row_bytes(g, key_words));
	struct tl_row *row;

	if (!block) {
		tl_raise_memory(c);
		return NULL;
	}
	row = (struct tl_row *)(block + tl_row_prefix_bytes(g));
	row->key_words = key_words;
	return row;
}

TL_INLINE void tl_row_free(struct tl_context *c, const struct tl_global *g, struct tl_row *row)
{
	tl_free(c, (char *)row - tl_row_prefix_bytes(g), tl_row_bytes(g, row->key_words));
}

TL_INLINE u64 tl_buckets_bytes(u64 count)
{
	return count * sizeof(struct tl_row *);
}

/* Forgets the shard's rows and buckets, and nothing else: the caller may hold its lock. */
TL_INLINE void tl_shard_reset(struct tl_shard *shard)
{
	shard->count = 0;
	shard->mask = 0;
	shard->capacity = TL_FIRST_CAPACITY;
	shard->first_bucket = NULL;
	shard->buckets = &shard->first_bucket;
}

#endif
