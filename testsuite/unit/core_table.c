/*
 * Arrays against a plain list, and their passage between the halves. It is also built with the
 * kernel half's settings, which have stripes and charge for walks.
 */
#include "abi/table.h"
#include "core/bytes.h"
#include "core/rows.h"
#include "core/setup.h"
#include "testsuite/lib/core_support.h"

#include <stdlib.h>

#define MOST_ROWS 4000
#define ROOM 100000

static const char *const names[] = { "", "a", "b", "same start, one", "same start, two", "\xff" };

/* The arrays are indexed by a name and a number. */
struct row {
	u64 name;
	s64 number, value;
	u64 serial;
};

struct model {
	struct row rows[MOST_ROWS];
	u64 count, serial;
	struct tl_store *store;
	struct tl_order order;
};

struct key {
	u64 words[4];
	u32 count;
};

static struct key key_of(const struct row *row)
{
	struct key key;
	u64 *at = tl_pack_string(key.words, tl_c_string(names[row->name]));

	*at++ = row->number;
	key.count = at - key.words;
	return key;
}

static void model_drop(struct model *m, struct row *row)
{
	memmove(row, row + 1, (m->rows + --m->count - row) * sizeof(*row));
}

static void model_step(struct tl_context *c, struct model *m)
{
	const struct tl_global *g = m->store->global;
	struct row new = { random_below(TL_COUNT_OF(names)), (s64)random_below(600) - 300,
			   (s64)random_below(9) - 4, m->serial++ };
	struct row *row = m->rows;
	struct key key = key_of(&new);
	u64 *value = tl_find(g, m->store, key.words, key.count);

	while (row < m->rows + m->count && (row->name != new.name || row->number != new.number))
		row++;
	CHECK(value ? row < m->rows + m->count && (s64)*value == row->value
		    : row == m->rows + m->count);
	if (!random_below(3)) {
		tl_remove(c, g, m->store, key.words, key.count);
		if (value)
			model_drop(m, row);
	} else if (value) {
		CHECK(tl_insert(c, g, m->store, key.words, key.count) == value);
		*value = row->value = new.value;
	} else if (g->size && m->count == g->size && !(g->flags & TL_GLOBAL_WRAPS)) {
		CHECK(!tl_insert(c, g, m->store, key.words, key.count) &&
		      c->error == TL_ERROR_SCRIPT);
		c->error = TL_OK;
	} else {
		value = tl_insert(c, g, m->store, key.words, key.count);
		CHECK(value && !*value);
		*value = new.value;
		if (g->size && m->count == g->size)
			model_drop(m, m->rows);
		m->rows[m->count++] = new;
	}
}

static int column_compare(const struct row *a, const struct row *b, int column)
{
	if (column == 1)
		return strcmp(names[a->name], names[b->name]);
	if (column == 2)
		return (int)(a->number - b->number);
	return column == TL_BY_VALUE ? (int)(a->value - b->value) : 0;
}

static int row_compare(const void *a, const void *b, void *model)
{
	const struct model *m = model;
	int order = column_compare(a, b, m->order.column);

	if (order)
		return m->order.descending ? -order : order;
	if (!(m->store->global->flags & TL_GLOBAL_BY_KEY))
		return ((const struct row *)a)->serial < ((const struct row *)b)->serial ? -1 : 1;
	order = column_compare(a, b, 1);
	return order ? order : column_compare(a, b, 2);
}

static void model_check_walk(struct tl_context *c, struct model *m)
{
	static struct row sorted[MOST_ROWS];
	const struct tl_global *g = m->store->global;
	const struct row sample = { .name = random_below(TL_COUNT_OF(names)) };
	const struct key name = key_of(&sample);
	const struct tl_slice slice = { random_below(2), name.words };
	const u64 limit = random_below(2) ? random_below(40) : MOST_ROWS;
	struct tl_walk walk;
	u64 count = 0;

	m->order = (struct tl_order){ .column = (s8)(random_below(4) - 1) };
	m->order.descending = m->order.column && random_below(2);
	for (u64 i = 0; i < m->count; i++)
		if (!slice.columns || m->rows[i].name == sample.name)
			sorted[count++] = m->rows[i];
	qsort_r(sorted, count, sizeof(*sorted), row_compare, m);
	CHECK(tl_slice_exists(c, m->store, slice) == (count > 0));
	walk = tl_walk_begin(c, m->store, m->order, limit, slice);
	CHECK(walk.count == tl_least(count, limit));
	for (u64 i = 0; i < walk.count; i++) {
		struct key key = key_of(&sorted[i]);

		CHECK(!memcmp(tl_row_key(g, walk.rows[i]), key.words, key.count * sizeof(u64)));
	}
	tl_walk_end(&walk);
}

