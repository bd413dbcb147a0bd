/*
 * A compiler that sees a function never read a struct may leave out its callers' stores to it, and
 * yet describe the parameter as ever.
 */
#include "translator/types/compiler.h"
#include "translator/types/convention.h"
#include "translator/types/die.h"
#include "translator/types/instruction.h"
#include "translator/types/pieces.h"
#include "translator/types/register_use.h"

/* Whether no instruction names these bytes of the arguments, or jumps to code that might. */
static bool stack_is_unused(const struct code_point *point, int64_t offset, int64_t size)
{
	uint64_t start = point->symbol->address, length = point->symbol->size;
	const char *bytes = debug_code(point->debug, start, length);
	Dwarf_Die function = point->function;
	bool is_32_bit = die_compiler(&function).is_32_bit;
	bool is_gccs = die_compiler(&function).maker == MAKER_GCC;
	struct instruction instruction;

	for (uint64_t at = 0; bytes && at < length; at += instruction.length) {
		struct memory_use use = memory_use_decode(bytes + at, length - at, is_32_bit);
		struct frame_place place;

		instruction = instruction_decode(bytes + at, length - at, start + at, is_32_bit);
		if (instruction.kind == INSTRUCTION_INDIRECT ||
		    (instruction.target && instruction.target - start >= length))
			return false;
		if (use.base != (int)register_stack && use.base != (int)register_frame)
			continue;
		place = frame_place_find(point, start + at, use.base, use.offset);
		/* To realign its stack, gcc may reach them all from the first. */
		if (place.base == FRAME_ADDRESS && place.offset < offset + size &&
		    (offset < place.offset + MAX(use.size, 1) ||
		     (is_gccs && !use.size && !place.offset)))
			return false;
	}
	return bytes;
}

static bool is_unused(const struct code_point *point, const struct location *location,
		      uint64_t size)
{
	struct frame_place place = frame_place_of(point, location);
	int64_t distance = 0;
	const struct expr *pointer = expr_base(location->expr, &distance);
	struct location slot;
	unsigned skipped;
	int number;

	if (place.base != NO_REGISTER)
		return place.base == FRAME_ADDRESS && place.offset >= 0 &&
		       stack_is_unused(point, place.offset, (int64_t)size);
	if (pointer->kind != EXPR_LOAD)
		return false;
	number = register_loaded(pointer, &skipped);
	if (number != NO_REGISTER)
		return convention_inputs(pointer->access.size == sizeof(uint32_t)) >> number & 1 &&
		       register_is_ignored(point, number);
	slot = location_memory(NULL, SPACE_USER, pointer->args.items[0]);
	return is_unused(point, &slot, pointer->access.size);
}

struct location unused_parameter_drop(const struct code_point *point, struct location location,
				      const struct ctype *type)
{
	Dwarf_Die function = point->function;

	if (location.kind != LOCATION_MEMORY || location.space != SPACE_USER || point->inlined ||
	    !ctype_is_record(type) || die_compiler(&function).language != LANGUAGE_C ||
	    function_is_plain(point) || !type->size || !is_unused(point, &location, type->size) ||
	    !function_is_called_directly(point))
		return location;
	return location_invalid(
		point->debug->types.unit,
		"the function never reads it, so the compiler may not have filled it in");
}
