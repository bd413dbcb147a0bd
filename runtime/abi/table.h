/*
 * The hash table behind an array. It is cut into shards that share no cache line and grow one at
 * a time, so a shard can be a stripe with its own lock, and no insertion rehashes the whole array.
 *
 * Only the common paths are here, to be specialised by a constant description. None of them hands
 * the key to a function, which lets the compiler keep it in registers.
 */
#ifndef TL_ABI_TABLE_H
#define TL_ABI_TABLE_H

#include "abi/store.h"

#define TL_SHARD_BITS 8
#define TL_SHARDS (1 << TL_SHARD_BITS)

/*
 * In an array that keeps its order, a struct tl_links comes before this. In one that freezes, its
 * mark comes before that, and its serial number, if it keeps its order, before the mark.
 */
struct tl_row {
	struct tl_row *next; /* in its bucket */
	u32 hash;
	u32 key_words;
	u64 words[]; /* the value, then the key */
};

struct tl_shard {
	u32 lock; /* of a stripe; 0 when free */
	u32 count;
	u32 mask;
	u32 capacity; /* the count at which to try for more buckets */
	struct tl_row **buckets;
	struct tl_row *first_bucket; /* the only one, until there are more */
	struct tl_row *spare;	     /* so that storing and deleting by turns allocates nothing */

	/* These three are for core/freeze.h. */
	u64 frozen;	     /* the number of the freeze that is under way, or 0 */
	struct tl_row *kept; /* rows that have left the array, and are yet to be copied or freed */
	struct tl_remains *remains; /* whole sets of buckets, likewise */
} TL_CACHE_ALIGNED;

struct tl_table {
	struct tl_shard shards[TL_SHARDS];
	u64 count; /* kept only if a size is declared */
	struct tl_row *oldest, *newest;
	struct tl_row *bookmark; /* where an export goes on */
	u64 freezes, serial;
	bool is_frozen; /* until its export starts; a shard that was empty then may not be */
};

/*
 * Makes room for one more row in the shard, and returns it, not yet filled in or in a bucket.
 * NULL means an error.
 */
struct tl_row *tl_row_create(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
			     u32 key_words);
/* Disposes of a row that has been taken out of its bucket. */
void tl_row_destroy(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
		    struct tl_row *row);

/* Sets aside the value of a row that is owed and is about to change. May fail. */
bool tl_row_preserve(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
		     struct tl_row *row);

/* staprun's copy has no locks, so it spreads its rows by the whole key. */
TL_INLINE bool tl_is_striped(const struct tl_global *g __attribute__((__unused__)))
{
#ifdef TL_KERNEL
	return g->place == TL_STRIPED;
#else
	return false;
#endif
}

TL_INLINE bool tl_keeps_order(const struct tl_global *g)
{
	return g->place != TL_STRIPED &&
	       (!(g->flags & TL_GLOBAL_BY_KEY) || g->flags & TL_GLOBAL_WRAPS);
}

TL_INLINE bool tl_freezes(const struct tl_global *g __attribute__((__unused__)))
{
#ifdef TL_KERNEL
	return g->flags & TL_GLOBAL_FREEZES;
#else
	return false;
#endif
}

/* The last freeze that the row has been dealt with for. */
TL_INLINE u64 *tl_row_mark(const struct tl_global *g, struct tl_row *row)
{
	return (u64 *)row - (tl_keeps_order(g) ? 3 : 1);
}

/* Whether staprun has yet to get this row as it is. */
TL_INLINE bool tl_row_is_owed(const struct tl_global *g, const struct tl_shard *shard,
			      struct tl_row *row)
{
	return tl_freezes(g) && tl_unlikely(shard->frozen) && *tl_row_mark(g, row) < shard->frozen;
}

/* Whether rows come and go with no bookkeeping outside their shard. */
TL_INLINE bool tl_is_plain(const struct tl_global *g)
{
	return !g->size && !tl_keeps_order(g);
}

TL_INLINE bool tl_value_owns_memory(const struct tl_global *g)
{
	return g->type == TL_STRING || g->histogram_count;
}

/* A stamp is followed by a word with what else orders stores. */
TL_INLINE u32 tl_value_words(const struct tl_global *g)
{
	if (g->type == TL_STAT)
		return TL_TALLY_WORDS(g->fields) + (g->histogram_count != 0);
	return g->fields & TL_TALLY_STAMP ? 3 : 1;
}

/* Both halves of the product, so that every bit of the word reaches both ends of the result. */
TL_INLINE u64 tl_table_mix(u64 word)
{
	unsigned __int128 product = (unsigned __int128)word * 0x9e3779b97f4a7c15ULL;

	return (u64)product ^ (u64)(product >> 64);
}

TL_INLINE u64 tl_table_hash(const u64 *key, u32 words)
{
	u64 hash = 0;

	TL_FOR_EACH_WORD(i, words, hash = tl_table_mix(hash ^ key[i]));
	return hash;
}

TL_INLINE struct tl_shard *tl_shard_at(const struct tl_store *s, u64 hash)
{
	return &s->table->shards[hash >> (64 - TL_SHARD_BITS)];
}

