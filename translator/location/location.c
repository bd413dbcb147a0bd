/* Members, elements and addresses of target objects, as loads and arithmetic. */
#include "translator/location/location.h"

#include "translator/location/pieces.h"
#include "translator/tree/tree.h"

#include <inttypes.h>

enum {
	WORD_BITS = 64,
};

struct expr *expr_invalid(struct unit *u, struct range range, const char *format, ...)
{
	struct expr *e = expr_new(u, EXPR_INVALID, range);
	va_list args;

	va_start(args, format);
	e->text = arena_vprintf(u->arena, format, args);
	va_end(args);
	return e;
}

struct expr *expr_argument(struct unit *u, int index)
{
	struct expr *e = expr_new(u, EXPR_ARGUMENT, (struct range){ 0 });

	e->number = index;
	e->type = TYPE_LONG;
	return e;
}

struct expr *expr_with(struct unit *u, enum op op, struct expr *e, int64_t number)
{
	struct expr *result;

	if (number == (op == OP_MULTIPLY) && op != OP_BIT_AND)
		return e;
	if (e->kind == EXPR_NUMBER && (op == OP_ADD || op == OP_MULTIPLY))
		return expr_number(u, e->range,
				   (int64_t)(op == OP_ADD ? (uint64_t)e->number + number
							  : (uint64_t)e->number * number));
	result = expr_binary(u, op, e, expr_number(u, e->range, number));
	result->type = result->args.items[1]->type = TYPE_LONG;
	return result;
}

struct location location_invalid(struct unit *u, const char *format, ...)
{
	struct location location = { .kind = LOCATION_INVALID };
	va_list args;

	va_start(args, format);
	location.failure = arena_vprintf(u->arena, format, args);
	va_end(args);
	return location;
}

struct location location_value(const struct ctype *type, struct expr *value)
{
	return (struct location){ .kind = LOCATION_VALUE, .type = type, .expr = value };
}

struct location location_memory(const struct ctype *type, enum space space, struct expr *address)
{
	return (struct location){
		.kind = LOCATION_MEMORY, .type = type, .space = space, .expr = address
	};
}

struct location location_in_frame(struct unit *u, const struct ctype *type, int argument,
				  uint64_t offset)
{
	struct location location = location_memory(type, SPACE_FRAME, expr_argument(u, argument));

	location.bit_offset = offset * 8;
	return location;
}

void location_add_piece(struct unit *u, struct location *whole, struct location piece,
			unsigned bit_size)
{
	struct location *copy = arena_copy(u->arena, &piece);

	copy->bit_size = bit_size;
	whole->kind = LOCATION_PIECES;
	list_add(u->arena, &whole->pieces, copy);
}

bool location_found(const struct location *location)
{
	return location->kind != LOCATION_INVALID && location->kind != LOCATION_PENDING;
}

static void range_set(struct expr *e, void *range)
{
	e->range = *(struct range *)range;
}

struct location location_clone(struct unit *u, const struct location *location, struct range range)
{
	struct location copy = *location;

	if (copy.expr) {
		copy.expr = expr_clone(u, copy.expr, NULL);
		expr_walk(copy.expr, &(struct visitor){ .after_expr = range_set, .data = &range });
	}
	copy.pieces = (struct location){ 0 }.pieces;
	list_each(piece, &location->pieces)
		location_add_piece(u, &copy, location_clone(u, piece, range), piece->bit_size);
	return copy;
}

/* Makes the location that of the one piece that holds the whole object, if one does. */
static struct location pieces_select(struct unit *u, struct location whole)
{
	uint64_t size = whole.bit_size ? whole.bit_size : whole.type->size * 8, start = 0;

	list_each(piece, &whole.pieces) {
		if (size && whole.bit_offset >= start &&
		    whole.bit_offset + size <= start + piece->bit_size) {
			struct location part = *piece;

			part.type = whole.type;
			part.bit_offset += whole.bit_offset - start;
			part.bit_size = whole.bit_size;
			return part;
		}
		start += piece->bit_size;
	}
	return ctype_is_scalar(whole.type) ? pieces_join(u, whole) : whole;
}

struct location location_part(struct unit *u, struct location whole, const struct ctype_part *part)
{
	if (!location_found(&whole))
		return whole;
	whole.type = part->type->size ? part->type : ctype_complete(part->type);
	whole.bit_offset += part->bit_offset;
	whole.bit_size = part->bit_size;
	return whole.kind == LOCATION_PIECES ? pieces_select(u, whole) : whole;
}

