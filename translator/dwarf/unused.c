/*
 * A compiler that sees a function never read a struct may leave out its callers' stores to it, and
 * yet describe the parameter as ever.
 */
#include "translator/arch/provenance.h"
#include "translator/dwarf/compiler.h"
#include "translator/dwarf/die.h"
#include "translator/location/pieces.h"

/* Whether no instruction names these bytes of the arguments, or jumps to code that might. */
static bool stack_is_unused(const struct code_point *point, int64_t offset, int64_t size)
{
	const struct arch *arch = point->debug->arch;
	uint64_t start = point->symbol->address, length = point->symbol->size;
	const char *bytes = debug_code(point->debug, start, length);
	bool is_32_bit = point->compiler.is_32_bit;
	bool is_gccs = point->compiler.maker == MAKER_GCC;
	struct instruction instruction;

	for (uint64_t at = 0; bytes && at < length; at += instruction.length) {
		struct memory_use use = arch->code->memory_use(bytes + at, length - at, is_32_bit);
		struct frame_place place;

		instruction = arch->code->decode(bytes + at, length - at, start + at, is_32_bit);
		if (instruction.kind == INSTRUCTION_INDIRECT ||
		    (instruction.target && instruction.target - start >= length))
			return false;
		if (use.base != (int)arch->registers->stack &&
		    use.base != (int)arch->registers->frame)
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

static bool call_passes(const struct arch *arch, Dwarf_Die *parent, int number, bool is_32_bit)
{
	die_each_child(die, parent) {
		int tag = dwarf_tag(&die);
		Dwarf_Attribute attribute;
		Dwarf_Op *ops;
		size_t count;
		unsigned own;

		if (call_passes(arch, &die, number, is_32_bit))
			return true;
		if ((tag != DW_TAG_call_site_parameter && tag != DW_TAG_GNU_call_site_parameter) ||
		    dwarf_getlocation(die_expression(&die, DW_AT_location, &attribute), &ops,
				      &count) ||
		    count != 1)
			continue;
		own = ops->atom - DW_OP_reg0;
		if ((int)register_from_dwarf(arch, own, is_32_bit) == number)
			return true;
	}
	return false;
}

/* Gcc lists the arguments of each call, and can always tell of one that is only passed on. */
static bool register_is_unused(const struct code_point *point, int number)
{
	struct compiler compiler = point->compiler;
	bool lists_calls = compiler.maker == MAKER_GCC &&
			   (dwarf_hasattr(point->die, DW_AT_call_all_calls) ||
			    dwarf_hasattr(point->die, DW_AT_GNU_all_call_sites));

	return point->debug->arch->convention->inputs[compiler.is_32_bit] >> number & 1 &&
	       register_is_ignored(point, number,
				   !lists_calls || call_passes(point->debug->arch, point->die,
							       number, compiler.is_32_bit));
}

/* How a struct reaches the function. */
struct passage {
	int number;	/* of the register that has its address, or NO_REGISTER */
	int64_t offset; /* otherwise, among the arguments on the stack */
	uint64_t size;	/* of what is there */
	bool is_address, is_32_bit;
};

static bool passage_find(const struct code_point *point, struct location location,
			 struct passage *out)
{
	struct frame_place place = frame_place_of(point, &location);
	int64_t distance = 0;
	const struct expr *pointer = expr_base(location.expr, &distance);
	unsigned skipped;

	out->number = NO_REGISTER;
	if (place.base == NO_REGISTER && pointer->kind == EXPR_LOAD) {
		out->is_address = true;
		out->size = pointer->access.size;
		out->number = register_loaded(point->debug->arch, pointer, &skipped);
		location.expr = pointer->args.items[0];
		location.bit_offset = 0;
		place = frame_place_of(point, &location);
	}
	out->offset = place.offset;
	return out->number != NO_REGISTER || (place.base == FRAME_ADDRESS && place.offset >= 0);
}

static bool caller_fills(const struct code_point *start, uint64_t call, const void *data)
{
	const struct arch *arch = start->debug->arch;
	const struct passage *passage = data;
	struct provenance *p = provenance_create(passage->is_32_bit);
	bool fills = arch->code->prologue_follow(p, start, call);
	struct address address = provenance_address(p, p->registers[arch->registers->stack]);
	struct byte word[sizeof(uint64_t)];

	address.offset += passage->offset;
	if (passage->is_address) {
		for (unsigned i = 0; i < p->word; i++, address.offset++)
			word[i] = passage->number == NO_REGISTER ? provenance_load(p, address)
								 : p->registers[passage->number][i];
		address = provenance_address(p, word);
	}
	fills &= provenance_is_stored(p, address);
	provenance_destroy(p);
	return fills;
}

struct location unused_parameter_drop(const struct code_point *point, struct location location,
				      const struct ctype *type)
{
	struct compiler compiler = point->compiler;
	struct passage passage = { .size = type->size, .is_32_bit = compiler.is_32_bit };

	if (location.kind != LOCATION_MEMORY || location.space != SPACE_USER || point->inlined ||
	    !ctype_is_record(type) || !type->size || compiler.language != LANGUAGE_C ||
	    function_is_plain(point) || !passage_find(point, location, &passage))
		return location;
	if (!(passage.number == NO_REGISTER
		      ? stack_is_unused(point, passage.offset, (int64_t)passage.size)
		      : register_is_unused(point, passage.number)))
		return location;
	/* LLVM goes on copying it, but from anywhere. */
	if (compiler.maker == MAKER_GCC ? callers_all(point, caller_fills, &passage)
					: !function_is_called_directly(point))
		return location;
	return location_invalid(
		point->debug->types.unit,
		"the function never reads it, so the compiler may not have filled it in");
}
