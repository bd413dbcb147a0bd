/*
 * Keeping an array as it was at a cut, while handlers go on changing it. A freeze only gives each
 * shard a new number. A row whose mark is below that is *owed* to staprun, and whoever changes or
 * deletes it first leaves it on the shard's list of kept rows. A step that deletes the whole array
 * leaves the buckets there too. So nothing here takes a time that grows with the rows, and the
 * memory that is kept is at most what the array had.
 *
 * The caller holds the locks of the shards that are touched.
 */
#ifndef TL_CORE_FREEZE_H
#define TL_CORE_FREEZE_H

#include "core/row.h"

void tl_table_freeze(struct tl_store *s);
/* Empties the array. Its rows are kept until they are exported or thawed. */
void tl_table_detach(struct tl_store *s);
/* Moves the rows of `from` into `s`, which is empty. */
void tl_table_adopt(struct tl_store *s, struct tl_store *from);
/* Ends a shard's freeze, and frees up to `most` kept rows. */
void tl_shard_thaw(struct tl_context *c, struct tl_store *s, struct tl_shard *shard, u64 most);

/* While it is not frozen, handlers leave these fields alone, so this needs no lock. */
TL_INLINE bool tl_shard_is_thawed(const struct tl_shard *shard)
{
	return !shard->frozen && !shard->kept && !shard->remains;
}

TL_INLINE void tl_kept_add(struct tl_shard *shard, struct tl_row *row)
{
	row->next = shard->kept;
	shard->kept = row;
}

/* One of the kept rows, or NULL. */
struct tl_row *tl_kept_first(struct tl_context *c, struct tl_shard *shard);
/* Frees that one. */
void tl_kept_drop(struct tl_context *c, struct tl_store *s, struct tl_shard *shard);

#endif
