#include "core/freeze.h"

#include "core/bytes.h"

/* Detached buckets need no memory of their own: this takes the place of the first few. */
struct tl_remains {
	struct tl_remains *older;
	u32 mask;
	u32 next; /* the first bucket whose chain has not been taken out */
};

#define REMAINS_BUCKETS (sizeof(struct tl_remains) / sizeof(struct tl_row *))

void tl_table_freeze(struct tl_store *s)
{
	s->table->freezes++;
	s->table->is_frozen = true;
	for (u32 i = 0; i < TL_SHARDS; i++)
		if (s->table->shards[i].count || tl_keeps_order(s->global))
			s->table->shards[i].frozen = s->table->freezes;
}

bool tl_row_preserve(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
		     struct tl_row *row)
{
	const struct tl_global *g = s->global;
	const u64 prefix = tl_row_prefix_bytes(g);
	struct tl_row *copy = tl_row_allocate(c, g, row->key_words);

	if (!copy)
		return false;
	memcpy((char *)copy - prefix, (char *)row - prefix, tl_row_bytes(g, row->key_words));
	memset(copy->words, 0, tl_value_words(g) * sizeof(u64));
	tl_value_combine(c, g, copy->words, row->words);
	if (c->error) {
		tl_row_free(c, g, copy);
		return false;
	}
	tl_kept_add(shard, copy);
	*tl_row_mark(g, row) = shard->frozen;
	return true;
}

static void shard_detach(struct tl_shard *shard)
{
	struct tl_remains remains = { shard->remains, shard->mask, REMAINS_BUCKETS };

	for (u32 i = 0; i < REMAINS_BUCKETS && i <= shard->mask; i++) {
		for (struct tl_row *row = shard->buckets[i], *next; row; row = next) {
			next = row->next;
			tl_kept_add(shard, row);
		}
	}
	if (shard->mask)
		shard->remains = memcpy((void *)shard->buckets, &remains, sizeof(remains));
	tl_shard_reset(shard);
}

static void table_forget(struct tl_table *table)
{
	table->count = 0;
	table->oldest = table->newest = table->bookmark = NULL;
}

void tl_table_detach(struct tl_store *s)
{
	for (u32 i = 0; i < TL_SHARDS; i++)
		if (s->table->shards[i].count || s->table->shards[i].mask)
			shard_detach(&s->table->shards[i]);
	table_forget(s->table);
}

void tl_table_adopt(struct tl_store *s, struct tl_store *from)
{
	for (u32 i = 0; i < TL_SHARDS; i++) {
		struct tl_shard *shard = &s->table->shards[i], *other = &from->table->shards[i];

		shard->count = other->count;
		shard->mask = other->mask;
		shard->capacity = other->capacity;
		shard->first_bucket = other->first_bucket;
		if (other->mask)
			shard->buckets = other->buckets;
		tl_shard_reset(other);
	}
	s->table->count = from->table->count;
	s->table->oldest = from->table->oldest;
	s->table->newest = from->table->newest;
	s->table->serial = from->table->serial;
	table_forget(from->table);
}

struct tl_row *tl_kept_first(struct tl_context *c, struct tl_shard *shard)
{
	while (!shard->kept && shard->remains) {
		struct tl_remains *remains = shard->remains;

		if (remains->next <= remains->mask) {
			shard->kept = ((struct tl_row **)remains)[remains->next++];
		} else {
			shard->remains = remains->older;
			tl_free(c, remains, tl_buckets_bytes(remains->mask + 1ULL));
		}
	}
	return shard->kept;
}

void tl_kept_drop(struct tl_context *c, struct tl_store *s, struct tl_shard *shard)
{
	struct tl_row *row = shard->kept;

	shard->kept = row->next;
	if (tl_value_owns_memory(s->global))
		tl_value_clear(c, s->global, row->words);
	tl_row_free(c, s->global, row);
}

void tl_shard_thaw(struct tl_context *c, struct tl_store *s, struct tl_shard *shard, u64 most)
{
	shard->frozen = 0;
	while (tl_kept_first(c, shard) && most--)
		tl_kept_drop(c, s, shard);
}
