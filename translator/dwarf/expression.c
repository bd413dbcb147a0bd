/*
 * DWARF's location expressions. They are programs for a stack machine, which is run here on
 * expressions instead of numbers, so that the handler is left with only loads and arithmetic.
 */
#include "translator/arch/provenance.h"
#include "translator/dwarf/compiler.h"
#include "translator/dwarf/die.h"
#include "translator/location/pieces.h"
#include "translator/tree/tree.h"

#include <string.h>

enum {
	STACK_DEPTH = 32,
	/* Shuffling copies expressions, so a long program could make a huge one. */
	MOST_OPERATIONS = 64,
	MOST_FORKS = 3,
};

#define TOO_INVOLVED "its DWARF is too involved"

/* The type of a number on the stack. Size 0 is an address's, whose sign each operation picks. */
struct form {
	unsigned size;
	bool is_signed, is_real;
};

struct slot {
	struct expr *expr;
	struct form form;
};

struct machine {
	struct unit *u;
	struct debug *debug;
	const struct code_point *point;
	const struct debug_access *access;
	const struct ctype *type;
	Dwarf_Attribute *attribute;
	bool in_frame_base, in_call_frame, in_pointee;
	bool is_checked; /* the caller makes sure that the place has been filled by now */

	struct slot stack[STACK_DEPTH];
	int depth, forks;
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
		fail(m, TOO_INVOLVED);
	else
		m->stack[m->depth++] = (struct slot){ .expr = e };
}

static void push_as(struct machine *m, struct expr *e, struct form form)
{
	push(m, e);
	if (!m->failure)
		m->stack[m->depth - 1].form = form;
}

static struct form top_form(const struct machine *m)
{
	return m->depth ? m->stack[m->depth - 1].form : (struct form){ 0 };
}

static struct expr *pop_bits(struct machine *m)
{
	if (m->depth)
		return m->stack[--m->depth].expr;
	fail(m, "its DWARF is damaged");
	return number_make(m, 0);
}

static struct expr *pop(struct machine *m)
{
	if (top_form(m).is_real)
		fail(m, "the compiler has kept only a formula for it, in floating point");
	return pop_bits(m);
}

static void pick(struct machine *m, uint64_t index)
{
	const struct slot *slot =
		index < (uint64_t)m->depth ? &m->stack[m->depth - 1 - index] : NULL;

	if (slot)
		push_as(m, expr_clone(m->u, slot->expr, NULL), slot->form);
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
		struct slot top = m->stack[at];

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
		return expr_invalid(m->u, (struct range){ 0 }, TOO_INVOLVED);
	location.type = ctype_new(&m->debug->types, CTYPE_INTEGER, "unsigned", size);
	return location_read(m->u, location, (struct range){ 0 });
}

static unsigned register_number(const struct machine *m, uint64_t number)
{
	return register_from_dwarf(m->u->arch, number, address_size(m) == 4);
}

static struct location register_get(struct machine *m, uint64_t number)
{
	if (!m->point)
		return location_invalid(m->u, "it is kept in a register");
	number = register_number(m, number);
	/* Compilers do not follow the x87's stack as it turns. */
	if (m->debug->types.space != SPACE_USER || number >= m->u->arch->registers->first_stacked)
		return register_locate(m->u, m->access->regs, number);
	return register_locate_user(m->u, m->access->regs, number);
}

/* LLVM counts from the stack and frame pointers as they are once the frame has been made. */
static void frame_check(struct machine *m, uint64_t number)
{
	if (m->point && !m->in_call_frame && m->point->compiler.maker == MAKER_LLVM &&
	    m->debug->types.space == SPACE_USER &&
	    !frame_is_made(m->point, register_number(m, number), m->in_frame_base))
		fail(m, NOT_STORED_YET);
}

static void register_push(struct machine *m, uint64_t number, uint64_t offset)
{
	frame_check(m, number);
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
	return m->point && point_starts_function(m->point);
}

static void call_frame_push(struct machine *m)
{
	g_autofree Dwarf_Frame *frame = m->point ? frame_find(m->debug, m->point->address) : NULL;
	Dwarf_Op *ops;
	size_t count;

	if (!frame || dwarf_frame_cfa(frame, &ops, &count) || !count) {
		fail(m, "it is on the stack, and the file does not describe the frame");
		return;
	}
	m->in_call_frame = true;
	program_push(m, ops, count);
	m->in_call_frame = false;
}

