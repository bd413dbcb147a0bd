/* What looks at many rows: foreach, and slices. */
#include "core/bytes.h"
#include "core/error.h"
#include "core/key.h"
#include "core/scan.h"
#include "core/setup.h"
#include "core/sort.h"

#define ROWS_FOR_AN_ACTION 16

/* The rows of a slice, one by one. */
struct selection {
	struct tl_context *context;
	const struct tl_global *global;
	struct tl_slice slice;
	struct tl_scan scan;
	u64 seen;
};

TL_INLINE struct selection selection_begin(struct tl_context *c, const struct tl_store *s,
					   struct tl_slice slice)
{
	return (struct selection){ c, s->global, slice, tl_scan_begin(s), 0 };
}

static bool slice_has(const struct tl_global *g, struct tl_slice slice, const u64 *key)
{
	for (u32 column = 0; slice.columns >> column; column++) {
		u64 words = tl_column_words(g, column, key);

		/* A string's length comes first, so this stops before the end of a shorter one. */
		for (u64 i = 0; slice.columns >> column & 1 && i < words; i++)
			if (key[i] != *slice.key++)
				return false;
		key += words;
	}
	return true;
}

/* NULL at the end, or after an error. */
TL_INLINE struct tl_row *selection_next(struct selection *from)
{
	struct tl_row *row;

	while ((row = tl_scan_next(&from->scan))) {
		if (++from->seen % ROWS_FOR_AN_ACTION == 0 && !tl_charge(from->context))
			return NULL;
		if (!from->slice.columns ||
		    slice_has(from->global, from->slice, tl_row_key(from->global, row)))
			break;
	}
	return row;
}

bool tl_slice_exists(struct tl_context *c, struct tl_store *s, struct tl_slice slice)
{
	struct selection from = selection_begin(c, s, slice);

	return selection_next(&from) != NULL;
}

void tl_slice_remove(struct tl_context *c, struct tl_store *s, struct tl_slice slice)
{
	struct selection from = selection_begin(c, s, slice);
	struct tl_row *row;

	while ((row = selection_next(&from)))
		tl_table_remove(c, s->global, s, tl_row_key(s->global, row), row->key_words);
}

/* Ranks the first `limit` rows, and returns how many there are. */
static u64 rows_choose(struct selection *from, struct tl_order order, struct tl_ranked *items,
		       u64 room, u64 limit)
{
	struct tl_context *c = from->context;
	const struct tl_global *g = from->global;
	const struct tl_sorter sorter = tl_sorter_for(c, g, order);
	const bool presorted =
		order.column == TL_UNSORTED && from->scan.ordered && !(g->flags & TL_GLOBAL_BY_KEY);
	struct tl_row *row;
	u64 count = 0;

	while (count < limit && (row = selection_next(from))) {
		if (count == room) {
			tl_raise_scratch(c);
			return 0;
		}
		items[count++] = tl_rank(&sorter, row, from->seen);
	}
	if (presorted)
		return count;
	if (count == limit) {
		tl_heap_make(&sorter, items, count);
		while ((row = selection_next(from))) {
			struct tl_ranked offer = tl_rank(&sorter, row, from->seen);

			if (offer.rank <= items->rank)
				tl_heap_offer(&sorter, items, count, &offer);
		}
	}
	tl_sort(&sorter, items, count);
	return count;
}

/* Leaves only the rows of the items, and moves them to the end of the free scratch space. */
static void walk_fill(struct tl_walk *walk, struct tl_ranked *items, u64 count)
{
	struct tl_context *c = walk->context;
	const u64 size = sizeof(struct tl_row *);

	for (u64 i = 0; i < count; i++) {
		__builtin_memcpy((char *)items + i * size, (const void *)&items[i].row, size);
		tl_breathe(c);
	}
	walk->count = count;
	if (walk->borrowed)
		return;
	c->limit -= count * size;
	tl_bytes_move(c->limit, items, count * size);
	walk->rows = (struct tl_row **)c->limit;
}

/* Returns room for `limit` items, or for as many as `room` then says. It may lower the limit. */
static struct tl_ranked *walk_find_room(struct tl_walk *walk, const struct tl_store *s, s64 *limit,
					u64 *room)
{
	struct tl_context *c = walk->context;
	struct tl_ranked *items = (struct tl_ranked *)tl_scratch_words(c, 0);

	*room = items ? (c->limit - (char *)items) / sizeof(*items) : 0;
#ifdef TL_KERNEL
	/* One row more than an event has turns for is enough to stop it. */
	if (!c->stay && *limit > c->actions)
		*limit = c->actions + 1;
	/* A step leaves half of its scratch space to what is inside the loop. */
	if (c->stay && tl_least(*limit, tl_store_count(s)) > *room / 2) {
		*room = tl_least(*limit, tl_store_count(s));
		items = tl_stay_borrow(c, *room * sizeof(*items));
		walk->rows = (struct tl_row **)items;
		walk->borrowed = items ? *room * sizeof(*items) : 0;
		if (!items)
			tl_raise_memory(c);
	}
#else
	(void)s;
	(void)limit;
#endif
	if (!items)
		tl_raise_scratch(c);
	return items;
}

struct tl_walk tl_walk_begin(struct tl_context *c, struct tl_store *s, struct tl_order order,
			     s64 limit, struct tl_slice slice)
{
	struct tl_walk walk = { .context = c, .saved_limit = c->limit };
	struct selection from = selection_begin(c, s, slice);
	char *top = c->top;
	struct tl_ranked *items;
	u64 count, room;

	if (limit <= 0)
		return walk;
	items = walk_find_room(&walk, s, &limit, &room);
	if (!items)
		return walk;
	count = limit > 0 ? rows_choose(&from, order, items, room, limit) : 0;
	c->top = top;
	if (!c->error)
		walk_fill(&walk, items, count);
	return walk;
}

void tl_walk_return(struct tl_walk *walk __attribute__((__unused__)))
{
#ifdef TL_KERNEL
	tl_stay_return(walk->context, walk->rows, walk->borrowed);
#endif
}
