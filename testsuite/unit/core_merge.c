/* Any split and order of the same events merges to the same result, and that result is right. */
#include "abi/tally.h"
#include "core/bytes.h"
#include "user/merge.h"
#include "core/setup.h"
#include "testsuite/lib/core_support.h"

#include <stdlib.h>

#define EVENTS 600
#define CPUS 4
#define ROOM ((u64)EVENTS * 24)
#define STAT_FIELDS \
	(TL_TALLY_SUM | TL_TALLY_SUM_HIGH | TL_TALLY_MIN | TL_TALLY_MAX | TL_TALLY_SQUARES)
#define FLUSHED(tag, ...)                                                  \
	{                                                                  \
		.name = "g", .id = (tag), .place = TL_FLUSHED, __VA_ARGS__ \
	}
#define KEYED .key_count = 2, .string_columns = 1

static const struct tl_histogram histograms[] = {
	{ .kind = TL_HISTOGRAM_LOG },
	{ TL_HISTOGRAM_LINEAR, -100, 100, 7 },
	{ .kind = TL_HISTOGRAM_PERCENTILE },
};

static const struct tl_global globals[] = {
	FLUSHED(0, .type = TL_LONG),
	FLUSHED(1, .type = TL_LONG, .fields = TL_TALLY_SUM, KEYED, .name_columns = 1,
		.flags = TL_GLOBAL_BY_KEY),
	FLUSHED(2, .type = TL_LONG, .fields = TL_TALLY_STAMP | TL_TALLY_STORED, KEYED,
		.flags = TL_GLOBAL_BY_KEY),
	FLUSHED(3, .type = TL_STRING, .fields = TL_TALLY_STAMP, KEYED,
		.flags = TL_GLOBAL_BY_KEY | TL_GLOBAL_TOKENS),
	FLUSHED(4, .type = TL_STAT, .fields = STAT_FIELDS, KEYED, .flags = TL_GLOBAL_BY_KEY),
	FLUSHED(5, .type = TL_STAT, .fields = STAT_FIELDS, .histogram_count = 3,
		.histograms = histograms),
};

#define GLOBALS TL_COUNT_OF(globals)

/* They are in the order of (stamp, CPU), and all CPUs share each stamp. */
static struct event {
	const struct tl_global *global;
	u64 name, number;
	s64 sample;
} events[EVENTS];

struct buffer {
	u64 words[ROOM];
	u64 count;
};

/* In the kernel it is a task's name, or a token, or the text itself. */
static u64 *string_pack(struct tl_context *c, const struct tl_global *g, u64 *at, u64 name,
			bool raw)
{
	struct tl_str token = token_make(c, name * 16 + random_below(2));
	struct tl_str text = tl_expand(c, token);

	if (!raw || !g->name_columns)
		return tl_pack_string(at, raw && g->flags & TL_GLOBAL_TOKENS ? token : text);
	at[0] = at[1] = random_below(2) ? 0 : ~0ULL;
	memcpy(at, text.bytes, text.length);
	((char *)at)[text.length] = 0;
	return at + 2;
}

static u64 *key_pack(struct tl_context *c, const struct event *e, u64 *at, bool raw)
{
	if (!e->global->key_count)
		return at;
	at = string_pack(c, e->global, at, e->name, raw);
	*at = e->number;
	return at + 1;
}

/* What a handler would do if the global were not flushed. */
static void event_apply(struct tl_context *c, const struct event *e, struct tl_store *s)
{
	const struct tl_global *g = e->global;
	u64 key[8], *value = s->value;

	if (g->key_count)
		value = tl_insert(c, g, s, key, key_pack(c, e, key, false) - key);
	if (g->type == TL_STAT)
		tl_stat_add(c, g, value, e->sample);
	else if (g->type == TL_STRING)
		tl_value_set_string(c, value, tl_expand(c, token_make(c, (u8)e->sample * 16ULL)));
	else if (g->fields & TL_TALLY_STAMP)
		*value = e->sample;
	else
		*value += g->fields ? e->sample : 1;
}