static void frame_base_push(struct machine *m, int64_t offset)
{
	Dwarf_Die unit, subprogram;
	Dwarf_Attribute base;
	Dwarf_Op *ops;
	size_t count;

	if (!m->point || m->in_frame_base ||
	    !subprogram_find(dwarf_diecu(m->point->die, &unit, NULL, NULL), m->point->address,
			     &subprogram) ||
	    dwarf_getlocation_addr(die_expression(&subprogram, DW_AT_frame_base, &base),
				   m->point->address, &ops, &count, 1) <= 0) {
		fail(m, "it is on the stack, and the file does not describe the frame");
		return;
	}
	/* A single location is given for the whole function, but holds only after its prologue. */
	if (at_entry(m) && !m->is_checked && (offset < 0 || ops->atom != DW_OP_call_frame_cfa))
		fail(m, NOT_STORED_YET);
	m->in_frame_base = true;
	if (ops->atom >= DW_OP_reg0 && ops->atom <= DW_OP_reg31)
		frame_check(m, ops->atom - DW_OP_reg0);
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
		fail(m, REUSED);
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

static struct location bytes_locate(struct unit *u, const void *bytes, size_t size)
{
	struct location whole = { .kind = LOCATION_PIECES };

	for (size_t at = 0; at < size; at += sizeof(int64_t)) {
		size_t length = MIN(size - at, sizeof(int64_t));
		int64_t bits = 0;

		memcpy(&bits, (const char *)bytes + at, length);
		location_add_piece(u, &whole,
				   location_value(NULL, expr_number(u, (struct range){ 0 }, bits)),
				   length * 8);
	}
	return pieces_simplify(whole, size);
}

/* Arithmetic is done in 64 bits, so what is above a narrower number's own is junk until this. */
static struct expr *extend(struct machine *m, struct expr *e, unsigned size, bool is_signed)
{
	int64_t spare = 64 - 8 * (size ? size : address_size(m));

	return expr_with(m->u, is_signed ? OP_SHIFT_RIGHT : OP_SHIFT_RIGHT_UNSIGNED,
			 expr_with(m->u, OP_SHIFT_LEFT, e, spare), spare);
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
		[DW_OP_mod] = OP_REMAINDER,
	};
	enum op op = atom < G_N_ELEMENTS(binary) ? binary[atom] : OP_NONE;
	bool compares = op >= OP_EQUAL, divides = op == OP_DIVIDE || op == OP_REMAINDER;
	struct expr *left, *right;
	struct form form;
	bool is_signed;

	if (op == OP_NONE)
		return false;
	right = pop(m);
	form = top_form(m);
	left = pop(m);
	is_signed = op == OP_SHIFT_RIGHT || (op != OP_SHIFT_RIGHT_UNSIGNED &&
					     (form.size ? form.is_signed : op != OP_REMAINDER));
	if (compares || divides || op == OP_SHIFT_RIGHT || op == OP_SHIFT_RIGHT_UNSIGNED) {
		left = extend(m, left, form.size, is_signed);
		right = extend(m, right, form.size, is_signed);
	}
	/* A script compares and divides only with signs. */
	if ((compares || divides) && !is_signed && (form.size ? form.size : address_size(m)) == 8) {
		if (divides)
			fail(m, TOO_INVOLVED);
		left = expr_with(m->u, OP_BIT_XOR, left, INT64_MIN);
		right = expr_with(m->u, OP_BIT_XOR, right, INT64_MIN);
	}
	push_as(m, expr_binary(m->u, op, left, right), compares ? (struct form){ 0 } : form);
	return true;
}