static void model_remove_slice(struct tl_context *c, struct model *m)
{
	const u64 number = random_below(600) - 300;

	tl_slice_remove(c, m->store, (struct tl_slice){ 2, &number });
	for (u64 i = m->count; i--;)
		if (m->rows[i].number == (s64)number)
			model_drop(m, &m->rows[i]);
	CHECK(tl_store_count(m->store) == m->count);
}

/* In small pieces, so that it has to resume often. */
static u64 store_export(struct tl_context *c, struct tl_store *s, u64 *words)
{
	struct tl_cursor cursor = { 0 };
	u64 count = 0;

	while (!cursor.done)
		count += tl_rows_export(c, s, &cursor, words + count,
					cursor.needed + random_below(40));
	return count;
}

static void store_copy(struct tl_context *c, struct tl_store *from, struct tl_store *to)
{
	static u64 words[ROOM];

	tl_clear(c, to);
	CHECK(tl_rows_put(c, to, words, store_export(c, from, words), 0));
}

static void test_model(u8 place, u8 flags, u64 size)
{
	static struct model m;
	const struct tl_global g = { .name = "a",
				     .place = place,
				     .flags = flags,
				     .size = size,
				     .key_count = 2,
				     .string_columns = 1,
				     .stripe = 1 };
	struct tl_context *c = context_fresh();
	struct tl_store *resident = store_create(c, &g);

	m = (struct model){ .store = store_create(c, &g) };
	for (int report = 0; report < 40; report++) {
		store_copy(c, resident, m.store);
		for (u64 steps = random_below(400); steps--;)
			model_step(c, &m);
		model_remove_slice(c, &m);
		for (int i = 0; i < 5; i++)
			model_check_walk(c, &m);
		store_copy(c, m.store, resident);
		CHECK(stores_equal(c, m.store, resident));
	}
	store_destroy(c, m.store);
	store_destroy(c, resident);
	CHECK(!allocated && !c->error);
}

static const struct tl_global numbers = {
	.name = "n", .place = TL_STRIPED, .key_count = 1, .flags = TL_GLOBAL_BY_KEY
};

static void test_memory_runs_out(u8 place)
{
	struct tl_context *c = context_fresh();
	struct tl_global g = numbers;
	struct tl_store *s;
	u64 key = 0;

	g.place = place;
	s = store_create(c, &g);
	budget = 200000;
	while (key < 20000 && tl_insert(c, &g, s, &key, 1))
		key++;
	CHECK(c->error == TL_ERROR_MEMORY && tl_store_count(s) == key);
	key--;
	CHECK(tl_store_count(s) > 2000 && tl_find(&g, s, &key, 1));
	store_destroy(c, s);
	CHECK(!allocated);
	budget = ~0ULL;
}

/* Rows that are there throughout are exported once, however the table grows meanwhile. */
static void test_export_while_growing(void)
{
	struct tl_context *c = context_fresh();
	struct tl_store *s = store_create(c, &numbers);
	struct tl_cursor cursor = { 0 };
	u64 key = 0, words[64];
	u8 seen[2000] = { 0 };

	for (; key < sizeof(seen); key++)
		tl_insert(c, &numbers, s, &key, 1);
	while (!cursor.done) {
		u64 count = tl_rows_export(c, s, &cursor, words, cursor.needed + 1);

		for (u64 at = 0; at < count; at += 3)
			if (words[at + 1] < sizeof(seen))
				seen[words[at + 1]]++;
		for (int i = 0; i < 30 && key < 50000; i++, key++)
			tl_insert(c, &numbers, s, &key, 1);
	}
	for (size_t i = 0; i < sizeof(seen); i++)
		CHECK(seen[i] == 1);
	store_destroy(c, s);
}

