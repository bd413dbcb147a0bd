/*
 * The input is a word that picks a global, and then words that are read both as partials and as
 * entries. Whatever they leave in the store must survive being exported and applied to another.
 */
#include "core/bytes.h"
#include "user/merge.h"
#include "core/rows.h"
#include "testsuite/fuzz/fuzz.h"
#include "testsuite/lib/core_support.h"

#include <stdlib.h>

#define EXPORT_WORDS (1 << 16)
#define STAT_FIELDS \
	(TL_TALLY_SUM | TL_TALLY_SUM_HIGH | TL_TALLY_MIN | TL_TALLY_MAX | TL_TALLY_SQUARES)
#define GLOBAL(...)                                           \
	{                                                     \
		.name = "g", .place = TL_FLUSHED, __VA_ARGS__ \
	}

static const struct tl_histogram histograms[] = {
	{ .kind = TL_HISTOGRAM_LOG },
	{ TL_HISTOGRAM_LINEAR, -100, 100, 7 },
	{ .kind = TL_HISTOGRAM_PERCENTILE },
};

static const struct tl_global globals[] = {
	GLOBAL(.type = TL_LONG),
	GLOBAL(.type = TL_LONG, .key_count = 1, .size = 3),
	GLOBAL(.type = TL_LONG, .key_count = 1, .size = 3, .flags = TL_GLOBAL_WRAPS),
	GLOBAL(.type = TL_LONG, .fields = TL_TALLY_SUM, .key_count = 2, .string_columns = 1,
	       .name_columns = 1, .flags = TL_GLOBAL_BY_KEY),
	GLOBAL(.type = TL_LONG, .fields = TL_TALLY_STAMP | TL_TALLY_STORED, .key_count = 2,
	       .string_columns = 3),
	GLOBAL(.type = TL_STRING, .fields = TL_TALLY_STAMP, .key_count = 1, .string_columns = 1,
	       .flags = TL_GLOBAL_BY_KEY | TL_GLOBAL_TOKENS),
	GLOBAL(.type = TL_STAT, .fields = STAT_FIELDS, .key_count = 1),
	GLOBAL(.type = TL_STAT, .histogram_count = 3, .histograms = histograms),
};

static void store_round_trip(struct tl_store *s)
{
	static u64 words[EXPORT_WORDS];
	struct tl_context *c = context_fresh();
	struct tl_store *copy = store_create(c, s->global);
	struct tl_cursor cursor = { 0 };

	while (!cursor.done) {
		CHECK(tl_rows_put(c, copy, words,
				  tl_rows_export(c, s, &cursor, words, EXPORT_WORDS), 0));
		CHECK(!cursor.needed);
	}
	CHECK(stores_equal(c, s, copy));
	store_destroy(c, copy);
}

static void words_receive(const struct tl_global *g, const u64 *words, u64 count)
{
	struct tl_context *c = context_fresh();
	struct tl_store *s = store_create(c, g);
	struct tl_merge merge = { .context = c, .stores = &s, .store_count = 1 };

	tl_merge_partials(&merge, words, count, 0);
	tl_rows_put(c, s, words, count, TL_PUT_EXPANDING);
	store_round_trip(s);
	store_destroy(c, s);
	CHECK(!allocated);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	u64 count = size / sizeof(u64);
	u64 *words = count ? malloc(count * sizeof(u64)) : NULL;

	if (!words)
		return 0;
	memcpy(words, data, count * sizeof(u64));
	words_receive(&globals[words[0] % TL_COUNT_OF(globals)], words + 1, count - 1);
	free(words);
	return 0;
}
