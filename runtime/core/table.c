/* The slow paths of abi/table.h, and the life of a store. */
#include "core/error.h"
#include "core/freeze.h"
#include "core/put.h"
#include "core/row.h"
#include "core/scan.h"
#include "core/setup.h"
#include "core/value.h"

#define FIRST_BUCKETS 8

static void spare_free(struct tl_context *c, const struct tl_global *g, struct tl_shard *shard)
{
	if (shard->spare)
		tl_row_free(c, g, shard->spare);
	shard->spare = NULL;
}

static void buckets_free(struct tl_context *c, struct tl_shard *shard)
{
	if (shard->mask)
		tl_free(c, shard->buckets, tl_buckets_bytes(shard->mask + 1ULL));
}

static void shard_rehash(const struct tl_shard *shard, struct tl_row **buckets, u32 mask)
{
	struct tl_scan scan = tl_scan_shards(shard, 1);
	struct tl_row *row;

	while ((row = tl_scan_next(&scan))) {
		row->next = buckets[row->hash & mask];
		buckets[row->hash & mask] = row;
	}
}

/* Without more buckets the chains just lengthen, and we ask again a little later. */
static void shard_grow(struct tl_context *c, struct tl_shard *shard)
{
	u64 count = shard->mask ? 2 * (shard->mask + 1ULL) : FIRST_BUCKETS;
	u64 bytes = tl_buckets_bytes(count);
	struct tl_row **buckets = bytes <= TL_LARGEST_BLOCK ? tl_alloc(c, bytes) : NULL;

	if (!buckets) {
		shard->capacity = shard->count + shard->count / 8 + 1;
		return;
	}
	memset((void *)buckets, 0, bytes);
	shard_rehash(shard, buckets, count - 1);
	buckets_free(c, shard);
	shard->buckets = buckets;
	shard->mask = count - 1;
	shard->capacity = count;
}

/* Threads that are in company only append. */
static void order_append(const struct tl_context *c, struct tl_table *table, struct tl_row *row)
{
	struct tl_row *older;

	tl_row_links(row)->newer = NULL;
	if (c->in_company) {
		older = __atomic_exchange_n(&table->newest, row, __ATOMIC_ACQ_REL);
	} else {
		older = table->newest;
		table->newest = row;
	}
	tl_row_links(row)->older = older;
	*(older ? &tl_row_links(older)->newer : &table->oldest) = row;
}

static void order_remove(struct tl_table *table, struct tl_row *row)
{
	struct tl_links links = *tl_row_links(row);

	*(links.older ? &tl_row_links(links.older)->newer : &table->oldest) = links.newer;
	*(links.newer ? &tl_row_links(links.newer)->older : &table->newest) = links.older;
	if (table->bookmark == row)
		table->bookmark = links.newer;
}

/* Returns the new count. Stripes have no lock in common, so theirs is atomic. */
static u64 count_add(struct tl_store *s, s64 change)
{
	if (tl_is_striped(s->global))
		return __atomic_add_fetch(&s->table->count, change, __ATOMIC_RELAXED);
	return s->table->count += change;
}

/* A row that is out of its bucket leaves the array. Returns false if a freeze has kept it. */
static bool row_retire(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
		       struct tl_row *row)
{
	const struct tl_global *g = s->global;

	if (tl_keeps_order(g))
		order_remove(s->table, row);
	if (g->size)
		count_add(s, -1);
	if (tl_row_is_owed(g, shard, row)) {
		tl_kept_add(shard, row);
		return false;
	}
	if (tl_value_owns_memory(g))
		tl_value_clear(c, g, row->words);
	return true;
}

/* The row has only itself: no prefix, and no count or list that it is in. */
TL_INLINE bool row_is_bare(const struct tl_global *g)
{
	return tl_is_plain(g) && !tl_freezes(g);
}

TL_INLINE void row_dispose(struct tl_context *c, const struct tl_global *g, struct tl_shard *shard,
			   struct tl_row *row)
{
	if (shard->spare)
		tl_row_free(c, g, row);
	else
		shard->spare = row;
}

static __attribute__((__noinline__)) void row_destroy_fully(struct tl_context *c,
							    struct tl_store *s,
							    struct tl_shard *shard,
							    struct tl_row *row)
{
	if (row_retire(c, s, shard, row))
		row_dispose(c, s->global, shard, row);
}

void tl_row_destroy(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
		    struct tl_row *row)
{
	if (row_is_bare(s->global) && !tl_value_owns_memory(s->global))
		row_dispose(c, s->global, shard, row);
	else
		row_destroy_fully(c, s, shard, row);
}

/* Drops the oldest row of a wrapping array, which is never striped. */
static void table_evict(struct tl_context *c, struct tl_store *s)
{
	struct tl_row *row = s->table->oldest;

	tl_table_remove(c, s->global, s, tl_row_key(s->global, row), row->key_words);
}

static TL_COLD void raise_overfull(struct tl_context *c, const struct tl_global *g)
{
	struct tl_text t = tl_message_begin(c);

	tl_put_c_string(&t, "array '");
	tl_put_c_string(&t, g->name);
	tl_put_c_string(&t, "' is full at its declared size of ");
	tl_put_decimal(&t, g->size);
	tl_put_c_string(&t, "; raise the size, or leave it out");
	tl_message_raise(c, TL_ERROR_SCRIPT, &t);
}

