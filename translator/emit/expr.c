/* Expressions and their operators. */
#include "translator/emit/emit.h"
#include "translator/front/regex.h"

#include <inttypes.h>
#include <string.h>

typedef struct value evaluate_fn(struct frame *f, struct expr *e);

static const char *const c_operators[] = {
	[OP_ADD] = "+",	   [OP_SUBTRACT] = "-",	   [OP_MULTIPLY] = "*", [OP_BIT_AND] = "&",
	[OP_BIT_OR] = "|", [OP_BIT_XOR] = "^",	   [OP_EQUAL] = "==",	[OP_NOT_EQUAL] = "!=",
	[OP_LESS] = "<",   [OP_LESS_EQUAL] = "<=", [OP_GREATER] = ">",	[OP_GREATER_EQUAL] = ">=",
	[OP_AND] = "&&",   [OP_OR] = "||",	   [OP_PLUS] = "+",	[OP_NEGATE] = "-",
	[OP_NOT] = "!",	   [OP_COMPLEMENT] = "~",
};

static struct value truth(const char *code)
{
	return (struct value){ .code = code, .form = FORM_NUMBER, .boolean = true };
}

static const char *wide(struct frame *f, struct value v)
{
	return v.boolean ? code_printf(f, "(s64)%s", v.code) : v.code;
}

void emit_divisor_check(struct frame *f, enum op op, struct value divisor, struct range range)
{
	bool is_positive_literal = *divisor.code >= '1' && *divisor.code <= '9';

	if ((op != OP_DIVIDE && op != OP_REMAINDER) || is_positive_literal)
		return;
	code_line(f, "if (!tl_is_divisor(c, %s))", divisor.code);
	code_line(f, "\t%s", code_fail(f, range));
}

struct value emit_arithmetic(struct frame *f, enum op op, struct value a, struct value b)
{
	const char *x = wide(f, a), *y = wide(f, b);

	switch (op) {
	case OP_DIVIDE:
		return value_number(code_printf(f, "tl_divide(%s, %s)", x, y));
	case OP_REMAINDER:
		return value_number(code_printf(f, "tl_remainder(%s, %s)", x, y));
	case OP_SHIFT_LEFT:
		return value_number(code_printf(f, "(s64)((u64)%s << (%s & 63))", x, y));
	case OP_SHIFT_RIGHT:
		return value_number(code_printf(f, "(%s >> (%s & 63))", x, y));
	case OP_SHIFT_RIGHT_UNSIGNED:
		return value_number(code_printf(f, "(s64)((u64)%s >> (%s & 63))", x, y));
	default:
		return value_number(code_printf(f, "(%s %s %s)", x, c_operators[op], y));
	}
}

struct value emit_concat(struct frame *f, struct value a, struct value b, struct range range)
{
	a = value_as_string(f, a);
	b = value_as_string(f, b);

	struct value joined = value_compute(f, FORM_STRING,
					    code_printf(f, "tl_concat(c, %s, %s)", a.code, b.code));

	code_uses_scratch(f);
	code_check(f, range);
	return joined;
}

static const char *name_equality(struct frame *f, struct value name, const char *literal)
{
	struct tl_name padded = { 0 };
	size_t length = strlen(literal);

	if (length >= sizeof(padded))
		return "0";
	memcpy(&padded, literal, length);
	return code_printf(f, "tl_name_is(%s, %#llxULL, %#llxULL, %zu)", name.code, padded.words[0],
			   padded.words[1], length);
}

static const char *string_equality(struct frame *f, struct value a, struct value b)
{
	if (a.literal && !b.literal)
		return string_equality(f, b, a);
	if (a.form == FORM_NAME && b.literal)
		return name_equality(f, a, b.literal);
	if (b.literal && !*b.literal)
		return code_printf(f, "!%s.length", a.code);
	a = value_as_string(f, a);
	b = value_as_string(f, b);
	return code_printf(f, "tl_equal(%s, %s)", a.code, b.code);
}

static struct value emit_comparison(struct frame *f, struct expr *e, struct value a, struct value b)
{
	const char *op = c_operators[e->op];

