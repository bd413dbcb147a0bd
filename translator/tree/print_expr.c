/* Expressions as script text, with brackets around every operand that has an operator. */
#include "abi/text.h"
#include "translator/tree/print.h"
#include "translator/tree/spelling.h"

#include <inttypes.h>

static void string_print(GString *out, const char *text)
{
	g_autofree char *escaped = g_strescape(text, NULL);

	g_string_append_printf(out, "\"%s\"", escaped);
}

static bool needs_brackets(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_NUMBER:
		return e->number < 0;
	case EXPR_UNARY:
	case EXPR_BINARY:
	case EXPR_TERNARY:
	case EXPR_ASSIGN:
	case EXPR_SAMPLE:
	case EXPR_IN:
	case EXPR_IN_RANGE:
	case EXPR_MATCH:
	case EXPR_ADDRESS:
		return true;
	default:
		return false;
	}
}

static void operand_print(GString *out, const struct expr *e, int index)
{
	const struct expr *operand = e->args.items[index];
	bool brackets = needs_brackets(operand);

	g_string_append(out, brackets ? "(" : "");
	expr_print(out, operand);
	g_string_append(out, brackets ? ")" : "");
}

static void operands_print(GString *out, const struct expr *e, const char *open, const char *close)
{
	g_string_append(out, open);
	for (int i = 0; i < e->args.count; i++) {
		g_string_append(out, i ? ", " : "");
		expr_print(out, e->args.items[i]);
	}
	g_string_append(out, close);
}

static void amount_print(GString *out, const char *prefix, int amount)
{
	if (amount == FORMAT_STAR)
		g_string_append_printf(out, "%s*", prefix);
	else if (amount != FORMAT_ABSENT)
		g_string_append_printf(out, "%s%d", prefix, amount);
}

static void piece_print(GString *out, const struct format_piece *piece)
{
	static const struct {
		unsigned flag;
		char letter;
	} flags[] = { { TL_FORMAT_LEFT, '-' },
		      { TL_FORMAT_PLUS, '+' },
		      { TL_FORMAT_SPACE, ' ' },
		      { TL_FORMAT_ALTERNATE, '#' },
		      { TL_FORMAT_ZERO, '0' } };

	if (!piece->conversion) {
		for (const char *c = piece->text; *c; c++)
			g_string_append_len(out, *c == '%' ? "%%" : c, *c == '%' ? 2 : 1);
		return;
	}
	g_string_append_c(out, '%');
	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
		if (piece->flags & flags[i].flag)
			g_string_append_c(out, flags[i].letter);
	amount_print(out, "", piece->width);
	amount_print(out, ".", piece->precision);
	g_string_append_c(out, piece->conversion);
}

static void format_print(GString *out, const struct expr *e)
{
	g_autoptr(GString) format = g_string_new(NULL);

	list_each(piece, &e->format->pieces)
		piece_print(format, piece);
	g_string_append(out, e->type == TYPE_STRING ? "sprintf(" : "printf(");
	string_print(out, format->str);
	operands_print(out, e, e->args.count ? ", " : "", ")");
}

static void assignment_print(GString *out, const struct expr *e)
{
	const char *op = op_spellings[e->op];

	if (e->step == STEP_PREFIX)
		g_string_append_printf(out, "%s%s", op, op);
	operand_print(out, e, 0);
	if (e->step == STEP_POSTFIX)
		g_string_append_printf(out, "%s%s", op, op);
	if (e->step != STEP_NONE)
		return;
	g_string_append_printf(out, " %s= ", op);
	expr_print(out, e->args.items[1]);
}

static void infix_print(GString *out, const struct expr *e, const char *op)
{
	operand_print(out, e, 0);
	g_string_append_printf(out, " %s ", op);
	if (e->args.count > 1)
		operand_print(out, e, 1);
}

static void access_print(GString *out, const struct expr *e)
{
	static const char *const spaces[] = { "kernel", "user", "frame", "vector" };

	g_string_append_printf(out, "@%s_%s_%c%d", e->kind == EXPR_LOAD ? "load" : "store",
			       spaces[e->access.space], e->access.is_signed ? 's' : 'u',
			       e->access.size * 8);
	operands_print(out, e, "(", ")");
}