/* Like the kernel's index, it may miss a partial that it could have used. */
static u64 *buffer_find(struct buffer *b, const struct tl_global *g, const u64 *key, u64 key_words)
{
	const u64 tally_words = TL_TALLY_WORDS(g->fields), words = 1 + tally_words + key_words;
	struct tl_partial header = { .tag = g->id, .words = words };
	u64 *at = b->words;

	for (; at < b->words + b->count; at += (u16)(*at >> 16))
		if (!memcmp(at, &header, sizeof(header)) &&
		    !memcmp(at + 1 + tally_words, key, key_words * sizeof(u64)) && random_below(4))
			return at + 1;
	memcpy(at, &header, sizeof(header));
	memset(at + 1, 0, tally_words * sizeof(u64));
	memcpy(at + 1 + tally_words, key, key_words * sizeof(u64));
	b->count += words;
	return at + 1;
}

static void event_fold(struct tl_context *c, const struct event *e, struct buffer *b)
{
	const struct tl_global *g = e->global;
	u64 key[12], *end = key_pack(c, e, key, true), *tally;

	for (u32 i = 0; i < g->histogram_count; i++)
		*end++ = tl_bucket_of(&g->histograms[i], e->sample);
	if (g->type == TL_STRING)
		end = string_pack(c, g, end, (u8)e->sample, true);
	tally = buffer_find(b, g, key, end - key);
	tl_tally_add(g->fields, tally, e->sample);
	if (g->fields & TL_TALLY_STAMP)
		tally[TL_TALLY_AT(g->fields, TL_TALLY_STAMP)] = 1 + (e - events) / CPUS;
	if (g->fields & TL_TALLY_STORED)
		tally[TL_TALLY_AT(g->fields, TL_TALLY_STORED)] = e->sample;
}

/* A damaged copy is refused or taken without harm. It has a block of its own for ASan's sake. */
static void damage_merge(struct tl_merge *m, const struct buffer *b)
{
	u64 count = random_below(b->count + 1), *copy = malloc((count + 1) * sizeof(u64));

	CHECK(copy);
	memcpy(copy + 1, b->words, count * sizeof(u64));
	copy[random_below(count + 1)] ^= 1ULL << random_below(64);
	if (random_below(2))
		count = tl_merge_shared(m, copy + 1, count, 0);
	tl_merge_partials(m, copy + 1, count, 0);
	free(copy);
}

enum way {
	PLAINLY,
	SHARED_FIRST,
	DAMAGED
};

/* Buffer N is CPU N % CPUS's. They are merged in a random order. */
static struct tl_merge events_merge(struct tl_context *c, struct tl_store *const *stores,
				    enum way way)
{
	static struct buffer buffers[CPUS * 8];
	const u64 each = 1 + random_below(8);
	struct tl_merge m = { .context = c, .stores = stores, .store_count = GLOBALS };

	for (u64 i = 0; i < EVENTS; i++) {
		u64 cpu = events[i].global->fields & TL_TALLY_STAMP ? i % CPUS : random_below(CPUS);

		event_fold(c, &events[i], &buffers[random_below(each) * CPUS + cpu]);
	}
	for (u64 left = TL_COUNT_OF(buffers) * 4; left--;) {
		u64 i = left < TL_COUNT_OF(buffers) ? left : random_below(TL_COUNT_OF(buffers));

		if (way == SHARED_FIRST)
			buffers[i].count =
				tl_merge_shared(&m, buffers[i].words, buffers[i].count, i % CPUS);
		if (way == DAMAGED)
			damage_merge(&m, &buffers[i]);
		CHECK(tl_merge_partials(&m, buffers[i].words, buffers[i].count, i % CPUS));
		buffers[i].count = 0;
	}
	return m;
}

/* Empties the merged ones. */
static void stores_check(struct tl_context *c, struct tl_store **direct, struct tl_store **merged)
{
	for (u64 i = 0; i < GLOBALS; i++) {
		CHECK(stores_equal(c, direct[i], merged[i]));
		tl_clear(c, merged[i]);
	}
}

