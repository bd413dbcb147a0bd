/*
 * A frozen array is exported as it was, whatever is done to it meanwhile. Each change is also made
 * to a twin that never freezes, and a copy of that is what the export has to equal.
 */
#include "core/bytes.h"
#include "core/freeze.h"
#include "core/rows.h"
#include "core/setup.h"
#include "testsuite/lib/core_support.h"

#include <stdlib.h>

#define KEYS 3000
#define ROOM 400000

static const struct tl_histogram histogram = { .kind = TL_HISTOGRAM_LOG };

static void value_change(struct tl_context *c, const struct tl_global *g, u64 *value, s64 number)
{
	if (g->type == TL_STAT)
		tl_stat_add(c, g, value, number);
	else if (g->type == TL_STRING)
		tl_value_set_string(c, value,
				    (struct tl_str){ "0123456789abcdefghij", number & 15 });
	else
		*value += number;
}

static void stores_change(struct tl_context *c, struct tl_store *const *pair, u64 count)
{
	while (count--) {
		const u64 key = random_below(KEYS), what = random_below(4000);
		const s64 number = random_number();

		for (int i = 0; i < 2; i++) {
			const struct tl_global *g = pair[i]->global;

			if (!what)
				tl_clear(c, pair[i]);
			else if (what < 1000)
				tl_remove(c, g, pair[i], &key, 1);
			else
				value_change(c, g, tl_insert(c, g, pair[i], &key, 1), number);
		}
	}
}

static int serial_compare(const void *a, const void *b)
{
	return **(const u64 *const *)a < **(const u64 *const *)b ? -1 : 1;
}

static void entries_import(struct tl_context *c, struct tl_store *to, const u64 *words, u64 count,
			   bool has_serials)
{
	static const u64 *starts[KEYS];
	u64 rows = 0;

	for (const u64 *at = words; at < words + count;
	     at += has_serials + ((const struct tl_entry *)(at + has_serials))->words) {
		CHECK(rows < KEYS);
		starts[rows++] = at;
	}
	if (has_serials)
		qsort((void *)starts, rows, sizeof(*starts), serial_compare);
	for (u64 i = 0; i < rows; i++)
		tl_entry_put(c, to, (const struct tl_entry *)(starts[i] + has_serials), 0);
	CHECK(tl_store_count(to) == rows);
}

/* If there is a `pair`, it changes between the pieces. */
static void store_export(struct tl_context *c, struct tl_store *from, struct tl_store *to,
			 struct tl_store *const *pair)
{
	static u64 words[ROOM];
	struct tl_cursor cursor = { 0 };
	u64 count = 0;

	while (!cursor.done) {
		count += tl_rows_export(c, from, &cursor, words + count,
					cursor.needed + random_below(200));
		if (pair)
			stores_change(c, pair, random_below(8));
	}
	tl_clear(c, to);
	entries_import(c, to, words, count, tl_has_serials(from->global));
}

static void store_thaw(struct tl_context *c, struct tl_store *s)
{
	for (struct tl_shard *shard = s->table->shards; shard < s->table->shards + TL_SHARDS;
	     shard++)
		do
			tl_shard_thaw(c, s, shard, 3);
		while (shard->kept);
}

static void test_freezes(struct tl_global plain)
{
	struct tl_context *c = context_fresh();
	struct tl_global freezing = plain;
	struct tl_store *pair[2], *wanted = store_create(c, &plain), *got = store_create(c, &plain);

	freezing.flags |= TL_GLOBAL_FREEZES;
	pair[0] = store_create(c, &freezing);
	pair[1] = store_create(c, &plain);
	for (int report = 0; report < 30; report++) {
		stores_change(c, pair, random_below(3 * KEYS));
		store_export(c, pair[1], wanted, NULL);
		tl_table_freeze(pair[0]);
		for (u64 deletes = random_below(3); deletes--;) {
			stores_change(c, pair, random_below(50));
			tl_table_detach(pair[0]);
			tl_clear(c, pair[1]);
		}
		stores_change(c, pair, random_below(500));
		if (random_below(4)) {
			store_export(c, pair[0], got, pair);
			CHECK(stores_equal(c, got, wanted));
		} else {
			store_thaw(c, pair[0]);
		}
		CHECK(stores_equal(c, pair[0], pair[1]));
	}
	for (int i = 0; i < 2; i++)
		store_destroy(c, pair[i]);
	store_destroy(c, wanted);
	store_destroy(c, got);
	CHECK(!allocated && !c->error);
}

/* With no memory to keep a row in, it stays as it is. To delete one takes none. */
static void test_no_memory(void)
{
	const struct tl_global g = { .place = TL_SHARED,
				     .key_count = 1,
				     .flags = TL_GLOBAL_FREEZES };
	const struct tl_global plain = { .place = TL_SHARED, .key_count = 1 };
	struct tl_context *c = context_fresh();
	struct tl_store *s = store_create(c, &g), *got = store_create(c, &plain);
	const u64 key = 7;

	*tl_insert(c, &g, s, &key, 1) = 5;
	tl_table_freeze(s);
	budget = allocated;
	CHECK(!tl_insert(c, &g, s, &key, 1) && c->error == TL_ERROR_MEMORY);
	c->error = TL_OK;
	tl_remove(c, &g, s, &key, 1);
	CHECK(!c->error && !tl_store_count(s));
	budget = ~0ULL;
	store_export(c, s, got, NULL);
	CHECK(*tl_find(&plain, got, &key, 1) == 5);
	store_destroy(c, s);
	store_destroy(c, got);
	CHECK(!allocated);
}

int main(void)
{
	for (int type = TL_LONG; type <= TL_STAT; type++) {
		struct tl_global g = { .name = "a",
				       .type = type,
				       .place = TL_SHARED,
				       .key_count = 1,
				       .fields = type == TL_STAT ? TL_TALLY_SUM : 0,
				       .histogram_count = type == TL_STAT,
				       .histograms = &histogram };

		test_freezes(g);
		g.flags = TL_GLOBAL_BY_KEY;
		test_freezes(g);
		g.place = TL_STRIPED;
		test_freezes(g);
		g.place = TL_SHARED;
		g.flags = TL_GLOBAL_WRAPS;
		g.size = KEYS / 4;
		test_freezes(g);
	}
	test_no_memory();
	return 0;
}
