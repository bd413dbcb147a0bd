/* Expressions and their operators. */
#include "translator/lower/lower.h"

#include <string.h>

typedef struct value evaluate_fn(struct builder *b, struct expr *e);

static const enum tl_opcode opcodes[] = {
	[OP_ADD] = TL_OP_add,
	[OP_SUBTRACT] = TL_OP_sub,
	[OP_MULTIPLY] = TL_OP_mul,
	[OP_DIVIDE] = TL_OP_divide,
	[OP_REMAINDER] = TL_OP_remainder,
	[OP_SHIFT_LEFT] = TL_OP_shift_left,
	[OP_SHIFT_RIGHT] = TL_OP_shift_right,
	[OP_SHIFT_RIGHT_UNSIGNED] = TL_OP_shift_right_unsigned,
	[OP_BIT_AND] = TL_OP_and,
	[OP_BIT_OR] = TL_OP_or,
	[OP_BIT_XOR] = TL_OP_xor,
	[OP_CONCAT] = TL_OP_concat,
	[OP_EQUAL] = TL_OP_eq,
	[OP_NOT_EQUAL] = TL_OP_ne,
	[OP_LESS] = TL_OP_lt,
	[OP_LESS_EQUAL] = TL_OP_le,
	[OP_GREATER] = TL_OP_gt,
	[OP_GREATER_EQUAL] = TL_OP_ge,
};

void lower_divisor_check(struct builder *b, enum op op, struct value divisor, struct range range)
{
	if ((op == OP_DIVIDE || op == OP_REMAINDER) &&
	    (divisor.ir.origin != IR_CONSTANT || !divisor.ir.number))
		attempt(b, range, is_divisor, divisor);
}

struct value lower_arithmetic(struct builder *b, enum op op, struct value x, struct value y,
			      struct range range)
{
	x = value_as_string(b, x);
	y = value_as_string(b, y);

	struct value result = ir_operate(b, opcodes[op], range, VALUES(x, y));

	result.is_truth = op >= OP_EQUAL;
	return result;
}

static struct value compare_with_zero(struct builder *b, enum op op, struct value v)
{
	if (op == OP_NOT_EQUAL && v.is_truth)
		return v;
	return lower_arithmetic(b, op, v, value_number(0), (struct range){ 0 });
}

static struct value name_equality(struct builder *b, struct value name, const char *literal)
{
	struct tl_name padded = { 0 };
	size_t length = strlen(literal);

	if (length >= sizeof(padded))
		return value_number(0);
	memcpy(&padded, literal, length);
	return operate(b, name_is, name, value_number(padded.words[0]),
		       value_number(padded.words[1]), value_number(length));
}

static struct value string_equality(struct builder *b, struct value x, struct value y)
{
	if (ir_is_literal(x.ir) && !ir_is_literal(y.ir))
		return string_equality(b, y, x);
	if (x.ir.kind == TL_KIND_name && ir_is_literal(y.ir))
		return name_equality(b, x, y.ir.text);
	if (ir_is_literal(y.ir) && !*y.ir.text)
		return compare_with_zero(b, OP_EQUAL, operate(b, strlen, x));
	x = value_as_string(b, x);
	y = value_as_string(b, y);
	return operate(b, equal, x, y);
}

static struct value compare_strings(struct builder *b, struct expr *e, struct value x,
				    struct value y)
{
	if (expr_inspects_operands(e)) {
		x = value_expand(b, x, e->range);
		y = value_expand(b, y, e->range);
	}
	if (e->op == OP_EQUAL || e->op == OP_NOT_EQUAL) {
		struct value same = string_equality(b, x, y);

		same.is_truth = true;
		return e->op == OP_EQUAL ? same : compare_with_zero(b, OP_EQUAL, same);
	}
	x = value_as_string(b, x);
	y = value_as_string(b, y);
	return compare_with_zero(b, e->op, operate(b, compare, x, y));
}

/* An operand that is evaluated only sometimes, into `result`. Returns its block. */
static struct ir_block lower_arm(struct builder *b, struct expr *e, struct value result,
				 evaluate_fn *evaluate)
{
	struct ir_block outer = block_begin(b);
	bool locked = b->locked;
	struct value v = evaluate(b, e);

	if (result.is_truth)
		v = compare_with_zero(b, OP_NOT_EQUAL, v);
	if (result.ir.kind != TL_KIND_void)
		ir_assign(b, result, value_own(b, v, result.ir.kind, e->range));
	b->locked = locked;
	return block_end(b, outer);
}

static struct value lower_logical(struct builder *b, struct expr *e, evaluate_fn *evaluate)
{
	struct value result = ir_copy(b, value_number(e->op == OP_OR));
	struct value left = evaluate(b, e->args.items[0]);
	struct ir *choice = ir_add(b, IR_IF, &left, 1);

	result.is_truth = true;
	*(e->op == OP_AND ? &choice->body : &choice->other) =
		lower_arm(b, e->args.items[1], result, evaluate);
	return result;
}