/* Counts one more row against the declared size. A wrapping array may go one over it. */
static bool size_admit(struct tl_context *c, struct tl_store *s)
{
	const struct tl_global *g = s->global;

	if (count_add(s, 1) <= g->size || g->flags & TL_GLOBAL_WRAPS)
		return true;
	count_add(s, -1);
	raise_overfull(c, g);
	return false;
}

static struct tl_row *row_get(struct tl_context *c, const struct tl_global *g,
			      struct tl_shard *shard, u32 key_words)
{
	struct tl_row *row = shard->spare;

	if (row && row->key_words == key_words) {
		shard->spare = NULL;
		return row;
	}
	spare_free(c, g, shard);
	return tl_row_allocate(c, g, key_words);
}

static __attribute__((__noinline__)) struct tl_row *
row_create_fully(struct tl_context *c, struct tl_store *s, struct tl_shard *shard, u32 key_words)
{
	const struct tl_global *g = s->global;
	struct tl_row *row;

	if (g->size && !size_admit(c, s))
		return NULL;
	row = row_get(c, g, shard, key_words);
	if (!row) {
		if (g->size)
			count_add(s, -1);
		return NULL;
	}
	if (g->flags & TL_GLOBAL_WRAPS && s->table->count > g->size)
		table_evict(c, s);
	if (shard->count >= shard->capacity)
		shard_grow(c, shard);
	if (tl_keeps_order(g))
		order_append(c, s->table, row);
	if (tl_freezes(g) && tl_keeps_order(g))
		*tl_row_serial(g, row) = s->table->serial++;
	return row;
}

struct tl_row *tl_row_create(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
			     u32 key_words)
{
	if (row_is_bare(s->global) && !shard->spare && shard->count < shard->capacity)
		return tl_row_allocate(c, s->global, key_words);
	return row_create_fully(c, s, shard, key_words);
}

#ifndef TL_INLINE_TABLES
u64 *tl_find(const struct tl_global *g, struct tl_store *s, const u64 *key, u32 words)
{
	return tl_table_find(g, s, key, words);
}

u64 *tl_insert(struct tl_context *c, const struct tl_global *g, struct tl_store *s, const u64 *key,
	       u32 words)
{
	return tl_table_insert(c, g, s, key, words);
}

void tl_remove(struct tl_context *c, const struct tl_global *g, struct tl_store *s, const u64 *key,
	       u32 words)
{
	tl_table_remove(c, g, s, key, words);
}
#endif

u64 *tl_row_value(struct tl_row *row)
{
	return row->words;
}

const u64 *tl_row_key(const struct tl_global *g, const struct tl_row *row)
{
	return row->words + tl_value_words(g);
}

static void shard_clear(struct tl_context *c, struct tl_store *s, struct tl_shard *shard)
{
	struct tl_scan scan = tl_scan_shards(shard, 1);

	for (struct tl_row *row; (row = tl_scan_next(&scan));)
		if (row_retire(c, s, shard, row))
			tl_row_free(c, s->global, row);
	buckets_free(c, shard);
	tl_shard_reset(shard);
}

static void table_clear(struct tl_context *c, struct tl_store *s)
{
	for (struct tl_shard *shard = s->table->shards; shard < s->table->shards + TL_SHARDS;
	     shard++) {
		spare_free(c, s->global, shard);
		if (shard->count || shard->mask)
			shard_clear(c, s, shard);
	}
}

void tl_clear(struct tl_context *c, struct tl_store *s)
{
	if (!s->table)
		tl_value_clear(c, s->global, s->value);
	else if (c->stay)
		tl_table_detach(s);
	else
		table_clear(c, s);
}

u64 tl_table_bytes(const struct tl_global *g)
{
	return g->key_count ? sizeof(struct tl_table) : 0;
}

void tl_store_init_empty(struct tl_store *s, const struct tl_global *g, void *table)
{
	*s = (struct tl_store){ .global = g };
	if (!g->key_count)
		return;
	s->table = memset(table, 0, sizeof(*s->table));
	for (u32 i = 0; i < TL_SHARDS; i++)
		tl_shard_reset(&s->table->shards[i]);
}

bool tl_store_init(struct tl_context *c, struct tl_store *s, const struct tl_global *g, void *table)
{
	tl_store_init_empty(s, g, table);
	if (g->type == TL_LONG) {
		s->value[0] = g->initial_number;
	} else if (g->type == TL_STRING && g->initial_string && *g->initial_string) {
		tl_value_set_string(c, s->value, tl_c_string(g->initial_string));
		return s->value[0] != 0;
	}
	return true;
}

void tl_store_deinit(struct tl_context *c, struct tl_store *s)
{
	if (s->global)
		tl_clear(c, s);
}

u64 tl_store_count(const struct tl_store *s)
{
	u64 count = 0;

	for (u32 i = 0; i < TL_SHARDS; i++)
		count += s->table->shards[i].count;
	return count;
}