struct location location_follow(struct unit *u, struct location pointer)
{
	const struct ctype *target;
	struct expr *address;

	if (pointer.kind == LOCATION_PIECES)
		pointer = pieces_select(u, pointer);
	if (!location_found(&pointer))
		return pointer;
	target = ctype_complete(pointer.type->target);
	if (pointer.type->is_reference) {
		struct ctype *plain = ctype_pointer(u, target);

		plain->size = pointer.type->size;
		pointer.type = plain;
	}
	if (pointer.pointee)
		return location_part(u, location_clone(u, pointer.pointee, pointer.expr->range),
				     &(struct ctype_part){ .type = target });
	address = location_read(u, pointer, pointer.expr->range);
	return location_memory(target, target->space, address);
}

struct location location_referent(struct unit *u, struct location location)
{
	return location_found(&location) && location.type->is_reference
		       ? location_follow(u, location)
		       : location;
}

struct location location_unalias(struct unit *u, struct location location)
{
	return location_found(&location) && ctype_is_alias(location.type)
		       ? location_follow(u, location)
		       : location;
}

static struct location element_in_registers(struct unit *u, struct location array,
					    const struct expr *index)
{
	const struct ctype *element = array.type->target;

	if (index->kind != EXPR_NUMBER || (uint64_t)index->number >= array.type->count)
		return location_invalid(
			u,
			"this array is in registers, so its index must be a number below %" PRIu64,
			array.type->count);
	return location_part(
		u, array,
		&(struct ctype_part){ .type = element,
				      .bit_offset = index->number * element->size * 8 });
}

struct location location_element(struct unit *u, struct location array, struct expr *index)
{
	const struct ctype *written;

	if (location_found(&array) && array.type->is_reference &&
	    (array.type->target->kind == CTYPE_POINTER || array.type->target->kind == CTYPE_ARRAY))
		array = location_follow(u, array);
	if (!location_found(&array))
		return array;
	written = array.type;
	if (array.failure)
		return location_invalid(u, "%s", array.failure);
	if (written->kind == CTYPE_POINTER) {
		array = location_follow(u, array);
		if (location_found(&array) &&
		    (array.kind != LOCATION_MEMORY || array.space == SPACE_FRAME))
			return index->kind == EXPR_NUMBER && !index->number
				       ? array
				       : location_invalid(u,
							  "the compiler has kept only element 0");
	} else if (written->kind != CTYPE_ARRAY) {
		return location_invalid(u, "'[]' needs an array or a pointer, not %s",
					written->name);
	} else if (array.kind != LOCATION_MEMORY || array.space == SPACE_FRAME) {
		return element_in_registers(u, array, index);
	} else {
		array.type = written->target;
	}
	if (!location_found(&array))
		return array;
	if (!array.type->size)
		return location_invalid(u, "the size of what %s points to is not known; use @cast",
					written->name);
	index = expr_with(u, OP_MULTIPLY, index, (int64_t)array.type->size);
	array.expr = index->kind == EXPR_NUMBER ? expr_with(u, OP_ADD, array.expr, index->number)
						: expr_binary(u, OP_ADD, array.expr, index);
	return array;
}

struct location location_address(struct unit *u, struct location location)
{
	if (!location_found(&location))
		return location;
	if (location.bit_size)
		return location_invalid(u, "a bit field has no address");
	if (location.kind != LOCATION_MEMORY || location.space == SPACE_FRAME)
		return location_invalid(u, "this %s is in a register, so it has no address",
					location.type->name);
	return location_value(
		ctype_pointer(u, location.type),
		expr_with(u, OP_ADD, location.expr, (int64_t)location.bit_offset / 8));
}

static int64_t low_bits(unsigned count)
{
	return count < WORD_BITS ? (int64_t)(((uint64_t)1 << count) - 1) : -1;
}

static struct expr *bits_extract(struct unit *u, struct expr *word, unsigned offset, unsigned size,
				 bool is_signed)
{
	if (size == WORD_BITS)
		return word;
	if (is_signed)
		return expr_with(u, OP_SHIFT_RIGHT,
				 expr_with(u, OP_SHIFT_LEFT, word, WORD_BITS - offset - size),
				 WORD_BITS - size);
	return expr_with(u, OP_BIT_AND, expr_with(u, OP_SHIFT_RIGHT_UNSIGNED, word, offset),
			 low_bits(size));
}