static struct value lower_ternary(struct builder *b, struct expr *e, evaluate_fn *evaluate)
{
	struct value condition = evaluate(b, e->args.items[0]);
	struct value result = value_zero(kind_of_type(e->type));

	if (result.ir.kind != TL_KIND_void)
		result = ir_copy(b, result);

	struct ir *choice = ir_add(b, IR_IF, &condition, 1);

	choice->body = lower_arm(b, e->args.items[1], result, evaluate);
	choice->other = lower_arm(b, e->args.items[2], result, evaluate);
	return result;
}

static bool is_logical(const struct expr *e)
{
	return e->kind == EXPR_BINARY && (e->op == OP_AND || e->op == OP_OR);
}

static struct value lower_binary(struct builder *b, struct expr *e)
{
	if (is_logical(e))
		return lower_logical(b, e, lower_expr);

	const struct value *v = lower_operands(b, e, 0);

	if (e->op >= OP_EQUAL && v[0].ir.kind != TL_KIND_number)
		return compare_strings(b, e, v[0], v[1]);
	lower_divisor_check(b, e->op, v[1], e->range);
	return lower_arithmetic(b, e->op, v[0], v[1], e->range);
}

static struct value lower_unary(struct builder *b, struct expr *e)
{
	struct value v = lower_expr(b, e->args.items[0]);

	if (e->op == OP_NOT)
		return compare_with_zero(b, OP_EQUAL, v);
	if (e->op == OP_COMPLEMENT)
		return operate(b, xor, v, value_number(-1));
	return e->op == OP_NEGATE ? operate(b, sub, value_number(0), v) : v;
}

static struct value lower_sequence(struct builder *b, struct expr *e)
{
	struct value last = value_zero(TL_KIND_void);

	list_each(part, &e->args)
		last = lower_expr(b, part);
	return last;
}

struct value value_site_text(struct builder *b, const char *text)
{
	if (!b->routine || b->routine->kind != HANDLER_EVENT)
		return value_literal(text);

	struct routine_code *code = b->routine->code[HALF_KERNEL];

	list_add(b->u->arena, &code->texts, text);
	return (struct value){ .ir = { IR_SITE_TEXT, TL_KIND_string,
				       .number = code->texts.count - 1 } };
}

static struct value lower_node(struct builder *b, struct expr *e)
{
	switch (e->kind) {
	case EXPR_NUMBER:
		return value_number(e->number);
	case EXPR_STRING:
		return e->of_site ? value_site_text(b, e->text) : value_literal(e->text);
	case EXPR_ARGUMENT:
		return (struct value){ .ir = { IR_ARGUMENT, TL_KIND_number, .number = e->number } };
	case EXPR_WILDCARD:
		return value_zero(TL_KIND_void);
	case EXPR_VARIABLE:
		return lower_read(b, e);
	case EXPR_UNARY:
		return lower_unary(b, e);
	case EXPR_BINARY:
		return lower_binary(b, e);
	case EXPR_TERNARY:
		return lower_ternary(b, e, lower_expr);
	case EXPR_SEQUENCE:
		return lower_sequence(b, e);
	case EXPR_ASSIGN:
		return lower_assign(b, e, true);
	case EXPR_SAMPLE:
		return lower_sample(b, e);
	case EXPR_IN:
		return lower_membership(b, e->args.items[0]);
	case EXPR_MATCH:
		return lower_match(b, e);
	case EXPR_CALL:
		return e->function->body ? lower_call(b, e) : lower_operation(b, e);
	case EXPR_EXTRACT:
		return lower_extract(b, e);
	case EXPR_HISTOGRAM:
		return lower_histogram(b, e, TL_OP_histogram_text);
	case EXPR_BUCKET:
		return lower_bucket(b, e);
	case EXPR_IN_RANGE:
		return lower_in_range(b, e);
	case EXPR_TABLE:
	case EXPR_PRINT:
	case EXPR_LOAD:
	case EXPR_STORE:
	case EXPR_EMBEDDED:
		return lower_operation(b, e);
	default:
		g_assert_not_reached();
	}
}

static struct value note_tokens(const struct builder *b, const struct expr *e, struct value v)
{
	v.has_tokens = b->half == HALF_KERNEL && e->tokens;
	return v;
}

struct value lower_expr(struct builder *b, struct expr *e)
{
	const struct value *stripe = locked_stripe(b, e);

	return stripe ? *stripe : note_tokens(b, e, lower_node(b, e));
}

struct value lower_full_expr(struct builder *b, struct expr *e)
{
	/* What a test such as `pid() == target() && seen[tid()]` turns away takes no lock. */
	if (is_logical(e))
		return lower_logical(b, e, lower_full_expr);
	if (e->kind == EXPR_TERNARY)
		return note_tokens(b, e, lower_ternary(b, e, lower_full_expr));
	lower_locking(b, e);
	return lower_expr(b, e);
}

void lower_effects(struct builder *b, struct expr *e)
{
	if (e->kind != EXPR_ASSIGN) {
		lower_full_expr(b, e);
		return;
	}
	lower_locking(b, e);
	lower_assign(b, e, false);
}
