#include "translator/pass/heading.h"
#include "translator/tree/known.h"

#include <string.h>

/* Every output has to take it, and Prometheus keeps names that start with __ for itself. */
static const char *heading_make(struct unit *u, const char *text)
{
	char *heading = arena_printf(u->arena, "%.*s", TL_MAX_HEADING, text + strspn(text, "@$_"));

	return g_ascii_isalpha(*heading) ? g_strcanon(heading, TL_HEADING_BYTES, '_') : NULL;
}

/* Its result is its first argument in another form, so that has the better name. */
static bool call_converts(const struct expr *call)
{
	return call->args.count && (g_str_has_prefix(call->text, known_name(KNOWN_KERNEL_STRING)) ||
				    g_str_has_prefix(call->text, known_name(KNOWN_USER_STRING)));
}

static const char *expr_heading(struct unit *u, const struct expr *e);

static const char *operand_heading(struct unit *u, const struct expr *e, int index)
{
	return index < e->args.count ? expr_heading(u, e->args.items[index]) : NULL;
}

static const char *expr_heading(struct unit *u, const struct expr *e)
{
	switch (e->kind) {
	case EXPR_VARIABLE:
	case EXPR_TARGET:
	case EXPR_MEMBER:
		return heading_make(u, e->text);
	case EXPR_CALL:
		return call_converts(e) ? operand_heading(u, e, 0) : heading_make(u, e->text);
	case EXPR_PRINT:
		return e->args.count == 1 ? operand_heading(u, e, 0) : NULL;
	case EXPR_TERNARY:
		return operand_heading(u, e, 1) ?: operand_heading(u, e, 2);
	case EXPR_ASSIGN:
	case EXPR_INDEX:
	case EXPR_ADDRESS:
	case EXPR_PRETTY:
	case EXPR_OPERATOR:
		return operand_heading(u, e, 0);
	default:
		return NULL;
	}
}

/* Keys that would be alike are told apart by what they are of, as prev_pid and next_pid. */
static const char *key_heading(struct unit *u, const struct expr *target, int index)
{
	const struct expr *key = target->args.items[index];
	const char *heading = expr_heading(u, key), *owner = operand_heading(u, key, 0);

	if (!heading || !owner || !strcmp(heading, owner))
		return heading;
	for (int i = 0; i < target->args.count; i++)
		if (i != index && !g_strcmp0(heading, operand_heading(u, target, i)))
			return heading_make(u, arena_printf(u->arena, "%s_%s", owner, heading));
	return heading;
}

/* The time since an earlier reading of a clock has that clock's unit. */
static const char *value_heading(struct unit *u, const struct expr *value)
{
	if (value->kind == EXPR_OPERATOR && value->args.count)
		return value_heading(u, value->args.items[0]);
	if (value->kind == EXPR_BINARY && value->op == OP_SUBTRACT &&
	    value->args.items[0]->kind == EXPR_CALL)
		return operand_heading(u, value, 0);
	return expr_heading(u, value);
}

void headings_take(struct unit *u, const struct expr *assignment)
{
	const struct expr *target = assignment->args.items[0], *value = assignment->args.items[1];
	struct variable *global = target->variable;

	if (target->kind != EXPR_VARIABLE || !global->is_global)
		return;
	for (int i = 0; i < MIN(target->args.count, TL_MAX_KEYS); i++)
		global->key_headings[i] = global->key_headings[i] ?: key_heading(u, target, i);
	global->value_heading = global->value_heading ?: value_heading(u, value);
}
