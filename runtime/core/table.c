/* The slow paths of abi/table.h, and the life of a store. */
#include "core/error.h"
#include "core/put.h"
#include "core/scan.h"
#include "core/setup.h"
#include "core/value.h"

/* A shard's one inline bucket serves this many rows, so a small array allocates no buckets. */
#define FIRST_CAPACITY 2
#define FIRST_BUCKETS 8
/* The rows that a wrapping array drops for one new one, which may be of another size. */
#define MOST_EVICTIONS 16

static u64 links_bytes(const struct tl_global *g)
{
	return tl_keeps_order(g) ? sizeof(struct tl_links) : 0;
}

static u64 row_bytes(const struct tl_global *g, u64 key_words)
{
	return links_bytes(g) + sizeof(struct tl_row) +
	       (tl_value_words(g) + key_words) * sizeof(u64);
}

static void row_free(struct tl_context *c, const struct tl_global *g, struct tl_row *row)
{
	tl_free(c, (char *)row - links_bytes(g), row_bytes(g, row->key_words));
}

static void spare_free(struct tl_context *c, const struct tl_global *g, struct tl_shard *shard)
{
	if (shard->spare)
		row_free(c, g, shard->spare);
	shard->spare = NULL;
}

static u64 buckets_bytes(u64 count)
{
	return count * sizeof(struct tl_row *);
}

static void buckets_free(struct tl_context *c, struct tl_shard *shard)
{
	if (shard->mask)
		tl_free(c, shard->buckets, buckets_bytes(shard->mask + 1ULL));
}

/* Leaves the lock alone, since the caller may hold it. */
static void shard_reset(struct tl_shard *shard)
{
	shard->count = 0;
	shard->mask = 0;
	shard->capacity = FIRST_CAPACITY;
	shard->first_bucket = NULL;
	shard->buckets = &shard->first_bucket;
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
	u64 bytes = buckets_bytes(count);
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

/* Undoes all that a row out of its bucket still counts for, short of freeing it. */
static void row_retire(struct tl_context *c, struct tl_store *s, struct tl_row *row)
{
	const struct tl_global *g = s->global;

	if (tl_value_owns_memory(g))
		tl_value_clear(c, g, row->words);
	if (tl_keeps_order(g))
		order_remove(s->table, row);
	if (g->size)
		count_add(s, -1);
}

void tl_row_destroy(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
		    struct tl_row *row)
{
	row_retire(c, s, row);
	if (shard->spare)
		row_free(c, s->global, row);
	else
		shard->spare = row;
}

/* A stripe may touch no other, so it gives up a row of its own: the last of some chain. */
static struct tl_row *shard_victim(const struct tl_shard *shard)
{
	u32 bucket = tl_table_mix((unsigned long)shard->buckets[0] + shard->count);
	struct tl_row *row;

	if (!shard->count)
		return NULL;
	while (!(row = shard->buckets[bucket & shard->mask]))
		bucket++;
	while (row->next)
		row = row->next;
	return row;
}

/* Drops a row of a wrapping array for the sake of a new one in `shard`, if there is one to drop. */
static bool table_evict(struct tl_context *c, struct tl_store *s, struct tl_shard *shard)
{
	const struct tl_global *g = s->global;
	struct tl_row *row = tl_keeps_order(g) ? s->table->oldest : shard_victim(shard);
	struct tl_row **link;
	const u64 *key;

	if (!row)
		return false;
	key = tl_row_key(g, row);
	shard = tl_shard_of(g, s, key, tl_table_hash(key, row->key_words));
	for (link = &shard->buckets[row->hash & shard->mask]; *link != row;)
		link = &(*link)->next;
	*link = row->next;
	shard->count--;
	row_retire(c, s, row);
	row_free(c, g, row);
	return true;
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

/* Counts one more row against the declared size. */
static bool size_admit(struct tl_context *c, struct tl_store *s, struct tl_shard *shard)
{
	const struct tl_global *g = s->global;

	if (count_add(s, 1) <= g->size)
		return true;
	if (g->flags & TL_GLOBAL_WRAPS) {
		table_evict(c, s, shard);
		return true;
	}
	count_add(s, -1);
	raise_overfull(c, g);
	return false;
}

static struct tl_row *row_allocate(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
				   u32 key_words)
{
	const struct tl_global *g = s->global;
	u32 evictions = g->flags & TL_GLOBAL_WRAPS ? MOST_EVICTIONS : 0;
	struct tl_row *row = shard->spare;
	char *block;

	if (row && row->key_words == key_words) {
		shard->spare = NULL;
		return row;
	}
	spare_free(c, g, shard);
	while (!(block = tl_alloc(c, row_bytes(g, key_words))))
		if (!evictions-- || !table_evict(c, s, shard))
			return NULL;
	row = (struct tl_row *)(block + links_bytes(g));
	row->key_words = key_words;
	return row;
}

struct tl_row *tl_row_create(struct tl_context *c, struct tl_store *s, struct tl_shard *shard,
			     u32 key_words)
{
	const struct tl_global *g = s->global;
	struct tl_row *row;

	if (g->size && !size_admit(c, s, shard))
		return NULL;
	row = row_allocate(c, s, shard, key_words);
	if (!row) {
		if (g->size)
			count_add(s, -1);
		tl_raise_memory(c);
		return NULL;
	}
	if (shard->count >= shard->capacity)
		shard_grow(c, shard);
	if (tl_keeps_order(g))
		order_append(c, s->table, row);
	return row;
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

static void table_clear(struct tl_context *c, struct tl_store *s)
{
	struct tl_scan scan = tl_scan_begin(s);
	struct tl_row *row;

	while ((row = tl_scan_next(&scan))) {
		row_retire(c, s, row);
		row_free(c, s->global, row);
	}
	for (struct tl_shard *shard = s->table->shards; shard < s->table->shards + TL_SHARDS;
	     shard++) {
		spare_free(c, s->global, shard);
		if (shard->count || shard->mask) {
			buckets_free(c, shard);
			shard_reset(shard);
		}
	}
}

void tl_clear(struct tl_context *c, struct tl_store *s)
{
	if (s->table)
		table_clear(c, s);
	else
		tl_value_clear(c, s->global, s->value);
}

u64 tl_table_bytes(const struct tl_global *g)
{
	return g->key_count ? sizeof(struct tl_table) : 0;
}

bool tl_store_init(struct tl_context *c, struct tl_store *s, const struct tl_global *g, void *table)
{
	*s = (struct tl_store){ .global = g };
	if (g->key_count) {
		s->table = memset(table, 0, sizeof(*s->table));
		for (u32 i = 0; i < TL_SHARDS; i++)
			shard_reset(&s->table->shards[i]);
	} else if (g->type == TL_LONG) {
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
