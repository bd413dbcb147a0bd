#include "staprun/save/shape.h"

#include <string.h>

#include "core/bytes.h"
#include "staprun/save/format.h"

#define MOST_LINEAR_BUCKETS (1 << 16)
#define STAT_FIELDS \
	(TL_TALLY_SUM | TL_TALLY_SUM_HIGH | TL_TALLY_MIN | TL_TALLY_MAX | TL_TALLY_SQUARES)

static bool name_is_valid(struct tl_str name)
{
	for (u64 i = 0; i < name.length; i++)
		if (name.bytes[i] <= ' ' || name.bytes[i] > '~')
			return false;
	return name.length;
}

static bool histogram_parse(struct tl_histogram *h, struct cursor *cursor)
{
	h->kind = cursor_number(cursor, TL_HISTOGRAM_PERCENTILE);
	h->low = (s64)cursor_word(cursor);
	h->high = (s64)cursor_word(cursor);
	h->step = (s64)cursor_word(cursor);
	return h->kind != TL_HISTOGRAM_LINEAR ||
	       (h->step > 0 && h->low <= h->high &&
		((u64)h->high - (u64)h->low) / (u64)h->step <= MOST_LINEAR_BUCKETS);
}

static bool statistic_is_valid(const struct tl_global *g)
{
	static const u8 shown[TL_AGGREGATE_HISTOGRAM + 1] = {
		[TL_AGGREGATE_SUM] = TL_TALLY_SUM,
		[TL_AGGREGATE_MIN] = TL_TALLY_MIN,
		[TL_AGGREGATE_MAX] = TL_TALLY_MAX,
	};
	u8 needed = shown[g->aggregate] | (g->fields & TL_TALLY_SUM_HIGH ? TL_TALLY_SUM : 0);

	if (g->fields & ~STAT_FIELDS || needed & ~g->fields)
		return false;
	return g->aggregate < TL_AGGREGATE_STAT ||
	       (g->histogram_count && g->histograms[0].kind != TL_HISTOGRAM_PERCENTILE);
}

static bool value_is_valid(const struct tl_global *g)
{
	if (g->type == TL_STAT)
		return statistic_is_valid(g);
	return !g->aggregate && !g->histogram_count &&
	       (g->fields == TL_TALLY_STAMP || (g->type == TL_LONG && !g->fields));
}

/* The first release wrote none. */
static bool headings_parse(struct shape *shape, struct cursor *cursor)
{
	struct tl_str text = cursor->left ? cursor_string(cursor) : TL_STR("");

	if (!headings_are_valid(text, shape->global.key_count))
		return false;
	memcpy(shape->headings, text.bytes, text.length);
	shape->headings[text.length] = '\0';
	shape->global.headings = shape->headings;
	return true;
}

bool shape_parse(struct shape *shape, struct cursor *cursor)
{
	struct tl_str name = cursor_string(cursor);
	struct tl_global *g = &shape->global;
	u64 flags;

	shape->name = strndup(name.bytes, name.length);
	*g = (struct tl_global){ .name = shape->name, .histograms = shape->histograms };
	g->type = cursor_number(cursor, TL_STAT);
	g->aggregate = cursor_number(cursor, TL_AGGREGATE_HISTOGRAM);
	g->fields = cursor_number(cursor, STAT_FIELDS);
	flags = cursor_word(cursor);
	g->place = flags & SAVED_LOCAL ? TL_LOCAL : TL_FLUSHED;
	g->flags = TL_GLOBAL_DISPLAYED | (flags & SAVED_SYMBOLS ? TL_GLOBAL_TOKENS : 0);
	g->key_count = cursor_number(cursor, TL_MAX_KEYS);
	g->string_columns = cursor_number(cursor, (1u << g->key_count) - 1);
	g->histogram_count = cursor_number(cursor, TL_COUNT_OF(shape->histograms));
	for (u32 i = 0; i < g->histogram_count; i++)
		if (!histogram_parse(&shape->histograms[i], cursor))
			return false;
	return headings_parse(shape, cursor) && !cursor->failed && g->name && name_is_valid(name) &&
	       value_is_valid(g);
}

static bool histograms_agree(const struct tl_histogram *a, const struct tl_histogram *b)
{
	return a->kind == b->kind && a->low == b->low && a->high == b->high && a->step == b->step;
}

bool shapes_agree(const struct tl_global *a, const struct tl_global *b)
{
	if (a->type != b->type || a->aggregate != b->aggregate || a->fields != b->fields ||
	    a->key_count != b->key_count || a->string_columns != b->string_columns ||
	    a->histogram_count != b->histogram_count)
		return false;
	for (u32 i = 0; i < a->histogram_count; i++)
		if (!histograms_agree(&a->histograms[i], &b->histograms[i]))
			return false;
	return true;
}
