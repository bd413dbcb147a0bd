/*
 * DWARF's location expressions. They are programs for a stack machine, which is run here on
 * expressions instead of numbers, so that the handler is left with only loads and arithmetic.
 */
#include "translator/tree.h"
#include "translator/types/convention.h"
#include "translator/types/die.h"

#include <string.h>

enum {
	STACK_DEPTH = 32,
	/* Shuffling copies expressions, so a long program could make a huge one. */
	MOST_OPERATIONS = 64,
};

#define OPTIMIZED_OUT "the compiler has optimized it out"

struct machine {
	struct unit *u;
	struct debug *debug;
	const struct code_point *point;
	const struct debug_access *access;
	const struct ctype *type;
	Dwarf_Attribute *attribute;
	bool in_frame_base;

	struct expr *stack[STACK_DEPTH];
	int depth;
	struct location result; /* set by an operation that ends a location; else it is memory */
	bool ended;
	const char *failure;
};

static struct location program_run(struct machine *outer, const Dwarf_Op *ops, size_t count);

/* Go writes an expression in the form of DWARF 2, which libdw refuses in later versions. */
Dwarf_Attribute *die_expression(Dwarf_Die *die, unsigned name, Dwarf_Attribute *out)
{
	if (!dwarf_attr_integrate(die, name, out))
		return NULL;
	if (out->form == DW_FORM_block || (out->form == DW_FORM_block1 && *out->valp < 0x80))
		out->form = DW_FORM_exprloc;
	return out;
}

static struct expr *number_make(struct machine *m, uint64_t number)
{
	return expr_number(m->u, (struct range){ 0 }, (int64_t)number);
}

static void fail(struct machine *m, const char *failure)
{
	if (!m->failure)
		m->failure = failure;
}

static void push(struct machine *m, struct expr *e)
{
	if (e->kind == EXPR_INVALID)
		fail(m, e->text);
	else if (m->depth == STACK_DEPTH)
		fail(m, "its DWARF is too involved");
	else
		m->stack[m->depth++] = e;
}

static struct expr *pop(struct machine *m)
{
	if (m->depth)
		return m->stack[--m->depth];
	fail(m, "its DWARF is damaged");
	return number_make(m, 0);
}

static void pick(struct machine *m, uint64_t index)
{
	if (index < (uint64_t)m->depth)
		push(m, expr_clone(m->u, m->stack[m->depth - 1 - index], NULL));
	else
		fail(m, "its DWARF is damaged");
}

/* Moves the top of the stack down past `count` others. */
static void sink(struct machine *m, int count)
{
	if (m->depth <= count) {
		fail(m, "its DWARF is damaged");
		return;
	}
	for (int at = m->depth - 1; count--; at--) {
		struct expr *top = m->stack[at];

		m->stack[at] = m->stack[at - 1];
		m->stack[at - 1] = top;
	}
}

static unsigned address_size(const struct machine *m)
{
	uint8_t size = CTYPE_POINTER_SIZE;
	Dwarf_Die unit;

	dwarf_cu_die(m->attribute->cu, &unit, NULL, NULL, &size, NULL, NULL, NULL);
	return size;
}

static struct expr *number_read(struct machine *m, struct location location, unsigned size)
{
	if (size & (size - 1))
		return expr_invalid(m->u, (struct range){ 0 }, "its DWARF is too involved");
	location.type = ctype_new(&m->debug->types, CTYPE_INTEGER, "unsigned", size);
	return location_read(m->u, location, (struct range){ 0 });
}

static struct location register_get(struct machine *m, uint64_t number)
{
	if (!m->point)
		return location_invalid(m->u, "it is kept in a register");
	return register_locate(m->u, m->access->regs,
			       address_size(m) == 4 ? register_from_i386(number) : number);
}

static void register_push(struct machine *m, uint64_t number, uint64_t offset)
{
	push(m, number_read(m, register_get(m, number), address_size(m)));
	push(m, expr_with(m->u, OP_ADD, pop(m), (int64_t)offset));
}

static void end(struct machine *m, struct location location)
{
	m->result = location;
	m->ended = true;
}

/* Pushes what another program works out, or what the register that it names holds. */
static void program_push(struct machine *m, const Dwarf_Op *ops, size_t count)
{
	struct location location = program_run(m, ops, count);

	if (location.kind == LOCATION_MEMORY && location.space != SPACE_FRAME && !location.symbol)
		push(m, location.expr);
	else
		push(m, number_read(m, location, address_size(m)));
}

static bool at_entry(const struct machine *m)
{
	return m->point && m->point->address == m->point->symbol->address &&
	       !strstr(m->point->symbol->name, ".cold");
}

