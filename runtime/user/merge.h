/* Merging the partials of flushed globals into their stores. */
#ifndef TL_USER_MERGE_H
#define TL_USER_MERGE_H

#include "abi/store.h"

struct tl_partial;

/* The caller sets the first four and zeroes the rest, which accumulate. */
struct tl_merge {
	struct tl_context *context;	/* its scratch space and error are left as they were */
	struct tl_store *const *stores; /* by tag */
	u32 store_count;
	/* Or NULL. It may take a partial that has tokens, to be merged later; its count becomes 0.
	 */
	bool (*hold)(struct tl_context *c, const struct tl_global *g,
		     const struct tl_partial *partial, u32 cpu);
	u64 records;			  /* partials that said something */
	u64 updates;			  /* what those that were merged stood for */
	u64 lost;			  /* updates whose row or value got no memory */
	u64 refused;			  /* updates whose row would have passed a declared size */
	const struct tl_global *overfull; /* the first array that refused one */
};

/*
 * Merges a run of partials that `cpu` made. Strings of a TL_GLOBAL_TOKENS global go through
 * tl_expand(). Returns false at a malformed partial, having merged those before it.
 */
bool tl_merge_partials(struct tl_merge *m, const u64 *words, u64 count, u32 cpu);

/*
 * Merges what it can of arrays that hold no tokens, moves the other partials to the front, and
 * returns their words. Many threads may do this at once, while nothing else uses the stores. What
 * it merges is not counted in `m`.
 */
u64 tl_merge_shared(const struct tl_merge *m, u64 *words, u64 count, u32 cpu);

#endif
