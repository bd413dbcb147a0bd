/* Floating point in the traced program, as the doubles that the fp_ functions take. */
#include "translator/location/pieces.h"
#include "translator/variables/reduction.h"

enum {
	WORD = sizeof(uint64_t)
};

/* A call of a library function on the object's first word and `rest` bytes more, if any. */
static struct expr *words_pass(struct reduction *r, struct location location, unsigned rest,
			       enum known function, struct range range)
{
	struct expr *steps = expr_new(r->u, EXPR_SEQUENCE, range), *low, *high = NULL;

	if (rest && location.kind == LOCATION_MEMORY)
		location = location_pin(r, steps, location);
	low = pieces_read(r->u, &location, 0, MIN(location.type->size, WORD), range);
	if (rest && low->kind != EXPR_INVALID)
		high = pieces_read(r->u, &location, WORD, rest, range);
	if (high && high->kind == EXPR_INVALID)
		return high;
	if (low->kind == EXPR_INVALID || !function)
		return low;
	return sequence_end(r, steps, library_call(r, range, function, low, high, NULL));
}

struct expr *scalar_read(struct reduction *r, struct location location, struct range range)
{
	location = location_unalias(r->u, location);
	switch (location_found(&location) ? location.type->real : REAL_OTHER) {
	case REAL_SINGLE:
		return words_pass(r, location, 0, KNOWN_FP32_TO_FP64, range);
	case REAL_DOUBLE:
		return words_pass(r, location, 0, KNOWN_NONE, range);
	case REAL_EXTENDED:
		return words_pass(r, location, sizeof(uint16_t), KNOWN_FP80_TO_FP64, range);
	default:
		return location_read(r->u, location, range);
	}
}

struct expr *real_text(struct reduction *r, const struct location *location, struct range range)
{
	struct expr *value = scalar_read(r, location_clone(r->u, location, range), range);

	if (value->kind == EXPR_INVALID)
		return value;
	return library_call(r, range, KNOWN_FP_TEXT, value,
			    expr_number(r->u, range, location->type->real == REAL_SINGLE), NULL);
}
