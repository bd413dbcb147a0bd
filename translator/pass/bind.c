#include "translator/pass/bind.h"
#include "translator/pass/heading.h"
#include "translator/pass/names.h"
#include "translator/pass/print.h"
#include "translator/pass/statistic.h"
#include "translator/tree/tree.h"
#include "translator/variables/reduce.h"

struct block {
	struct unit *u;
	struct function *function; /* NULL in a handler */
	variable_list *own;
	GHashTable *locals; /* those and the parameters, by name */
	bool sealed; /* one of our own functions or probes, which a script's globals must not upset
		      */
	int loops;   /* around the statement in hand */
};

static void variable_bind(struct block *b, struct expr *e)
{
	struct unit *u = b->u;

	if (*e->text == '@') {
		e->variable = names_aggregation(u, e->text, e->range);
		return;
	}
	e->variable = g_hash_table_lookup(b->locals, e->text);
	if (!e->variable)
		e->variable = names_global(u, e->text, e->range, b->sealed);
	if (!e->variable) {
		e->variable = local_add(u, b->own, e->text, e->range);
		g_hash_table_insert(b->locals, (void *)e->text, e->variable);
	}
}

static void function_bind_call(struct block *b, struct expr *e)
{
	struct unit *u = b->u;

	e->function = names_function(u, e, b->function, !range_is_users(e->range));
	if (e->function && (e->function->traits & TRAIT_GURU) && !u->options->guru &&
	    range_is_users(e->range))
		diag_error(u, e->range, "'%s' can harm the system, so it needs guru mode (-g)",
			   e->text);
}

struct expr *call_bind(struct unit *u, struct expr *call)
{
	call->function = names_function(u, call, NULL, true);
	return call;
}

static bool expr_is_target(const struct expr *e)
{
	return e->kind == EXPR_TARGET || e->kind == EXPR_MEMBER ||
	       (e->kind == EXPR_INDEX && expr_is_target(e->args.items[0])) ||
	       (e->kind == EXPR_OPERATOR && target_operator(e->text));
}

static void assignment_check(struct block *b, const struct expr *e)
{
	const struct expr *target = e->args.items[0];

	if (target->kind != EXPR_VARIABLE) {
		if (e->kind == EXPR_SAMPLE || !expr_is_target(target))
			diag_error(b->u, target->range,
				   "only a variable or an array's element can be assigned");
	} else if (range_is_trusted(target->range) && target->variable->is_global &&
		   range_is_users(target->variable->range)) {
		diag_warning(b->u, target->variable->range,
			     "an alias also sets '%s'; rename this global to keep the two apart",
			     target->text);
		diag_note(b->u, target->range, "it is set here");
	}
}

/* The first name in `a[2]->b` is a member's, so it must not be taken for a variable's. */
static void member_quote(struct expr *e)
{
	while (e->kind == EXPR_MEMBER || e->kind == EXPR_INDEX)
		e = e->args.items[0];
	if (e->kind == EXPR_VARIABLE)
		e->kind = EXPR_STRING;
}

static bool expr_enter(struct expr *e, void *data)
{
	struct block *b = data;

	if (e->kind == EXPR_VARIABLE && !e->variable)
		variable_bind(b, e);
	for (int i = 0; e->kind == EXPR_OPERATOR && i < e->args.count; i++)
		if (target_member_argument(e, i))
			member_quote(e->args.items[i]);
	return true;
}

static void expr_leave(struct expr *e, void *data)
{
	struct block *b = data;

	if (e->kind == EXPR_CALL && !e->function && !print_reduce(b->u, b->own, e))
		function_bind_call(b, e);
	if (e->kind == EXPR_ASSIGN || e->kind == EXPR_SAMPLE) {
		assignment_check(b, e);
		headings_take(b->u, e);
		aggregation_assign(b->u, e);
	}
}

static bool stmt_is_loop(const struct stmt *s)
{
	return s->kind == STMT_LOOP || s->kind == STMT_FOREACH;
}

static bool stmt_enter(struct stmt *s, void *data)
{
	struct block *b = data;

	b->loops += stmt_is_loop(s);
	if (s->kind == STMT_RETURN && !b->function)
		diag_error(b->u, s->range,
			   "'return' belongs in a function; 'next' leaves a handler");
	if ((s->kind == STMT_BREAK || s->kind == STMT_CONTINUE) && !b->loops)
		diag_error(b->u, s->range, "'%s' belongs in a loop",
			   s->kind == STMT_BREAK ? "break" : "continue");
	if (s->kind == STMT_BIND)
		diag_error(b->u, s->range,
			   "@bind belongs in an alias's body, outside any statement");
	return true;
}

static void stmt_leave(struct stmt *s, void *data)
{
	struct block *b = data;

	b->loops -= stmt_is_loop(s);
}

static void local_declare(struct block *b, struct variable *local)
{
	if (!local->is_synthetic && !g_hash_table_insert(b->locals, (void *)local->name, local))
		diag_error(b->u, local->range, "two parameters are named '%s'", local->name);
}

void code_bind(struct unit *u, struct probe *probe, struct function *function, struct stmt *s)
{
	g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
	struct block b = { .u = u, .function = function, .locals = locals };

	b.sealed = range_is_trusted(probe ? probe->range : function->range);
	b.own = probe ? &probe->locals : &function->locals;
	if (function)
		list_each(parameter, &function->parameters)
			local_declare(&b, parameter);
	list_each(local, b.own)
		local_declare(&b, local);
	stmt_walk(s, &(struct visitor){ stmt_enter, stmt_leave, expr_enter, expr_leave, &b });
}