static void test_round(void)
{
	struct tl_context *c = context_fresh();
	struct tl_store *direct[GLOBALS], *merged[GLOBALS];
	struct tl_merge m;

	for (u64 i = 0; i < GLOBALS; i++) {
		direct[i] = store_create(c, &globals[i]);
		merged[i] = store_create(c, &globals[i]);
	}
	for (struct event *e = events; e < events + EVENTS; e++) {
		*e = (struct event){ &globals[random_below(GLOBALS)], random_below(3),
				     random_below(3), random_number() };
		event_apply(c, e, direct[e->global->id]);
	}
	m = events_merge(c, merged, PLAINLY);
	CHECK(m.updates == EVENTS && !m.lost && !m.refused);
	stores_check(c, direct, merged);
	m = events_merge(c, merged, SHARED_FIRST);
	CHECK(m.updates < EVENTS && !m.lost && !m.refused);
	stores_check(c, direct, merged);
	budget = allocated + random_below(3000);
	m = events_merge(c, merged, PLAINLY);
	CHECK(m.lost && m.updates + m.lost == EVENTS && !c->error);
	budget = ~0ULL;
	events_merge(c, merged, DAMAGED);
	for (u64 i = 0; i < GLOBALS; i++) {
		store_destroy(c, direct[i]);
		store_destroy(c, merged[i]);
	}
	CHECK(!allocated);
}

static void test_declared_size(u8 wraps)
{
	const struct tl_global g =
		FLUSHED(0, .key_count = 1, .size = 3, .flags = TL_GLOBAL_BY_KEY | wraps);
	static struct buffer b;
	struct tl_context *c = context_fresh();
	struct tl_store *s = store_create(c, &g);
	struct tl_merge m = { .context = c, .stores = &s, .store_count = 1 };
	u64 key;

	for (b.count = 0, key = 5; key; key--)
		*buffer_find(&b, &g, &key, 1) = 10;
	CHECK(tl_merge_partials(&m, b.words, b.count, 0) && tl_store_count(s) == 3);
	key = wraps ? 1 : 5;
	CHECK(tl_find(&g, s, &key, 1) && m.refused == (wraps ? 0 : 20) &&
	      m.overfull == (wraps ? NULL : &g));
	CHECK(!tl_merge_partials(&m, b.words, b.count - 1, 0));
	store_destroy(c, s);
}

static int sample_compare(const void *a, const void *b)
{
	return (*(const s64 *)a > *(const s64 *)b) - (*(const s64 *)a < *(const s64 *)b);
}

/* Samples near `base`. The variance does not depend on it, so it is checked without. */
static void test_extractors(s64 base, u64 spread)
{
	const struct tl_global *g = &globals[5];
	const s64 count = 2 + (s64)random_below(300);
	struct tl_context *c = context_fresh();
	struct tl_store *s = store_create(c, g);
	__int128 sum = 0, squares = 0;
	s64 samples[302];

	for (s64 i = 0; i < count; i++) {
		s64 offset = (s64)random_below(spread);

		samples[i] = base + offset;
		sum += offset;
		squares += (__int128)offset * offset;
		tl_stat_add(c, g, s->value, samples[i]);
	}
	qsort(samples, count, sizeof(*samples), sample_compare);
	CHECK(tl_stat_extract(c, g, s->value, TL_MIN) == samples[0]);
	CHECK(tl_stat_extract(c, g, s->value, TL_MAX) == samples[count - 1]);
	CHECK(tl_stat_extract(c, g, s->value, TL_AVG) == ((__int128)base * count + sum) / count);
	CHECK(tl_stat_extract(c, g, s->value, TL_VARIANCE) ==
	      (count * squares - sum * sum) / count / (count - 1));
	for (s64 rank = 1; rank <= 100; rank++) {
		s64 exact = samples[(count * rank + 99) / 100 - 1];

		CHECK(tl_magnitude(tl_stat_percentile(c, g, s->value, rank, 100) - exact) <=
		      tl_magnitude(exact) / 50);
	}
	CHECK(!c->error);
	store_destroy(c, s);
}

int main(void)
{
	for (int i = 0; i < 100; i++) {
		test_round();
		test_extractors(random_number() / 2, 1ULL << random_below(33));
	}
	test_extractors(TL_S64_MIN, 1000);
	test_extractors(TL_S64_MAX - 999, 1000);
	test_declared_size(0);
	test_declared_size(TL_GLOBAL_WRAPS);
	return 0;
}