static void call_frame_push(struct machine *m)
{
	Dwarf_CFI *(*const tables[])(Dwfl_Module *, Dwarf_Addr *) = { dwfl_module_eh_cfi,
								      dwfl_module_dwarf_cfi };

	for (unsigned i = 0; m->point && i < G_N_ELEMENTS(tables); i++) {
		Dwarf_Addr bias;
		Dwarf_CFI *table = tables[i](m->debug->module, &bias);
		g_autofree Dwarf_Frame *frame = NULL;
		Dwarf_Op *ops;
		size_t count;

		if (table &&
		    !dwarf_cfi_addrframe(table, m->point->address + m->debug->bias - bias,
					 &frame) &&
		    !dwarf_frame_cfa(frame, &ops, &count) && count) {
			program_push(m, ops, count);
			return;
		}
	}
	fail(m, "it is on the stack, and the file does not describe the frame");
}

static void frame_base_push(struct machine *m, int64_t offset)
{
	Dwarf_Die function, unit, subprogram;
	Dwarf_Attribute base;
	Dwarf_Op *ops;
	size_t count;

	if (m->point)
		function = m->point->function;
	if (!m->point || m->in_frame_base ||
	    !subprogram_find(dwarf_diecu(&function, &unit, NULL, NULL), m->point->address,
			     &subprogram) ||
	    dwarf_getlocation_addr(dwarf_attr(&subprogram, DW_AT_frame_base, &base),
				   m->point->address, &ops, &count, 1) <= 0) {
		fail(m, "it is on the stack, and the file does not describe the frame");
		return;
	}
	/* A single location is given for the whole function, but holds only after its prologue. */
	if (at_entry(m) && (offset < 0 || ops->atom != DW_OP_call_frame_cfa))
		fail(m, NOT_STORED_YET);
	m->in_frame_base = true;
	program_push(m, ops, count);
	m->in_frame_base = false;
	push(m, expr_with(m->u, OP_ADD, pop(m), offset));
}

static void entry_value_push(struct machine *m, const Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;

	if (!at_entry(m) || dwarf_getlocation_attr(m->attribute, op, &inner) ||
	    dwarf_getlocation(&inner, &ops, &count))
		fail(m, "its register has been reused by now");
	else
		program_push(m, ops, count);
}

/* The address of a kernel symbol is added later, so nothing can be worked out from it here. */
static void address_push(struct machine *m, const Dwarf_Op *op)
{
	Dwarf_Addr address = op->number;
	Dwarf_Attribute indirect;
	struct location location;

	if (op->atom != DW_OP_addr && (dwarf_getlocation_attr(m->attribute, op, &indirect) ||
				       dwarf_formaddr(&indirect, &address)))
		fail(m, "its DWARF is damaged");
	location = m->access->global(m->u, m->access, m->debug, address, m->type);
	if (location.kind == LOCATION_INVALID)
		fail(m, location.failure);
	else if (location.symbol)
		end(m, location);
	else
		push(m, location.expr);
}

static struct location block_locate(struct unit *u, const Dwarf_Block *block)
{
	int64_t bits = 0;

	if (block->length > sizeof(bits))
		return location_invalid(u, "it is a constant that is too large to read");
	memcpy(&bits, block->data, block->length);
	return location_value(NULL, expr_number(u, (struct range){ 0 }, bits));
}

static bool arithmetic_run(struct machine *m, unsigned atom)
{
	static const enum op binary[] = {
		[DW_OP_plus] = OP_ADD,	       [DW_OP_minus] = OP_SUBTRACT,
		[DW_OP_mul] = OP_MULTIPLY,     [DW_OP_div] = OP_DIVIDE,
		[DW_OP_and] = OP_BIT_AND,      [DW_OP_or] = OP_BIT_OR,
		[DW_OP_xor] = OP_BIT_XOR,      [DW_OP_shl] = OP_SHIFT_LEFT,
		[DW_OP_shra] = OP_SHIFT_RIGHT, [DW_OP_shr] = OP_SHIFT_RIGHT_UNSIGNED,
		[DW_OP_eq] = OP_EQUAL,	       [DW_OP_ne] = OP_NOT_EQUAL,
		[DW_OP_lt] = OP_LESS,	       [DW_OP_le] = OP_LESS_EQUAL,
		[DW_OP_gt] = OP_GREATER,       [DW_OP_ge] = OP_GREATER_EQUAL,
	};
	struct expr *right;

	if (atom >= G_N_ELEMENTS(binary) || binary[atom] == OP_NONE)
		return false;
	right = pop(m);
	push(m, expr_binary(m->u, binary[atom], pop(m), right));
	return true;
}

static bool operand_run(struct machine *m, const Dwarf_Op *op)
{
	unsigned atom = op->atom;

	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		push(m, number_make(m, atom - DW_OP_lit0));
	else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
		push(m, number_make(m, op->number));
	else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
		register_push(m, atom - DW_OP_breg0, op->number);
	else if (atom == DW_OP_bregx)
		register_push(m, op->number, op->number2);
	else if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31)
		end(m, register_get(m, atom - DW_OP_reg0));
	else if (atom == DW_OP_regx)
		end(m, register_get(m, op->number));
	else if (atom == DW_OP_addr || atom == DW_OP_addrx || atom == DW_OP_GNU_addr_index)
		address_push(m, op);
	else if (atom == DW_OP_fbreg)
		frame_base_push(m, (int64_t)op->number);
	else if (atom == DW_OP_call_frame_cfa)
		call_frame_push(m);
	else if (atom == DW_OP_entry_value || atom == DW_OP_GNU_entry_value)
		entry_value_push(m, op);
	else
		return false;
	return true;
}