	if (a.form == FORM_NUMBER)
		return truth(code_printf(f, "(%s %s %s)", a.code, op, b.code));
	if (expr_inspects_operands(e)) {
		a = value_expand(f, a, e->range);
		b = value_expand(f, b, e->range);
	}
	if (e->op == OP_EQUAL || e->op == OP_NOT_EQUAL)
		return truth(code_printf(f, "%s%s", e->op == OP_EQUAL ? "" : "!",
					 string_equality(f, a, b)));
	a = value_as_string(f, a);
	b = value_as_string(f, b);
	return truth(code_printf(f, "(tl_compare(%s, %s) %s 0)", a.code, b.code, op));
}

/* An operand that is evaluated only sometimes: the statements that it needs, and its value. */
struct arm {
	const char *statements;
	struct value value;
};

static struct arm emit_arm(struct frame *f, struct expr *e, enum form form, evaluate_fn *evaluate)
{
	GString *outer = code_divert(f);
	bool locked = f->locked;
	struct arm arm;

	f->indent++;
	arm.value = evaluate(f, e);
	if (form == FORM_STRING)
		arm.value = value_own(f, arm.value, form, e->range);
	f->indent--;
	f->locked = locked;
	arm.statements = code_take(f, outer);
	return arm;
}

static struct value emit_logical(struct frame *f, struct expr *e, evaluate_fn *evaluate)
{
	struct value left = evaluate(f, e->args.items[0]);
	struct arm right = emit_arm(f, e->args.items[1], FORM_NUMBER, evaluate);

	if (!*right.statements)
		return truth(code_printf(f, "(%s %s %s)", left.code, c_operators[e->op],
					 right.value.code));

	struct value result = value_compute(f, FORM_NUMBER, code_printf(f, "%s != 0", left.code));

	code_open(f, "if (%s%s)", e->op == OP_AND ? "" : "!", result.code);
	g_string_append(f->out, right.statements);
	code_line(f, "%s = %s != 0;", result.code, right.value.code);
	code_close(f);
	return result;
}

static void finish_arm(struct frame *f, struct arm arm, struct value result)
{
	g_string_append(f->out, arm.statements);
	if (result.form != FORM_VOID)
		code_line(f, "%s = %s;", result.code, arm.value.code);
}

static struct value emit_ternary(struct frame *f, struct expr *e, evaluate_fn *evaluate)
{
	enum form form = form_of_type(e->type);
	struct value condition = evaluate(f, e->args.items[0]);
	struct arm yes = emit_arm(f, e->args.items[1], form, evaluate);
	struct arm no = emit_arm(f, e->args.items[2], form, evaluate);
	struct value result = value_zero(form);

	if (form == FORM_NUMBER && !*yes.statements && !*no.statements)
		return value_number(code_printf(f, "(%s ? %s : %s)", condition.code,
						wide(f, yes.value), wide(f, no.value)));
	if (form != FORM_VOID)
		result = value_compute(f, form, result.code);
	code_open(f, "if (%s)", condition.code);
	finish_arm(f, yes, result);
	code_else(f);
	finish_arm(f, no, result);
	code_close(f);
	return result;
}

static bool is_logical(const struct expr *e)
{
	return e->kind == EXPR_BINARY && (e->op == OP_AND || e->op == OP_OR);
}

static struct value emit_binary(struct frame *f, struct expr *e)
{
	if (is_logical(e))
		return emit_logical(f, e, emit_expr);

	const struct value *v = emit_operands(f, e, 0);

	if (e->op == OP_CONCAT)
		return emit_concat(f, v[0], v[1], e->range);
	if (e->op >= OP_EQUAL)
		return emit_comparison(f, e, v[0], v[1]);
	emit_divisor_check(f, e->op, v[1], e->range);
	return emit_arithmetic(f, e->op, v[0], v[1]);
}

static struct value emit_unary(struct frame *f, struct expr *e)
{
	struct value v = emit_expr(f, e->args.items[0]);

	if (e->op == OP_NOT)
		return truth(code_printf(f, "!%s", v.code));
	return value_number(code_printf(f, "(%s%s)", c_operators[e->op], wide(f, v)));
}

