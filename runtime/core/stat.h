/* Inside a statistic: its tally, and the buckets in use of all of its histograms. */
#ifndef TL_CORE_STAT_H
#define TL_CORE_STAT_H

#include "abi/store.h"

/* A bucket's id has the number of its histogram above its own. */
#define TL_BUCKET_BITS 56

struct tl_bucket {
	u64 id;
	u64 count;
};

/* By rising id. */
struct tl_bucket_list {
	const struct tl_bucket *items;
	u64 count;
};

TL_INLINE u64 tl_bucket_id(u64 histogram, u64 bucket)
{
	return histogram << TL_BUCKET_BITS | bucket;
}

TL_INLINE u64 tl_bucket_number(u64 id)
{
	return id & ((1ULL << TL_BUCKET_BITS) - 1);
}

/* These take NULL for an empty statistic. */
struct tl_bucket_list tl_buckets_all(const struct tl_global *g, const u64 *value);
struct tl_bucket_list tl_buckets_of(const struct tl_global *g, const u64 *value, u32 histogram);
u64 tl_buckets_count(struct tl_bucket_list list, u64 id);

/* Makes room for more buckets, so that an update can be made whole or not at all. May fail. */
bool tl_buckets_reserve(struct tl_context *c, const struct tl_global *g, u64 *value, u64 more);
/* There has to be room for the bucket. */
void tl_buckets_add(const struct tl_global *g, u64 *value, u64 id, u64 count);
void tl_buckets_release(struct tl_context *c, const struct tl_global *g, u64 *value);

void tl_tally_merge(u8 fields, u64 *tally, const u64 *other);
/* Adds another statistic, wholly or not at all. May fail. */
void tl_stat_combine(struct tl_context *c, const struct tl_global *g, u64 *value, const u64 *tally,
		     struct tl_bucket_list buckets);

#endif