static void unary_run(struct machine *m, const Dwarf_Op *op)
{
	struct form form = top_form(m);
	struct expr *e = pop(m), *sign;

	if (op->atom == DW_OP_abs) {
		e = extend(m, e, form.size, true);
		sign = expr_with(m->u, OP_SHIFT_RIGHT, expr_clone(m->u, e, NULL), 63);
		e = expr_binary(m->u, OP_MULTIPLY, e, expr_with(m->u, OP_BIT_OR, sign, 1));
	} else if (op->atom == DW_OP_plus_uconst) {
		e = expr_with(m->u, OP_ADD, e, (int64_t)op->number);
	} else {
		e = expr_with(m->u, op->atom == DW_OP_neg ? OP_MULTIPLY : OP_BIT_XOR, e, -1);
	}
	push_as(m, e, form);
}

static struct form form_find(struct machine *m, const Dwarf_Op *op, uint64_t type_offset)
{
	struct form form = { 0 };
	uint64_t encoding;
	Dwarf_Die type;

	if (!type_offset)
		return form;
	if (dwarf_getlocation_die(m->attribute, op, &type) ||
	    dwarf_tag(&type) != DW_TAG_base_type) {
		fail(m, "its DWARF is damaged");
		return form;
	}
	encoding = die_number(&type, DW_AT_encoding, 0);
	form = (struct form){ die_number(&type, DW_AT_byte_size, 0),
			      encoding == DW_ATE_signed || encoding == DW_ATE_signed_char,
			      encoding == DW_ATE_float };
	if (form.size && form.size <= sizeof(int64_t))
		return form;
	fail(m, TOO_INVOLVED);
	return (struct form){ 0 };
}

static void typed_push(struct machine *m, struct location location, struct form form)
{
	push_as(m, number_read(m, location, form.size ? form.size : address_size(m)), form);
}

static bool typed_run(struct machine *m, const Dwarf_Op *op)
{
	struct form from = top_form(m), to;
	Dwarf_Attribute constant;
	Dwarf_Block block;

	switch (op->atom) {
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		to = form_find(m, op, op->number2);
		/* Gcc names only the first of a pair. */
		if (to.size > address_size(m) &&
		    register_is_general(m->u->arch, register_number(m, op->number)))
			fail(m, TOO_INVOLVED);
		typed_push(m, register_get(m, op->number), to);
		return true;
	case DW_OP_deref_type:
	case DW_OP_GNU_deref_type:
		typed_push(m, location_memory(NULL, m->debug->types.space, pop(m)),
			   form_find(m, op, op->number2));
		return true;
	case DW_OP_const_type:
	case DW_OP_GNU_const_type:
		if (dwarf_getlocation_attr(m->attribute, op, &constant) ||
		    dwarf_formblock(&constant, &block))
			fail(m, "its DWARF is damaged");
		else
			typed_push(m, bytes_locate(m->u, block.data, block.length),
				   form_find(m, op, op->number));
		return true;
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		to = form_find(m, op, op->number);
		if (to.is_real)
			fail(m, TOO_INVOLVED);
		push_as(m, extend(m, pop(m), from.size, from.is_signed), to);
		return true;
	case DW_OP_reinterpret:
	case DW_OP_GNU_reinterpret:
		push_as(m, pop_bits(m), form_find(m, op, op->number));
		return true;
	default:
		return false;
	}
}

static struct location attributes_locate(struct machine *m, Dwarf_Die *variable);

