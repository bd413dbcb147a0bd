/* Faults in the locations that LLVM writes, which would have a variable show another's bytes. */
#include "translator/dwarf/compiler.h"
#include "translator/dwarf/die.h"
#include "translator/dwarf/shape.h"
#include "translator/location/pieces.h"

struct review {
	const struct code_point *point;
	Dwarf_Die *variable;
	const struct ctype *type;
	unsigned word;
};

/* Calls the test for each piece of an expression, or for the whole if it has none. */
typedef bool piece_test_fn(const struct review *r, const Dwarf_Op *ops, size_t count,
			   uint64_t size);

static bool pieces_search(const struct review *r, const Dwarf_Op *ops, size_t count,
			  piece_test_fn *test)
{
	size_t start = 0;

	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom != DW_OP_piece)
			continue;
		if (i > start && test(r, ops + start, i - start, ops[i].number))
			return true;
		start = i + 1;
	}
	return count && !start && test(r, ops, count, r->type->size);
}

static unsigned register_named(const struct review *r, const Dwarf_Op *op, unsigned first)
{
	unsigned number = op->atom - first;

	if (number > DW_OP_reg31 - DW_OP_reg0)
		return UINT_MAX;
	return register_from_dwarf(r->point->debug->arch, number, r->point->compiler.is_32_bit);
}

/* When it spills the operand of a formula, it may leave out the load from the stack. */
static bool lacks_load(const struct review *r, const Dwarf_Op *ops, size_t count, uint64_t size)
{
	bool may_be_address = count == 2 && size == r->word &&
			      (r->type->kind == CTYPE_POINTER || !ctype_is_scalar(r->type));

	return register_named(r, ops, DW_OP_breg0) == r->point->debug->arch->registers->stack &&
	       ops[count - 1].atom == DW_OP_stack_value && ops[1].atom != DW_OP_deref &&
	       ops[1].atom != DW_OP_deref_size && !may_be_address;
}

/* It may name one register for a number that takes two, and later that register's slot. */
static bool is_halved(const struct review *r, const Dwarf_Op *ops, size_t count, uint64_t size)
{
	return count == 1 && size > r->word &&
	       register_is_general(r->point->debug->arch, register_named(r, ops, DW_OP_reg0));
}

static bool is_ever_halved(const struct review *r)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (r->type->size <= r->word || !die_expression(r->variable, DW_AT_location, &attribute))
		return false;
	for (ptrdiff_t next = 0;
	     (next = dwarf_getlocations(&attribute, next, &base, &start, &end, &ops, &count)) > 0;)
		if (pieces_search(r, ops, count, is_halved))
			return true;
	return false;
}

/* Whether the parameters before this one may have taken every register for a pointer. */
static bool may_lack_registers(const struct review *r)
{
	const struct arch *arch = r->point->debug->arch;
	struct shape shape;
	int taken;

	shape_of_die(arch, r->point->die, &shape);
	taken = shape.is_aggregate;
	die_each_child(die, r->point->die) {
		if (die.addr == r->variable->addr)
			break;
		if (dwarf_tag(&die) != DW_TAG_formal_parameter)
			continue;
		shape_of_die(arch, &die, &shape);
		if (shape.is_aggregate || shape.leaves->kind == LEAF_INTEGER)
			taken += shape.count > 1 || shape.size > r->word ? 2 : 1;
	}
	return r->point->compiler.is_32_bit || taken >= arch->convention->integer_inputs;
}

/* Where the stack has a parameter's address, it says that the parameter itself is there. */
static struct location indirection_restore(const struct review *r, struct location location)
{
	const struct arch *arch = r->point->debug->arch;
	struct frame_place place = frame_place_of(r->point, &location);
	bool is_microsofts = function_is_microsofts(r->point), is_unclear;
	struct unit *u = r->point->debug->types.unit;
	struct shape shape;

	if (place.base != FRAME_ADDRESS || place.offset < 0)
		return location;
	shape_of_die(arch, r->variable, &shape);
	if (shape.by_reference || (is_microsofts && !arch->convention->rival_copies(shape.size)))
		return location_memory(NULL, SPACE_USER,
				       pieces_read(u, &location, 0, r->word, (struct range){ 0 }));
	if (r->point->compiler.language == LANGUAGE_C)
		is_unclear = function_is_unusual(r->point) && !is_microsofts;
	else
		is_unclear = shape.size > r->word && may_lack_registers(r);
	if (is_unclear && shape.is_aggregate)
		return location_invalid(
			u, "the compiler does not say whether the stack has it or its address");
	return location;
}

struct location llvm_location_review(const struct code_point *point, Dwarf_Die *variable,
				     const Dwarf_Op *ops, size_t count, struct location location)
{
	struct review r = { point, variable, die_type(point->debug, variable),
			    point->compiler.is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t) };

	if (pieces_search(&r, ops, count, lacks_load) || is_ever_halved(&r))
		return location_invalid(point->debug->types.unit,
					"the compiler's note of where it is cannot be right");
	if (count == 1 && dwarf_tag(variable) == DW_TAG_formal_parameter)
		return indirection_restore(&r, location);
	return location;
}