static const char *variable_name(const struct expr *e)
{
	return e->variable ? e->variable->name : e->text;
}

/* What only passes make. Where the language has no way to say it, it looks like an operator. */
static void reduced_print(GString *out, const struct expr *e)
{
	switch (e->kind) {
	case EXPR_PRINT:
		format_print(out, e);
		break;
	case EXPR_TABLE:
		g_string_append_printf(out, "print(%s", variable_name(e));
		operands_print(out, e, e->args.count ? ", " : "", ")");
		break;
	case EXPR_EXTRACT:
		g_string_append_printf(out, "@%s", extractor_spellings[e->extractor]);
		operands_print(out, e, "(", ")");
		break;
	case EXPR_HISTOGRAM:
		g_string_append_printf(out, "@histogram%" PRId64, e->number);
		operands_print(out, e, "(", ")");
		break;
	case EXPR_ARGUMENT:
		g_string_append_printf(out, "@argument(%" PRId64 ")", e->number);
		break;
	case EXPR_LOAD:
	case EXPR_STORE:
		access_print(out, e);
		break;
	case EXPR_INVALID:
		g_string_append(out, "@invalid");
		break;
	default:
		operands_print(out, e, "(", ")");
	}
}

static void postfix_print(GString *out, const struct expr *e)
{
	operand_print(out, e, 0);
	if (e->kind == EXPR_MEMBER) {
		g_string_append_printf(out, "->%s", e->text);
	} else if (e->kind == EXPR_PRETTY) {
		g_string_append(out, e->args.items[0]->kind == EXPR_VARIABLE ? " " : "");
		for (int64_t i = 0; i < e->number; i++)
			g_string_append_c(out, '$');
	} else {
		g_string_append_c(out, '[');
		expr_print(out, e->args.items[1]);
		g_string_append_c(out, ']');
	}
}

void expr_print(GString *out, const struct expr *e)
{
	switch (e->kind) {
	case EXPR_NUMBER:
		g_string_append_printf(out, "%" PRId64, e->number);
		break;
	case EXPR_STRING:
		string_print(out, e->text);
		break;
	case EXPR_VARIABLE:
		g_string_append(out, variable_name(e));
		if (e->args.count)
			operands_print(out, e, "[", "]");
		break;
	case EXPR_WILDCARD:
		g_string_append_c(out, '*');
		break;
	case EXPR_UNARY:
	case EXPR_ADDRESS:
		g_string_append(out, e->kind == EXPR_UNARY ? op_spellings[e->op] : "&");
		operand_print(out, e, 0);
		break;
	case EXPR_BINARY:
	case EXPR_SAMPLE:
		infix_print(out, e, e->kind == EXPR_BINARY ? op_spellings[e->op] : "<<<");
		break;
	case EXPR_TERNARY:
		infix_print(out, e, "?");
		g_string_append(out, " : ");
		operand_print(out, e, 2);
		break;
	case EXPR_ASSIGN:
		assignment_print(out, e);
		break;
	case EXPR_IN:
		operands_print(out, e->args.items[0], "[", "] in ");
		g_string_append(out, variable_name(e->args.items[0]));
		break;
	case EXPR_IN_RANGE:
		operand_print(out, e, 1);
		g_string_append(out, " in ");
		operand_print(out, e, 0);
		break;
	case EXPR_MATCH:
		infix_print(out, e, "=~");
		string_print(out, e->text);
		break;
	case EXPR_CALL:
	case EXPR_OPERATOR:
		g_string_append_printf(out, "%s%s", e->kind == EXPR_CALL ? "" : "@", e->text);
		operands_print(out, e, "(", ")");
		break;
	case EXPR_EMBEDDED:
		g_string_append_printf(out, "%%{%s%%}", e->text);
		break;
	case EXPR_TARGET:
		g_string_append_printf(out, "$%s", e->text);
		break;
	case EXPR_MEMBER:
	case EXPR_INDEX:
	case EXPR_BUCKET:
	case EXPR_PRETTY:
		postfix_print(out, e);
		break;
	default:
		reduced_print(out, e);
	}
}
