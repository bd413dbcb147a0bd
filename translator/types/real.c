/* Floating point in the traced program, as the doubles that the fp_ functions take. */
#include "translator/types/lowering.h"
#include "translator/types/pieces.h"

enum {
	WORD = sizeof(uint64_t)
};

/* A call of a library function on the object's first word and `rest` bytes more, if any. */
static struct expr *words_pass(struct lowering *l, struct location location, unsigned rest,
			       const char *function, struct range range)
{
	struct expr *steps = expr_new(l->u, EXPR_SEQUENCE, range), *low, *high = NULL;

	if (rest && location.kind == LOCATION_MEMORY)
		location = location_pin(l, steps, location);
	low = pieces_read(l->u, &location, 0, MIN(location.type->size, WORD), range);
	if (rest && low->kind != EXPR_INVALID)
		high = pieces_read(l->u, &location, WORD, rest, range);
	if (high && high->kind == EXPR_INVALID)
		return high;
	if (low->kind == EXPR_INVALID || !function)
		return low;
	return sequence_end(l, steps, l->binder->call(l->u, range, function, low, high, NULL));
}

struct expr *scalar_read(struct lowering *l, struct location location, struct range range)
{
	location = location_unalias(l->u, location);
	switch (location_found(&location) ? location.type->real : REAL_OTHER) {
	case REAL_SINGLE:
		return words_pass(l, location, 0, "fp32_to_fp64", range);
	case REAL_DOUBLE:
		return words_pass(l, location, 0, NULL, range);
	case REAL_EXTENDED:
		return words_pass(l, location, sizeof(uint16_t), "__fp80_to_fp64", range);
	default:
		return location_read(l->u, location, range);
	}
}

struct expr *real_text(struct lowering *l, const struct location *location, struct range range)
{
	struct expr *value = scalar_read(l, location_clone(l->u, location, range), range);

	if (value->kind == EXPR_INVALID)
		return value;
	return l->binder->call(l->u, range, "__fp_text", value,
			       expr_number(l->u, range, location->type->real == REAL_SINGLE), NULL);
}