/* A pointer that is gone, to an object that is not. */
static void implicit_pointer_end(struct machine *m, const Dwarf_Op *op)
{
	struct location pointer = location_value(
		NULL, expr_invalid(m->u, (struct range){ 0 },
				   "the compiler has kept only what this points to"));
	struct location *pointee = arena_new(m->u->arena, struct location), whole;
	struct machine inner = *m;
	Dwarf_Die target;

	if (m->in_pointee || m->is_checked || (int64_t)op->number2 < 0 ||
	    dwarf_getlocation_die(m->attribute, op, &target)) {
		fail(m, OPTIMIZED_OUT);
		return;
	}
	inner.in_pointee = true;
	whole = attributes_locate(&inner, &target);
	if (!location_found(&whole) || whole.symbol || op->number2 >= whole.type->size) {
		fail(m, OPTIMIZED_OUT);
		return;
	}
	pieces_append(m->u, pointee, whole, op->number2 * 8, (whole.type->size - op->number2) * 8);
	pointer.pointee = pointee;
	end(m, pointer);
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
	struct form form;

	if (operand_run(m, op) || arithmetic_run(m, op->atom) || typed_run(m, op))
		return;
	switch (op->atom) {
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		pick(m, op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over);
		break;
	case DW_OP_drop:
		pop_bits(m);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		sink(m, op->atom == DW_OP_swap ? 1 : 2);
		break;
	case DW_OP_plus_uconst:
	case DW_OP_neg:
	case DW_OP_not:
	case DW_OP_abs:
		unary_run(m, op);
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		push(m, number_read(m, location_memory(NULL, m->debug->types.space, pop(m)),
				    op->atom == DW_OP_deref ? address_size(m) : op->number));
		break;
	case DW_OP_stack_value:
		form = top_form(m);
		end(m, location_value(NULL, form.size && !form.is_real
						    ? extend(m, pop(m), form.size, form.is_signed)
						    : pop_bits(m)));
		break;
	case DW_OP_implicit_value:
		if (dwarf_getlocation_implicit_value(m->attribute, op, &block))
			fail(m, "its DWARF is damaged");
		else
			end(m, bytes_locate(m->u, block.data, block.length));
		break;
	case DW_OP_nop:
	case DW_OP_GNU_uninit:
		break;
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		implicit_pointer_end(m, op);
		break;
	case DW_OP_GNU_parameter_ref:
		fail(m, OPTIMIZED_OUT);
		break;
	default:
		fail(m, arena_printf(m->u->arena,
				     "it takes the DWARF operation %#x, which is not supported",
				     op->atom));
	}
}

static struct location operations_run(struct machine *m, const Dwarf_Op *ops, size_t count);

/* How many operations a jump passes over, counting itself. */
static size_t jump_length(struct machine *m, const Dwarf_Op *ops, size_t count)
{
	const unsigned jump_bytes = 3;
	size_t length = 1;

	if ((int16_t)ops->number < 0)
		fail(m, TOO_INVOLVED);
	while (length < count &&
	       ops[length].offset < ops->offset + jump_bytes + (int16_t)ops->number)
		length++;
	return length;
}

/* Runs both ways, and leaves the choice to the handler. */
static struct location branch_run(struct machine *m, const Dwarf_Op *ops, size_t count)
{
	struct form form = top_form(m);
	struct expr *test = extend(m, pop(m), form.size, false);
	size_t length = jump_length(m, ops, count);
	struct location taken, passed;
	struct machine other;

	if (m->forks++ == MOST_FORKS)
		fail(m, TOO_INVOLVED);
	other = *m;
	taken = operations_run(&other, ops + length, count - length);
	passed = operations_run(m, ops + 1, count - 1);
	if (taken.kind != LOCATION_VALUE || passed.kind != LOCATION_VALUE || taken.symbol ||
	    passed.symbol || taken.pointee || passed.pointee)
		return location_invalid(m->u, TOO_INVOLVED);
	return location_value(NULL, expr_make(m->u, EXPR_TERNARY, test->range, test, taken.expr,
					      expr_clone(m->u, passed.expr, NULL), NULL));
}

static struct location operations_run(struct machine *m, const Dwarf_Op *ops, size_t count)
{
	for (size_t i = 0; i < count && !m->failure; i++) {
		if (m->ended && m->result.symbol && ops[i].atom == DW_OP_stack_value)
			m->result.kind = LOCATION_VALUE;
		else if (m->ended && ops[i].atom != DW_OP_GNU_uninit)
			fail(m, TOO_INVOLVED);
		else if (ops[i].atom == DW_OP_bra)
			return branch_run(m, ops + i, count - i);
		else if (ops[i].atom == DW_OP_skip)
			i += jump_length(m, ops + i, count - i) - 1;
		else
			operation_run(m, &ops[i]);
	}
	if (!m->ended && !m->failure)
		end(m, location_memory(NULL, m->debug->types.space, pop(m)));
	return m->failure ? location_invalid(m->u, "%s", m->failure) : m->result;
}

/* One that has no pieces. */
static struct location program_run(struct machine *outer, const Dwarf_Op *ops, size_t count)
{
	struct machine m = *outer;

	m.depth = 0;
	m.ended = false;
	m.failure = !count ? OPTIMIZED_OUT : count > MOST_OPERATIONS ? TOO_INVOLVED : NULL;
	return operations_run(&m, ops, count);
}