static struct value emit_match(struct frame *f, struct expr *e)
{
	struct regex regex = regex_compile(f->u->arena, e->text);
	struct value s =
		value_expand(f, value_as_string(f, emit_expr(f, e->args.items[0])), e->range);
	const char *program = code_fresh(f, "regex");
	g_autoptr(GString) words = g_string_new(NULL);

	for (size_t i = 0; i < regex.length; i++)
		g_string_append_printf(words, " %u,", regex.program[i]);
	code_line(f, "static const u16 %s[] = {%s };", program, words->str);

	struct value matched = value_compute(
		f, FORM_NUMBER, code_printf(f, "tl_match(c, %s, %s)", s.code, program));

	f->needs |= NEED_ACTIONS;
	code_uses_scratch(f);
	code_check(f, e->range);
	return matched;
}

static struct value emit_sequence(struct frame *f, struct expr *e)
{
	struct value last = value_zero(FORM_VOID);

	list_each(part, &e->args)
		last = emit_expr(f, part);
	return last;
}

static struct value constant(const char *code)
{
	return (struct value){ .code = code, .form = FORM_NUMBER, .stable = true };
}

/* A string such as $$name is kept with the probe, so that all of a wildcard's sites share code. */
static struct value emit_string(struct frame *f, const struct expr *e)
{
	struct routine *r = f->routine;

	if (r->kind != HANDLER_EVENT || !e->of_site)
		return value_literal(f, e->text);
	list_add(f->u->arena, &r->texts, e->text);
	return (struct value){ .code = code_printf(f, "probe->texts[%d]", r->texts.count - 1),
			       .form = FORM_STRING,
			       .stable = true };
}

static struct value emit_node(struct frame *f, struct expr *e)
{
	switch (e->kind) {
	case EXPR_NUMBER:
		return constant(c_number(f->u, e->number));
	case EXPR_STRING:
		return emit_string(f, e);
	case EXPR_ARGUMENT:
		return constant(code_printf(f, "arg%" PRId64, e->number));
	case EXPR_WILDCARD:
		return value_zero(FORM_VOID);
	case EXPR_VARIABLE:
		return emit_read(f, e);
	case EXPR_UNARY:
		return emit_unary(f, e);
	case EXPR_BINARY:
		return emit_binary(f, e);
	case EXPR_TERNARY:
		return emit_ternary(f, e, emit_expr);
	case EXPR_SEQUENCE:
		return emit_sequence(f, e);
	case EXPR_ASSIGN:
		return emit_assign(f, e);
	case EXPR_SAMPLE:
		return emit_sample(f, e);
	case EXPR_IN:
		return emit_membership(f, e->args.items[0]);
	case EXPR_MATCH:
		return emit_match(f, e);
	case EXPR_CALL:
		return e->function->body ? emit_call(f, e) : emit_operation(f, e);
	case EXPR_EXTRACT:
		return emit_extract(f, e);
	case EXPR_HISTOGRAM:
		return emit_histogram_text(f, e);
	case EXPR_BUCKET:
		return emit_bucket(f, e);
	case EXPR_TABLE:
	case EXPR_PRINT:
	case EXPR_LOAD:
	case EXPR_STORE:
	case EXPR_EMBEDDED:
		return emit_operation(f, e);
	default:
		g_assert_not_reached();
	}
}

static struct value note_tokens(const struct frame *f, const struct expr *e, struct value v)
{
	v.has_tokens = f->half == HALF_KERNEL && e->tokens;
	return v;
}

struct value emit_expr(struct frame *f, struct expr *e)
{
	const char *stripe = locked_stripe(f, e);

	return stripe ? constant(stripe) : note_tokens(f, e, emit_node(f, e));
}

struct value emit_full_expr(struct frame *f, struct expr *e)
{
	/* What a test such as `pid() == target() && seen[tid()]` turns away takes no lock. */
	if (is_logical(e))
		return emit_logical(f, e, emit_full_expr);
	if (e->kind == EXPR_TERNARY)
		return note_tokens(f, e, emit_ternary(f, e, emit_full_expr));
	emit_locking(f, e);
	return emit_expr(f, e);
}
