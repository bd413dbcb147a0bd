/* Putting rows in the order of a foreach. */
#ifndef TL_CORE_SORT_H
#define TL_CORE_SORT_H

#include "abi/table.h"

/* A row, with two numbers that settle most comparisons without a look at it. */
struct tl_ranked {
	u64 rank;     /* of the column that is sorted on */
	u64 tiebreak; /* its place in insertion order, or the rank of its first key */
	struct tl_row *row;
};

struct tl_sorter {
	struct tl_context *context;
	const struct tl_global *global;
	struct tl_order order;
	bool by_string; /* so equal ranks say only that the first bytes are equal */
};

struct tl_sorter tl_sorter_for(struct tl_context *c, const struct tl_global *g,
			       struct tl_order order);
/* `position` counts the rows that were inserted before it. */
struct tl_ranked tl_rank(const struct tl_sorter *sorter, struct tl_row *row, u64 position);

/* A heap has on top the item that comes last. An offer takes its place if it comes earlier. */
void tl_heap_make(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count);
void tl_heap_offer(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count,
		   const struct tl_ranked *offer);
void tl_sort(const struct tl_sorter *sorter, struct tl_ranked *items, u64 count);

#endif
