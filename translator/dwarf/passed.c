/*
 * Where the compiler's own notes put a parameter at its function's first instruction. They often
 * tell only of a later one, so the instructions up to there are followed back.
 */
#include "translator/arch/provenance.h"
#include "translator/dwarf/compiler.h"
#include "translator/dwarf/die.h"

struct note {
	Dwarf_Addr start, end;
	Dwarf_Op *ops;
	size_t count;
};

bool die_has_list(Dwarf_Die *variable)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;

	return die_expression(variable, DW_AT_location, &attribute) &&
	       dwarf_formblock(&attribute, &block);
}

/* Takes the note to hold at this address. */
static struct location note_rewind(const struct code_point *function,
				   const struct debug_access *access, Dwarf_Die *variable,
				   const struct note *note, uint64_t address)
{
	struct unit *u = function->debug->types.unit;
	struct code_point later = *function;
	struct provenance *provenance = provenance_create(function->compiler.is_32_bit);
	const struct ctype *type;
	struct location location;

	later.address = address;
	location = die_locate_by(&later, access, variable, note->ops, note->count);
	/* A class that is only declared still has an address. */
	type = ctype_complete(location.type);
	if (function->debug->arch->code->prologue_follow(provenance, function, address))
		location = provenance_rewind(u, provenance, access->regs, location,
					     type->body && type->body->tag ? 1 : type->size);
	else
		location = location_invalid(u, NOT_STORED_YET);
	provenance_destroy(provenance);
	return location;
}

/* How many of its bits can be read. */
static uint64_t known_bits(const struct location *location)
{
	uint64_t bits = 0;

	if (location->kind != LOCATION_PIECES)
		return location_found(location) ? UINT64_MAX : 0;
	list_each(piece, &location->pieces)
		bits += location_found(piece) ? piece->bit_size : 0;
	return bits;
}

/* Notes come in order. Gcc's first is for no instruction, if the function changes it at once. */
struct location die_locate_passed(const struct code_point *function,
				  const struct debug_access *access, Dwarf_Die *variable)
{
	struct location best = location_invalid(function->debug->types.unit, OPTIMIZED_OUT);
	uint64_t entry = function->address, body = function_body(function);
	Dwarf_Attribute attribute;
	Dwarf_Addr base;
	struct note note;

	if (!die_expression(variable, DW_AT_location, &attribute))
		return die_locate(function->debug, function, access, variable);
	if (!die_has_list(variable))
		return dwarf_getlocation(&attribute, &note.ops, &note.count)
			       ? best
			       : note_rewind(function, access, variable, &note, body);
	for (ptrdiff_t next = 0;
	     (next = dwarf_getlocations(&attribute, next, &base, &note.start, &note.end, &note.ops,
					&note.count)) > 0;) {
		struct location location;

		if (note.start < entry || note.start > body)
			continue;
		location = note_rewind(function, access, variable, &note, note.start);
		/* LLVM starts a note early, even if it counts from a frame yet to be made. */
		if (known_bits(&location) != UINT64_MAX && note.start < body && body < note.end) {
			struct location late = note_rewind(function, access, variable, &note, body);

			location = known_bits(&late) > known_bits(&location) ? late : location;
		}
		if (!known_bits(&best) || known_bits(&location) > known_bits(&best))
			best = location;
		if (known_bits(&best) && die_compiler(variable).maker == MAKER_GCC)
			break;
	}
	return best;
}