TL_INLINE u32 *tl_stripe_lock(struct tl_store *s, u64 stripe_key)
{
	return &tl_shard_at(s, tl_table_mix(stripe_key))->lock;
}

/* The lock that covers a shard, or a scalar. */
TL_INLINE u32 *tl_shard_lock(struct tl_store *s, u32 shard)
{
	return tl_is_striped(s->global) ? &s->table->shards[shard].lock : &s->lock;
}

TL_INLINE u64 tl_stripe_key(const struct tl_global *g, const u64 *key)
{
	if (!(g->string_columns & ((1u << g->stripe) - 1)))
		return key[g->stripe];
	for (u32 column = 0; column < g->stripe; column++)
		key += g->string_columns >> column & 1 ? 1 + (*key + 7) / 8 : 1;
	return *key;
}

TL_INLINE struct tl_shard *tl_shard_of(const struct tl_global *g, const struct tl_store *s,
				       const u64 *key, u64 hash)
{
	return tl_shard_at(s, tl_is_striped(g) ? tl_table_mix(tl_stripe_key(g, key)) : hash);
}

TL_INLINE bool tl_row_matches(const struct tl_global *g, const struct tl_row *row, u32 hash,
			      const u64 *key, u32 words)
{
	const u64 *own = row->words + tl_value_words(g);

	if (g->string_columns && (row->hash != hash || row->key_words != words))
		return false;
	TL_FOR_EACH_WORD(i, words, if (own[i] != key[i]) return false);
	return true;
}

struct tl_found {
	struct tl_row *row;   /* or NULL */
	struct tl_row **link; /* the pointer to it */
};

TL_INLINE struct tl_found tl_shard_search(const struct tl_global *g, struct tl_shard *shard,
					  u32 hash, const u64 *key, u32 words)
{
	struct tl_found at = { .link = &shard->buckets[hash & shard->mask] };

	for (; (at.row = *at.link); at.link = &at.row->next)
		if (tl_likely(tl_row_matches(g, at.row, hash, key, words)))
			break;
	return at;
}

/* Adds a row for a key that has none. */
TL_INLINE u64 *tl_shard_add(struct tl_context *c, const struct tl_global *g, struct tl_store *s,
			    struct tl_shard *shard, u32 hash, const u64 *key, u32 words)
{
	struct tl_row *row = shard->spare, **bucket;
	u32 value_words = tl_value_words(g);

	/* The shard held the spare row before, so it has the buckets for it. */
	if (tl_likely(tl_is_plain(g) && row && (!g->string_columns || row->key_words == words))) {
		shard->spare = NULL;
	} else {
		row = tl_row_create(c, s, shard, words);
		if (!row)
			return NULL;
	}
	TL_FOR_EACH_WORD(i, value_words, row->words[i] = 0);
	TL_FOR_EACH_WORD(i, words, row->words[value_words + i] = key[i]);
	row->hash = hash;
	if (tl_freezes(g))
		*tl_row_mark(g, row) = shard->frozen;
	bucket = &shard->buckets[hash & shard->mask];
	row->next = *bucket;
	*bucket = row;
	shard->count++;
	return tl_not_null(&row->words[0]);
}

TL_INLINE u64 *tl_table_find(const struct tl_global *g, struct tl_store *s, const u64 *key,
			     u32 words)
{
	u64 hash = tl_table_hash(key, words);
	struct tl_row *row = tl_shard_search(g, tl_shard_of(g, s, key, hash), hash, key, words).row;

	return row ? tl_not_null(&row->words[0]) : NULL;
}

TL_INLINE u64 *tl_table_insert(struct tl_context *c, const struct tl_global *g, struct tl_store *s,
			       const u64 *key, u32 words)
{
	u64 hash = tl_table_hash(key, words);
	struct tl_shard *shard = tl_shard_of(g, s, key, hash);
	struct tl_row *row = tl_shard_search(g, shard, hash, key, words).row;

	if (!row)
		return tl_shard_add(c, g, s, shard, hash, key, words);
	if (tl_row_is_owed(g, shard, row) && !tl_row_preserve(c, s, shard, row))
		return NULL;
	return tl_not_null(&row->words[0]);
}

TL_INLINE void tl_table_remove(struct tl_context *c, const struct tl_global *g, struct tl_store *s,
			       const u64 *key, u32 words)
{
	u64 hash = tl_table_hash(key, words);
	struct tl_shard *shard = tl_shard_of(g, s, key, hash);
	struct tl_found at = tl_shard_search(g, shard, hash, key, words);
	struct tl_row *row = at.row;

	if (!row)
		return;
	*at.link = row->next;
	shard->count--;
	if (tl_likely(tl_is_plain(g) && !tl_value_owns_memory(g) && !shard->spare &&
		      !tl_row_is_owed(g, shard, row)))
		shard->spare = row;
	else
		tl_row_destroy(c, s, shard, row);
}

#ifdef TL_INLINE_TABLES
#define tl_find tl_table_find
#define tl_insert tl_table_insert
#define tl_remove tl_table_remove
#endif

#endif