/* The access that reaches a scalar. For a bit field, *shift is where it is in what is read. */
static struct expr *access_make(struct unit *u, enum expr_kind kind,
				const struct location *location, unsigned *shift)
{
	uint64_t offset = location->bit_offset / 8, size = location->type->size;
	struct expr *e;

	if (location->bit_size) {
		unsigned end = location->bit_offset % 8 + location->bit_size;

		/* The fewest bytes, since a packed struct may end inside its field's unit. */
		size = end <= 8 ? 1 : end <= 16 ? 2 : end <= 32 ? 4 : 8;
		if (offset % size * 8 + end <= size * 8)
			offset -= offset % size;
	}
	*shift = location->bit_offset - offset * 8;
	if (*shift + location->bit_size > WORD_BITS)
		return expr_invalid(u, location->expr->range, "this bit field spans nine bytes");
	e = expr_make(u, kind, location->expr->range,
		      expr_with(u, OP_ADD, location->expr, (int64_t)offset), NULL);
	e->access = (struct access){ location->space, size,
				     location->type->is_signed && !location->bit_size };
	e->type = TYPE_LONG;
	return e;
}

static struct location scalar_check(struct unit *u, struct location location)
{
	if (location.kind == LOCATION_PIECES)
		location = pieces_select(u, location);
	if (location.kind == LOCATION_VALUE && location.bit_offset >= WORD_BITS)
		return location_invalid(u, "the compiler has kept only part of it");
	if (!location_found(&location) || ctype_is_scalar(location.type))
		return location;
	if (location.failure)
		return location_invalid(u, "%s", location.failure);
	if (ctype_is_record(location.type))
		return location_invalid(
			u, "%s is not a number; pick a member with ->, print it with $, or use &",
			location.type->name);
	if (location.type->real)
		return location_invalid(u, "a floating-point value can only be read");
	return location_invalid(u, "%s does not fit in a script's number%s", location.type->name,
				ctype_is_wide(location.type) ? "; print it with $" : "");
}

struct expr *location_read(struct unit *u, struct location location, struct range range)
{
	unsigned shift;
	struct expr *e;

	location = location_unalias(u, location);
	if (location_found(&location) && location.type->kind == CTYPE_ARRAY) {
		location.type = location.type->target;
		location = location_address(u, location);
	}
	location = scalar_check(u, location);
	if (!location_found(&location))
		return expr_invalid(u, range, "%s", location.failure);
	e = location.expr;
	shift = location.bit_offset;
	if (location.kind == LOCATION_MEMORY)
		e = access_make(u, EXPR_LOAD, &location, &shift);
	if (location.kind == LOCATION_VALUE || location.bit_size)
		e = bits_extract(u, e, shift,
				 location.bit_size ? location.bit_size : location.type->size * 8,
				 location.type->is_signed);
	if (location.pointee)
		return expr_invalid(u, range, "%s", location.expr->text);
	if (e->kind != EXPR_INVALID)
		e->range = range;
	e->ctype = location.type;
	return e;
}

struct expr *location_half(struct unit *u, const struct location *wide, bool high,
			   struct range range)
{
	struct ctype *word = ctype_new(&(struct ctype_source){ .unit = u }, CTYPE_INTEGER, "long",
				       sizeof(int64_t));

	if (wide->bit_size)
		return expr_invalid(u, range, "a bit field of 128 bits cannot be read");
	return location_read(
		u,
		location_part(
			u, location_clone(u, wide, range),
			&(struct ctype_part){ .type = word, .bit_offset = high ? WORD_BITS : 0 }),
		range);
}

struct expr *location_write(struct unit *u, struct location location, struct expr *value)
{
	struct location old;
	struct expr *store, *kept;
	unsigned shift;

	location = scalar_check(u, location_unalias(u, location));
	if (location.kind == LOCATION_VALUE)
		location = location_invalid(u, "this value is a copy, so it cannot be changed");
	if (!location_found(&location))
		return expr_invalid(u, value->range, "%s", location.failure);
	old = location_clone(u, &location, location.expr->range);
	store = access_make(u, EXPR_STORE, &location, &shift);
	if (location.bit_size) {
		int64_t mask = (int64_t)((uint64_t)low_bits(location.bit_size) << shift);

		kept = expr_with(u, OP_BIT_AND, access_make(u, EXPR_LOAD, &old, &shift), ~mask);
		value = expr_with(u, OP_BIT_AND, expr_with(u, OP_SHIFT_LEFT, value, shift), mask);
		value = expr_binary(u, OP_BIT_OR, value, kept);
	}
	list_add(u->arena, &store->args, value);
	return store;
}
