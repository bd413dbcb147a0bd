#include "translator/location/pieces.h"

#include "translator/tree/tree.h"

static const struct ctype *unsigned_make(struct unit *u, unsigned size)
{
	return ctype_new(&(struct ctype_source){ .unit = u }, CTYPE_INTEGER, "unsigned", size);
}

static struct location missing(struct unit *u)
{
	return location_invalid(u, "the compiler has not kept this part of it");
}

/* How many bits there are from its start on, before those of something else. */
static uint64_t room_of(const struct location *location)
{
	bool is_word = location->kind == LOCATION_VALUE ||
		       (location->kind == LOCATION_MEMORY && location->space == SPACE_FRAME);

	return is_word ? 64 - location->bit_offset % 64 : UINT64_MAX;
}

void pieces_append(struct unit *u, struct location *whole, struct location source,
		   uint64_t bit_offset, uint64_t bit_size)
{
	uint64_t taken;

	if (source.kind != LOCATION_PIECES) {
		taken = bit_offset < room_of(&source) ? MIN(bit_size, room_of(&source) - bit_offset)
						      : 0;
		source.bit_offset += bit_offset;
		if (taken)
			location_add_piece(u, whole, source, taken);
		bit_size -= taken;
	} else {
		bit_offset += source.bit_offset;
		list_each(piece, &source.pieces) {
			if (bit_offset >= piece->bit_size) {
				bit_offset -= piece->bit_size;
				continue;
			}
			taken = MIN(bit_size, piece->bit_size - bit_offset);
			pieces_append(u, whole, *piece, bit_offset, taken);
			bit_size -= taken;
			bit_offset = 0;
		}
	}
	if (bit_size)
		location_add_piece(u, whole, missing(u), bit_size);
}

void pieces_place(struct unit *u, struct location *whole, uint64_t offset, struct location source,
		  uint64_t size)
{
	uint64_t end = 0;

	list_each(piece, &whole->pieces)
		end += piece->bit_size;
	pieces_append(u, whole, missing(u), 0, offset * 8 - end);
	pieces_append(u, whole, source, 0, size * 8);
}

struct location pieces_simplify(struct location whole, uint64_t size)
{
	struct location only;

	if (whole.kind != LOCATION_PIECES || whole.pieces.count != 1 ||
	    whole.pieces.items[0]->bit_size < size * 8)
		return whole;
	only = *whole.pieces.items[0];
	only.bit_size = 0;
	only.type = whole.type;
	return only;
}

struct location pieces_join(struct unit *u, struct location whole)
{
	struct location parts = { 0 }, joined;
	struct expr *sum = NULL;
	unsigned shift = 0;

	pieces_append(u, &parts, whole, 0, whole.bit_size ? whole.bit_size : whole.type->size * 8);
	list_each(piece, &parts.pieces) {
		struct location field = location_clone(u, piece, (struct range){ 0 });
		struct expr *bits;

		field.type = unsigned_make(u, sizeof(uint64_t));
		bits = location_read(u, field, (struct range){ 0 });
		if (bits->kind == EXPR_INVALID)
			return location_invalid(u, "%s", bits->text);
		bits = expr_with(u, OP_SHIFT_LEFT, bits, shift);
		sum = sum ? expr_binary(u, OP_BIT_OR, sum, bits) : bits;
		shift += piece->bit_size;
	}
	if (!sum)
		return missing(u);
	joined = location_value(whole.type, sum);
	joined.bit_size = whole.bit_size;
	return joined;
}

struct location pieces_byte(struct unit *u, struct location whole, uint64_t offset)
{
	struct location one = { 0 };

	pieces_append(u, &one, whole, offset * 8, 8);
	return *one.pieces.items[0];
}

struct expr *pieces_read(struct unit *u, const struct location *whole, uint64_t offset,
			 unsigned size, struct range range)
{
	struct ctype_part part = { .type = unsigned_make(u, size), .bit_offset = offset * 8 };
	struct expr *e =
		location_read(u, location_part(u, location_clone(u, whole, range), &part), range);

	e->ctype = NULL;
	return e;
}

const struct expr *expr_base(const struct expr *address, int64_t *distance)
{
	for (; address->kind == EXPR_BINARY && address->op == OP_ADD &&
	       address->args.items[1]->kind == EXPR_NUMBER;
	     address = address->args.items[0])
		*distance =
			(int64_t)((uint64_t)*distance + (uint64_t)address->args.items[1]->number);
	return address;
}
