/* What the call frame information says of a place in a function. */
#include "translator/dwarf/compiler.h"
#include "translator/dwarf/die.h"
#include "translator/location/pieces.h"

Dwarf_Frame *frame_find(struct debug *debug, uint64_t address)
{
	Dwarf_CFI *(*const tables[])(Dwfl_Module *, Dwarf_Addr *) = { dwfl_module_eh_cfi,
								      dwfl_module_dwarf_cfi };

	for (unsigned i = 0; i < G_N_ELEMENTS(tables); i++) {
		Dwarf_Addr bias;
		Dwarf_CFI *table = tables[i](debug->module, &bias);
		Dwarf_Frame *frame;

		if (table && !dwarf_cfi_addrframe(table, address + debug->bias - bias, &frame))
			return frame;
	}
	return NULL;
}

/* The frame's address is `offset` from a register, for `length` bytes of code. */
struct rule {
	int number;
	uint64_t offset, length;
};

static struct rule rule_find(struct debug *debug, uint64_t address, bool is_32_bit)
{
	g_autofree Dwarf_Frame *frame = frame_find(debug, address);
	Dwarf_Addr start, end;
	Dwarf_Op *ops;
	size_t count;

	if (!frame || dwarf_frame_cfa(frame, &ops, &count) || count != 1 ||
	    ops->atom != DW_OP_bregx || dwarf_frame_info(frame, &start, &end, NULL) < 0)
		return (struct rule){ .number = NO_REGISTER };
	return (struct rule){ (int)register_from_dwarf(debug->arch, ops->number, is_32_bit),
			      ops->number2, end > address ? end - address : 0 };
}

bool frame_is_made(const struct code_point *point, unsigned number, bool is_frame_base)
{
	const struct arch *arch = point->debug->arch;
	uint64_t start = point->symbol->address, end = start + point->symbol->size;
	bool is_32_bit = point->compiler.is_32_bit;
	struct rule here, first, other;

	/* Otherwise the frame pointer may be a register like any other. */
	if (number != arch->registers->stack &&
	    !(number == arch->registers->frame && is_frame_base))
		return true;
	here = rule_find(point->debug, point->address, is_32_bit);
	if (here.number == NO_REGISTER)
		return point->address != start;
	if (number == arch->registers->frame)
		return here.number == (int)number;
	first = rule_find(point->debug, start, is_32_bit);
	if (here.number != first.number || here.offset != first.offset)
		return true;
	/* It is as it was at the entry, which is right only if the function never has a frame. */
	for (uint64_t at = start; at < end; at += other.length) {
		other = rule_find(point->debug, at, is_32_bit);
		if (!other.length || other.number != first.number || other.offset != first.offset)
			return false;
	}
	return true;
}

struct frame_place frame_place_find(const struct code_point *point, uint64_t address, int number,
				    int64_t offset)
{
	const struct arch *arch = point->debug->arch;
	struct rule rule = rule_find(point->debug, address, point->compiler.is_32_bit);

	if (number != NO_REGISTER && number == rule.number)
		return (struct frame_place){ FRAME_ADDRESS,
					     (int64_t)((uint64_t)offset - rule.offset) };
	/* While the frame is found from the stack pointer, there is no frame pointer. */
	if (number != (int)arch->registers->stack &&
	    (number != (int)arch->registers->frame || rule.number == (int)arch->registers->stack))
		number = NO_REGISTER;
	return (struct frame_place){ number, offset };
}

struct frame_place frame_place_of(const struct code_point *point, const struct location *location)
{
	int64_t offset = (int64_t)location->bit_offset / 8;
	const struct expr *base;
	unsigned skipped;

	if (location->kind != LOCATION_MEMORY || location->space != SPACE_USER)
		return (struct frame_place){ .base = NO_REGISTER };
	base = expr_base(location->expr, &offset);
	if (base->kind != EXPR_LOAD)
		return (struct frame_place){ .base = NO_REGISTER };
	return frame_place_find(point, point->address,
				register_loaded(point->debug->arch, base, &skipped), offset);
}