/* Two addresses with one name are one row to a report. */
static void test_token_keys(void)
{
	const struct tl_global g = { .name = "t",
				     .place = TL_SHARED,
				     .key_count = 1,
				     .string_columns = 1,
				     .flags = TL_GLOBAL_TOKENS };
	struct tl_context *c = context_fresh();
	struct tl_store *resident = store_create(c, &g), *copy = store_create(c, &g);
	u64 key[4], pulled[100], count;

	for (u64 address = 16; address < 40; address += 8)
		*tl_insert(c, &g, resident, key,
			   tl_pack_string(key, token_make(c, address)) - key) = 5;
	count = store_export(c, resident, pulled);
	CHECK(tl_rows_put(c, copy, pulled, count, TL_PUT_EXPANDING) && tl_store_count(copy) == 2);
	tl_pack_string(key, TL_STR("<1>"));
	CHECK(*tl_find(&g, copy, key, 2) == 10);
	store_destroy(c, resident);
	store_destroy(c, copy);
}

static void test_values_cross(u8 type, u8 key_count)
{
	static const struct tl_histogram histogram = { .kind = TL_HISTOGRAM_LOG };
	static u64 pulled[ROOM];
	const struct tl_global g = { .name = "v",
				     .type = type,
				     .place = TL_SHARED,
				     .key_count = key_count,
				     .fields = type == TL_STAT ? TL_TALLY_SUM | TL_TALLY_MIN : 0,
				     .histogram_count = type == TL_STAT,
				     .histograms = &histogram };
	struct tl_context *c = context_fresh();
	struct tl_store *resident = store_create(c, &g), *copy = store_create(c, &g);

	for (int report = 0; report < 300; report++) {
		u64 count = store_export(c, resident, pulled), key = random_below(5), *value;

		/* Whatever a damaged word makes of it, it is refused or taken without harm. */
		memcpy(pulled + count, pulled, count * sizeof(u64));
		pulled[count + random_below(count + 1)] = random_number();
		tl_rows_put(c, copy, pulled + count, count, TL_PUT_EXPANDING);
		c->error = TL_OK;
		tl_clear(c, copy);
		CHECK(tl_rows_put(c, copy, pulled, count, TL_PUT_EXPANDING) &&
		      stores_equal(c, copy, resident));
		value = key_count ? tl_insert(c, &g, copy, &key, 1) : copy->value;
		if (type == TL_STAT)
			tl_stat_add(c, &g, value, random_number());
		else
			tl_value_set_string(c, value,
					    tl_c_string(names[random_below(TL_COUNT_OF(names))]));
		store_copy(c, copy, resident);
		CHECK(stores_equal(c, copy, resident));
	}
	store_destroy(c, resident);
	store_destroy(c, copy);
	CHECK(!allocated);
}

/* A stripe's rows stay under its lock in the kernel, and spread out in staprun. */
static void test_one_stripe_key(void)
{
	struct tl_context *c = context_fresh();
	struct tl_global g = numbers;
	struct tl_store *s;
	u64 key[2] = { 7, 0 };
	u32 count;

	g.key_count = 2;
	s = store_create(c, &g);
	for (; key[1] < 20000; key[1]++)
		CHECK(tl_insert(c, &g, s, key, 2));
	count = ((struct tl_shard *)tl_stripe_lock(s, 7))->count;
	CHECK(tl_is_striped(&g) ? count == 20000 : count < 200);
#ifdef TL_KERNEL
	c->actions = 2000;
	CHECK(store_walk(c, s).count == 2001 && c->actions == 2000 - 20000 / 16);
	CHECK(store_walk(c, s).count == 0 && c->error == TL_ERROR_LIMIT);
#endif
	store_destroy(c, s);
}

int main(void)
{
	test_model(TL_SHARED, 0, 0);
	test_model(TL_SHARED, 0, 300);
	test_model(TL_SHARED, TL_GLOBAL_WRAPS, 300);
	test_model(TL_SHARED, TL_GLOBAL_WRAPS | TL_GLOBAL_BY_KEY, 300);
	test_model(TL_STRIPED, TL_GLOBAL_BY_KEY, 0);
	test_model(TL_STRIPED, TL_GLOBAL_BY_KEY, 300);
	test_memory_runs_out(TL_SHARED);
	test_memory_runs_out(TL_STRIPED);
	test_export_while_growing();
	test_token_keys();
	for (u8 key_count = 0; key_count < 2; key_count++) {
		test_values_cross(TL_STRING, key_count);
		test_values_cross(TL_STAT, key_count);
	}
	test_one_stripe_key();
	return 0;
}
