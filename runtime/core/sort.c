/* Ranking rows, keeping the first few in a heap, and an introsort that needs no memory. */
#include "core/sort.h"
#include "abi/tally.h"
#include "core/error.h"
#include "core/key.h"

#define SMALL_RUN 12

struct tl_sorter tl_sorter_for(struct tl_context *c, const struct tl_global *g,
			       struct tl_order order)
{
	bool by_string = order.column == TL_BY_VALUE
				 ? g->type == TL_STRING
				 : order.column > 0 && tl_column_is_string(g, order.column - 1);

	return (struct tl_sorter){ c, g, order, by_string };
}

static u64 number_rank(u64 number)
{
	return number ^ 1ULL << 63;
}

static u64 string_rank(struct tl_str s)
{
	u64 rank = 0;

	for (u64 i = 0; i < sizeof(rank); i++)
		rank = rank << 8 | (i < s.length ? (u8)s.bytes[i] : 0);
	return rank;
}

static const u64 *row_column(const struct tl_global *g, const struct tl_row *row, u32 column)
{
	const u64 *at = row->words + tl_value_words(g);

	for (u32 i = 0; i < column; i++)
		at += tl_column_words(g, i, at);
	return at;
}

static u64 column_rank(const struct tl_global *g, const struct tl_row *row, u32 column)
{
	const u64 *at = row_column(g, row, column);

	return tl_column_is_string(g, column) ? string_rank(tl_unpack_string(&at))
					      : number_rank(*at);
}

static u64 value_rank(const struct tl_sorter *sorter, const u64 *value)
{
	const struct tl_global *g = sorter->global;

	if (g->type == TL_STRING)
		return string_rank(tl_value_string(value));
	/* A statistic is empty only if its first sample found no memory. It then counts as 0. */
	if (g->type == TL_STAT && *value)
		return number_rank(
			tl_stat_extract(sorter->context, g, value, sorter->order.extractor));
	return number_rank(*value);
}

struct tl_ranked tl_rank(const struct tl_sorter *sorter, struct tl_row *row, u64 position)
{
	const struct tl_global *g = sorter->global;
	struct tl_ranked item = { .tiebreak = position, .row = row };

	if (sorter->order.column == TL_BY_VALUE)
		item.rank = value_rank(sorter, row->words);
	else if (sorter->order.column != TL_UNSORTED)
		item.rank = column_rank(g, row, sorter->order.column - 1);
	if (sorter->order.descending)
		item.rank = ~item.rank;
	if (g->flags & TL_GLOBAL_BY_KEY || !tl_keeps_order(g))
		item.tiebreak = column_rank(g, row, 0);
	return item;
}

static struct tl_str sorted_string(const struct tl_sorter *sorter, const struct tl_row *row)
{
	const u64 *at;

	if (sorter->order.column == TL_BY_VALUE)
		return tl_value_string(row->words);
	at = row_column(sorter->global, row, sorter->order.column - 1);
	return tl_unpack_string(&at);
}

static bool tie_precedes(const struct tl_sorter *sorter, const struct tl_ranked *a,
			 const struct tl_ranked *b)
{
	const struct tl_global *g = sorter->global;

	if (sorter->by_string) {
		int order =
			tl_compare(sorted_string(sorter, a->row), sorted_string(sorter, b->row));

		if (order)
			return (order < 0) != sorter->order.descending;
	}
	if (a->tiebreak != b->tiebreak)
		return a->tiebreak < b->tiebreak;
	return tl_key_compare(g, tl_row_key(g, a->row), tl_row_key(g, b->row)) < 0;
}

/* No two rows are equal, so any sort gives the same order. */
TL_INLINE bool precedes(const struct tl_sorter *sorter, const struct tl_ranked *a,
			const struct tl_ranked *b)
{
	tl_breathe(sorter->context);
	return a->rank != b->rank ? a->rank < b->rank : tie_precedes(sorter, a, b);
}

TL_INLINE void items_swap(struct tl_ranked *a, struct tl_ranked *b)
{
	struct tl_ranked was_a = *a;

	*a = *b;
	*b = was_a;
}

static void heap_sift(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count, u64 at)
{
	for (u64 child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count && precedes(sorter, &items[child], &items[child + 1]))
			child++;
		if (!precedes(sorter, &items[at], &items[child]))
			return;
		items_swap(&items[at], &items[child]);
	}
}

void tl_heap_make(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count)
{
	for (u64 at = count / 2; at--;)
		heap_sift(sorter, items, count, at);
}

void tl_heap_offer(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count,
		   const struct tl_ranked *offer)
{
	if (precedes(sorter, offer, items)) {
		*items = *offer;
		heap_sift(sorter, items, count, 0);
	}
}

static void heap_sort(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count)
{
	tl_heap_make(sorter, items, count);
	while (count > 1) {
		items_swap(items, &items[--count]);
		heap_sift(sorter, items, count, 0);
	}
}

static void insertion_sort(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count)
{
	for (u64 i = 1; i < count; i++)
		for (u64 at = i; at && precedes(sorter, &items[at], &items[at - 1]); at--)
			items_swap(&items[at], &items[at - 1]);
}

/* Splits around the median of three, and returns how many items come before the split. */
static u64 partition(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count)
{
	struct tl_ranked *low = items, *middle = items + count / 2, *high = items + count - 1;
	struct tl_ranked pivot;

	if (precedes(sorter, middle, low))
		items_swap(middle, low);
	if (precedes(sorter, high, middle))
		items_swap(high, middle);
	if (precedes(sorter, middle, low))
		items_swap(middle, low);
	pivot = *middle;
	for (;;) {
		while (precedes(sorter, ++low, &pivot))
			;
		while (precedes(sorter, &pivot, --high))
			;
		if (low >= high)
			return low - items;
		items_swap(low, high);
	}
}

/* It recurses only into the smaller part, so the depth is at most the logarithm of the count. */
static void quick_sort(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count,
		       u32 splits_left)
{
	while (count > SMALL_RUN) {
		u64 before;

		if (!splits_left--) {
			heap_sort(sorter, items, count);
			return;
		}
		before = partition(sorter, items, count);
		if (before < count - before) {
			quick_sort(sorter, items, before, splits_left);
			items += before;
			count -= before;
		} else {
			quick_sort(sorter, items + before, count - before, splits_left);
			count = before;
		}
	}
	insertion_sort(sorter, items, count);
}

void tl_sort(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count)
{
	quick_sort(sorter, items, count, 2 * tl_top_bit(count | 1));
}
