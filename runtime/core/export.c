/* Turning a store into entries. */
#include "abi/strings.h"
#include "core/bytes.h"
#include "core/entry.h"
#include "core/freeze.h"
#include "core/scan.h"
#include "core/setup.h"
#include "core/stat.h"

u64 tl_entry_words(const struct tl_global *g, u32 key_words, const u64 *value)
{
	u64 words = 1 + (u64)key_words;

	if (g->type == TL_STAT)
		return words + TL_TALLY_WORDS(g->fields) + 2 * tl_buckets_all(g, value).count;
	return words + (g->type == TL_STRING ? tl_string_words(tl_value_string(value)) : 1);
}

static u64 *words_put(u64 *out, const void *words, u64 count)
{
	tl_bytes_move(out, words, count * sizeof(u64));
	return out + count;
}

u64 *tl_entry_write(u64 *out, const struct tl_global *g, const u64 *key, u32 key_words,
		    const u64 *value)
{
	struct tl_entry header = { .words = tl_entry_words(g, key_words, value),
				   .key_words = key_words };
	struct tl_bucket_list buckets = tl_buckets_all(g, value);

	out = words_put(words_put(out, &header, 1), key, key_words);
	if (g->type == TL_STRING)
		return tl_pack_string(out, tl_value_string(value));
	if (g->type == TL_LONG)
		return words_put(out, value, 1);
	out = words_put(out, value, TL_TALLY_WORDS(g->fields));
	return words_put(out, buckets.items, 2 * buckets.count);
}

/* What passing a row over counts as, against the room. */
#define PASSING_WORDS 2

struct export
{
	struct tl_context *context;
	struct tl_store *store;
	struct tl_cursor *cursor;
	u64 *next, *end;
	u64 passes; /* left */
};

static bool export_has_room(struct export *e, u64 words)
{
	e->cursor->needed = words > (u64)(e->end - e->next) ? words : 0;
	return !e->cursor->needed && e->passes;
}

static bool export_has_serials(const struct export *e)
{
	return tl_freezes(e->store->global) && tl_has_serials(e->store->global);
}

/* Of the rows that the array has now. */
static bool row_is_wanted(const struct export *e, const struct tl_shard *shard, struct tl_row *row)
{
	return !e->cursor->frozen || tl_row_is_owed(e->store->global, shard, row);
}

static u64 row_words(const struct export *e, const struct tl_row *row)
{
	return export_has_serials(e) + tl_entry_words(e->store->global, row->key_words, row->words);
}

static void row_export(struct export *e, const struct tl_shard *shard, struct tl_row *row,
		       bool wanted)
{
	const struct tl_global *g = e->store->global;

	if (!wanted) {
		e->passes -= e->passes > 0;
		return;
	}
	if (export_has_serials(e))
		*e->next++ = *tl_row_serial(g, row);
	e->next = tl_entry_write(e->next, g, tl_row_key(g, row), row->key_words, row->words);
	if (shard->frozen)
		*tl_row_mark(g, row) = shard->frozen;
}

static void scalar_export(struct export *e)
{
	const struct tl_store *s = e->store;

	e->cursor->done = export_has_room(e, tl_entry_words(s->global, 0, s->value));
	if (e->cursor->done)
		e->next = tl_entry_write(e->next, s->global, NULL, 0, s->value);
}

/*
 * It takes no more rows than there were at the start, so new ones cannot keep it going. Until it
 * is finished no shard is thawed, so any will do.
 */
static bool ordered_export(struct export *e)
{
	struct tl_table *table = e->store->table;
	struct tl_cursor *cursor = e->cursor;

	if (!cursor->started) {
		table->bookmark = table->oldest;
		cursor->rows_left = tl_store_count(e->store);
	}
	for (struct tl_row *row; (row = table->bookmark) && cursor->rows_left;
	     cursor->rows_left--) {
		if (!export_has_room(e, row_words(e, row)))
			return false;
		row_export(e, table->shards, row, row_is_wanted(e, table->shards, row));
		table->bookmark = tl_row_links(row)->newer;
	}
	return true;
}

/*
 * Counts with the bits reversed, and gives 0 after the last. When a shard doubles, both halves of
 * each bucket then stay on the same side of the cursor.
 */
static u32 bucket_after(u32 bucket, u32 mask)
{
	u32 bit = mask - mask / 2;

	for (; bucket & bit; bit /= 2)
		bucket ^= bit;
	return bucket | bit;
}

/* A chain goes whole or not at all. Returns whether the shard is finished. */
static bool chains_export(struct export *e, const struct tl_shard *shard)
{
	u32 *bucket = &e->cursor->bucket;

	do {
		struct tl_row *chain = shard->buckets[*bucket & shard->mask];
		u64 words = 0;

		for (const struct tl_row *row = chain; row; row = row->next)
			words += row_words(e, row);
		if (!export_has_room(e, words))
			return false;
		for (struct tl_row *row = chain; row; row = row->next)
			row_export(e, shard, row, row_is_wanted(e, shard, row));
		*bucket = bucket_after(*bucket & shard->mask, shard->mask);
		e->passes -= e->passes > 0;
	} while (*bucket);
	return true;
}

/* Once the array's own rows have been dealt with, no more are kept. */
static bool kept_export(struct export *e, struct tl_shard *shard)
{
	for (struct tl_row *row; (row = tl_kept_first(e->context, shard));) {
		if (!export_has_room(e, row_words(e, row)))
			return false;
		row_export(e, shard, row, tl_row_is_owed(e->store->global, shard, row));
		tl_kept_drop(e->context, e->store, shard);
	}
	shard->frozen = 0;
	return true;
}

static void array_export(struct export *e)
{
	const struct tl_global *g = e->store->global;
	struct tl_table *table = e->store->table;
	struct tl_cursor *cursor = e->cursor;

	cursor->frozen |= table->is_frozen;
	table->is_frozen = false;
	do {
		struct tl_shard *shard = &table->shards[cursor->shard];

		if (!cursor->scanned)
			cursor->scanned =
				tl_keeps_order(g) ? ordered_export(e) : chains_export(e, shard);
		if (!cursor->scanned || !kept_export(e, shard))
			return;
		cursor->scanned = tl_keeps_order(g);
		do
			cursor->done = ++cursor->shard == TL_SHARDS;
		while (!cursor->done && cursor->frozen && tl_shard_is_thawed(++shard));
	} while (!cursor->done && !tl_is_striped(g));
}

u64 tl_rows_export(struct tl_context *c, struct tl_store *s, struct tl_cursor *cursor, u64 *out,
		   u64 room)
{
	struct export e = { c, s, cursor, out, out + room, 1 + room / PASSING_WORDS };

	if (cursor->done)
		return 0;
	if (s->table)
		array_export(&e);
	else
		scalar_export(&e);
	cursor->started = true;
	return e.next - out;
}
