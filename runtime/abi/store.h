/* Where a global's value or rows are kept, in either half. Locking is the caller's business. */
#ifndef TL_ABI_STORE_H
#define TL_ABI_STORE_H

#include "abi/context.h"
#include "abi/global.h"
#include "abi/text.h"

#define TL_MAX_VALUE_WORDS 10

/*
 * A value is a run of words, all zero when new. A number is the first. A string is a pointer to
 * its own block. Either has its stamp next, if it is flushed by plain stores. A statistic is a
 * tally, and then a pointer to its sparse buckets if it has histograms.
 */
struct tl_store {
	u32 lock;		       /* of a shared global */
	u64 value[TL_MAX_VALUE_WORDS]; /* of a scalar */
	const struct tl_global *global;
	struct tl_table *table; /* of an array */
} TL_CACHE_ALIGNED;

/* The keys that are not *, packed. */
struct tl_slice {
	u32 columns;
	const u64 *key;
};

/*
 * The kernel half gets the first three inline from abi/table.h, where the constant `g` specialises
 * them to the key's types. staprun calls them.
 */
#ifndef TL_INLINE_TABLES
/* The row's value, or NULL. */
u64 *tl_find(const struct tl_global *g, struct tl_store *s, const u64 *key, u32 words);
/* Adds the row if it is missing. NULL means an error: the array, or memory, is full. */
u64 *tl_insert(struct tl_context *c, const struct tl_global *g, struct tl_store *s, const u64 *key,
	       u32 words);
void tl_remove(struct tl_context *c, const struct tl_global *g, struct tl_store *s, const u64 *key,
	       u32 words);
#endif

/* Empties an array or a scalar. */
void tl_clear(struct tl_context *c, struct tl_store *s);
/* These look at every row, which costs actions, so they may fail. */
bool tl_slice_exists(struct tl_context *c, struct tl_store *s, struct tl_slice slice);
void tl_slice_remove(struct tl_context *c, struct tl_store *s, struct tl_slice slice);

/* The result is valid until that value changes. A NULL value is "". */
struct tl_str tl_value_string(const u64 *value);
/* May fail, and then keeps the old string. `s` may be a part of the old string. */
void tl_value_set_string(struct tl_context *c, u64 *value, struct tl_str s);

/* The rows that a foreach visits, listed at the top of scratch space. */
struct tl_walk {
	struct tl_context *context;
	char *saved_limit;
	struct tl_row **rows;
	u64 count;
	u64 borrowed; /* bytes, if a report's step found too little room there */
};

/* May fail. Even then the walk has to be ended. A negative limit means no rows. */
struct tl_walk tl_walk_begin(struct tl_context *c, struct tl_store *s, struct tl_order order,
			     s64 limit, struct tl_slice slice);
u64 *tl_row_value(struct tl_row *row);
const u64 *tl_row_key(const struct tl_global *g, const struct tl_row *row);

void tl_walk_return(struct tl_walk *walk);

TL_INLINE void tl_walk_end(struct tl_walk *walk)
{
	walk->context->limit = walk->saved_limit;
	if (tl_unlikely(walk->borrowed))
		tl_walk_return(walk);
}

/* Statistics. Any of these may fail, and those that read take NULL for an empty one. */
void tl_stat_add(struct tl_context *c, const struct tl_global *g, u64 *value, s64 sample);
s64 tl_stat_extract(struct tl_context *c, const struct tl_global *g, const u64 *value,
		    enum tl_extractor extractor);
s64 tl_stat_percentile(struct tl_context *c, const struct tl_global *g, const u64 *value, s64 rank,
		       s64 out_of);
s64 tl_stat_bucket(struct tl_context *c, const struct tl_global *g, const u64 *value, u32 histogram,
		   s64 bucket);
s64 tl_histogram_size(const struct tl_histogram *h);
void tl_put_histogram(struct tl_text *t, const struct tl_global *g, const u64 *value,
		      u32 histogram);

#endif