static void operation_run(struct machine *m, const Dwarf_Op *op)
{
	Dwarf_Block block;

	if (operand_run(m, op) || arithmetic_run(m, op->atom))
		return;
	switch (op->atom) {
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		pick(m, op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over);
		break;
	case DW_OP_drop:
		pop(m);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		sink(m, op->atom == DW_OP_swap ? 1 : 2);
		break;
	case DW_OP_plus_uconst:
		push(m, expr_with(m->u, OP_ADD, pop(m), (int64_t)op->number));
		break;
	case DW_OP_neg:
	case DW_OP_not:
		push(m,
		     expr_with(m->u, op->atom == DW_OP_neg ? OP_MULTIPLY : OP_BIT_XOR, pop(m), -1));
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		push(m, number_read(m, location_memory(NULL, m->debug->types.space, pop(m)),
				    op->atom == DW_OP_deref ? address_size(m) : op->number));
		break;
	case DW_OP_stack_value:
		end(m, location_value(NULL, pop(m)));
		break;
	case DW_OP_implicit_value:
		if (dwarf_getlocation_implicit_value(m->attribute, op, &block))
			fail(m, "its DWARF is damaged");
		else
			end(m, block_locate(m->u, &block));
		break;
	case DW_OP_nop:
	case DW_OP_GNU_uninit:
		break;
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
	case DW_OP_GNU_parameter_ref:
		fail(m, OPTIMIZED_OUT);
		break;
	default:
		fail(m, arena_printf(m->u->arena,
				     "it takes the DWARF operation %#x, which is not supported",
				     op->atom));
	}
}

/* One that has no pieces. */
static struct location program_run(struct machine *outer, const Dwarf_Op *ops, size_t count)
{
	struct machine m = *outer;

	m.depth = 0;
	m.ended = false;
	m.failure = !count		      ? OPTIMIZED_OUT
		    : count > MOST_OPERATIONS ? "its DWARF is too involved"
					      : NULL;
	for (size_t i = 0; i < count && !m.failure; i++) {
		if (!m.ended)
			operation_run(&m, &ops[i]);
		else if (m.result.symbol && ops[i].atom == DW_OP_stack_value)
			m.result.kind = LOCATION_VALUE;
		else if (ops[i].atom != DW_OP_GNU_uninit)
			fail(&m, "its DWARF is too involved");
	}
	if (!m.ended && !m.failure)
		end(&m, location_memory(NULL, m.debug->types.space, pop(&m)));
	return m.failure ? location_invalid(m.u, "%s", m.failure) : m.result;
}

static struct location pieces_run(struct machine *m, const Dwarf_Op *ops, size_t count)
{
	struct location whole = { .kind = LOCATION_INVALID };
	size_t start = 0;

	for (size_t i = 0; i < count; i++) {
		bool in_bits = ops[i].atom == DW_OP_bit_piece;
		struct location piece;

		if (!in_bits && ops[i].atom != DW_OP_piece)
			continue;
		piece = program_run(m, ops + start, i - start);
		if (piece.symbol)
			piece = location_invalid(m->u, OPTIMIZED_OUT);
		piece.bit_offset += in_bits ? ops[i].number2 : 0;
		location_add_piece(m->u, &whole, piece,
				   in_bits ? ops[i].number : ops[i].number * 8);
		start = i + 1;
	}
	return start ? whole : program_run(m, ops, count);
}

static struct location constant_locate(struct unit *u, Dwarf_Attribute *constant)
{
	Dwarf_Block block;

	if (!dwarf_formblock(constant, &block))
		return block_locate(u, &block);
	if (dwarf_formstring(constant))
		return location_invalid(u, OPTIMIZED_OUT);
	return location_value(NULL, expr_number(u, (struct range){ 0 }, die_constant(constant)));
}

static struct location attribute_locate(struct machine *m)
{
	uint64_t address = m->point ? m->point->address : 0;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_getlocation_addr(m->attribute, address, &ops, &count, 1) > 0)
		return pieces_run(m, ops, count);
	return location_invalid(m->u, OPTIMIZED_OUT);
}

struct location die_locate(struct debug *debug, const struct code_point *point,
			   const struct debug_access *access, Dwarf_Die *variable)
{
	Dwarf_Attribute attribute;
	struct machine m = { .u = debug->types.unit,
			     .debug = debug,
			     .point = point,
			     .access = access,
			     .type = die_type(debug, variable),
			     .attribute = &attribute };
	struct location location;

	if (dwarf_attr_integrate(variable, DW_AT_location, &attribute))
		location = attribute_locate(&m);
	else if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
		location = constant_locate(m.u, &attribute);
	else
		location = location_invalid(m.u, OPTIMIZED_OUT);
	location.type = m.type;
	return location;
}