/* So that what lies beyond a register or a value is never taken for the rest of a larger object. */
static struct location location_bound(struct machine *m, struct location location)
{
	struct location whole = { 0 };

	if (!location_found(&location) || location.symbol || m->type->size <= sizeof(int64_t) ||
	    (location.kind == LOCATION_MEMORY && location.space != SPACE_FRAME))
		return location;
	pieces_append(m->u, &whole, location, 0, m->type->size * 8);
	return whole;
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
		pieces_append(m->u, &whole, piece, in_bits ? ops[i].number2 : 0,
			      in_bits ? ops[i].number : ops[i].number * 8);
		start = i + 1;
	}
	if (!start)
		return location_bound(m, program_run(m, ops, count));
	return whole.pieces.count ? whole : location_invalid(m->u, OPTIMIZED_OUT);
}

static struct location constant_locate(struct machine *m, Dwarf_Attribute *constant)
{
	const char *text = dwarf_formstring(constant);
	Dwarf_Block block;

	if (!dwarf_formblock(constant, &block))
		return location_bound(m, bytes_locate(m->u, block.data, block.length));
	if (text)
		return location_invalid(m->u, OPTIMIZED_OUT);
	return location_bound(m, location_value(NULL, number_make(m, die_constant(constant))));
}

/* What is left of a location once the known faults of a program's compiler are allowed for. */
static struct location location_review(struct machine *m, Dwarf_Die *variable, const Dwarf_Op *ops,
				       size_t count, struct location location)
{
	if (m->point->compiler.maker == MAKER_GO)
		return count && ops[count - 1].atom == DW_OP_piece
			       ? go_pieces_arrange(m->u, variable, location)
			       : location;
	if (m->point->compiler.maker == MAKER_LLVM)
		location = llvm_location_review(m->point, variable, ops, count, location);
	else if (!(m->is_checked && function_is_plain(m->point)) &&
		 pointer_is_lost(m->point, variable, &location))
		return location_invalid(m->u, REUSED);
	if (m->is_checked)
		return location;
	location = stale_parts_drop(m->point, variable, location, m->type->size);
	if (dwarf_tag(variable) == DW_TAG_formal_parameter)
		return unused_parameter_drop(m->point, location, m->type);
	return location;
}

static struct location expression_locate(struct machine *m, Dwarf_Die *variable,
					 const Dwarf_Op *ops, size_t count)
{
	struct location location = pieces_run(m, ops, count);

	if (m->point && m->debug->types.space == SPACE_USER && location_found(&location))
		location = location_review(m, variable, ops, count, location);
	location.type = m->type;
	return location;
}

static struct location attributes_locate(struct machine *m, Dwarf_Die *variable)
{
	uint64_t address = m->point ? m->point->address : 0;
	Dwarf_Attribute attribute;
	struct location location;
	Dwarf_Op *ops;
	size_t count;

	m->type = die_type(m->debug, variable);
	m->attribute = &attribute;
	if (die_expression(variable, DW_AT_location, &attribute))
		location = dwarf_getlocation_addr(&attribute, address, &ops, &count, 1) > 0
				   ? expression_locate(m, variable, ops, count)
				   : location_invalid(m->u, OPTIMIZED_OUT);
	else if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
		location = constant_locate(m, &attribute);
	else
		location = location_invalid(m->u, OPTIMIZED_OUT);
	m->attribute = NULL;
	location.type = m->type;
	return location;
}

struct location die_locate(struct debug *debug, const struct code_point *point,
			   const struct debug_access *access, Dwarf_Die *variable)
{
	struct machine m = { debug->types.unit, debug, point, .access = access };

	return attributes_locate(&m, variable);
}

struct location die_locate_by(const struct code_point *point, const struct debug_access *access,
			      Dwarf_Die *variable, const Dwarf_Op *ops, size_t count)
{
	struct machine m = { point->debug->types.unit, point->debug, point, .access = access };
	Dwarf_Attribute attribute;

	m.type = die_type(m.debug, variable);
	m.attribute = die_expression(variable, DW_AT_location, &attribute);
	m.is_checked = true;
	return expression_locate(&m, variable, ops, count);
}
