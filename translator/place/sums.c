/*
 * Finds the sums that cannot fall, because nothing that is added to them can be negative. A local
 * or a function is taken to be so until some value that it is given may not be, so the search
 * repeats until it finds no more. Overflow is left aside, as it is for any counter.
 */
#include "translator/place/plan.h"
#include "translator/tree/known.h"

struct search {
	GHashTable *negative; /* the locals, functions and sums that may be given such a value */
	GPtrArray *facts;     /* expressions that a condition has shown not to be negative here */
	const struct function *function;
};

static bool is_known(const struct search *s, const struct expr *e)
{
	for (unsigned i = 0; i < s->facts->len; i++)
		if (s->facts->pdata[i] && expr_same(s->facts->pdata[i], e))
			return true;
	return false;
}

static bool call_is_natural(const struct search *s, const struct expr *call)
{
	for (const struct function *f = call->function; f; f = f->next_overload)
		if (f->body ? g_hash_table_contains(s->negative, f) : !function_is(f, KNOWN_STRLEN))
			return false;
	return true;
}

static bool is_natural(const struct search *s, const struct expr *e);

static bool is_between(const struct expr *e, int low, int high)
{
	return e->kind == EXPR_NUMBER && e->number >= low && e->number <= high;
}

/* A long shift to the left, or one that is undone, is there to reach the sign. */
static bool operation_is_natural(const struct search *s, const struct expr *e)
{
	const struct expr *left = e->args.items[0], *right = e->args.items[1];

	switch (e->op) {
	case OP_NONE:
		return is_natural(s, right);
	case OP_SUBTRACT:
		return false;
	case OP_BIT_AND:
		return is_natural(s, left) || is_natural(s, right);
	case OP_REMAINDER:
		return is_natural(s, left);
	case OP_SHIFT_LEFT:
		return is_between(right, 0, 30) && is_natural(s, left);
	case OP_SHIFT_RIGHT:
		return left->op != OP_SHIFT_LEFT && is_natural(s, left);
	case OP_SHIFT_RIGHT_UNSIGNED:
		return is_between(right, 1, 63) || is_natural(s, left);
	default:
		return e->op >= OP_EQUAL || (is_natural(s, left) && is_natural(s, right));
	}
}

/* Whether it is never negative. */
static bool is_natural(const struct search *s, const struct expr *e)
{
	struct expr *const *args = e->args.items;

	if (is_known(s, e))
		return true;
	switch (e->kind) {
	case EXPR_NUMBER:
		return e->number >= 0;
	case EXPR_VARIABLE:
		return !e->variable->is_global && !g_hash_table_contains(s->negative, e->variable);
	case EXPR_LOAD:
		return !e->access.is_signed;
	case EXPR_UNARY:
		return e->op == OP_NOT || (e->op == OP_PLUS && is_natural(s, args[0]));
	case EXPR_BINARY:
	case EXPR_ASSIGN:
		return operation_is_natural(s, e);
	case EXPR_TERNARY:
		return is_natural(s, args[1]) && is_natural(s, args[2]);
	case EXPR_SEQUENCE:
		return is_natural(s, args[e->args.count - 1]);
	case EXPR_CALL:
		return call_is_natural(s, e);
	default:
		return false;
	}
}

/* Whether it may have another value the next time, though no local has changed. */
static bool is_unsteady(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_NUMBER:
	case EXPR_ARGUMENT:
	case EXPR_UNARY:
	case EXPR_BINARY:
		return false;
	case EXPR_VARIABLE:
		return e->variable->is_global;
	case EXPR_LOAD:
		return e->access.space != SPACE_FRAME;
	default:
		return true;
	}
}

static bool is_assignment(const struct expr *e)
{
	return e->kind == EXPR_ASSIGN;
}

/* Of `greater` > `lesser`, or >=. */
static void bound_learn(struct search *s, struct expr *greater, const struct expr *lesser,
			bool is_strict)
{
	if (lesser->kind == EXPR_NUMBER ? lesser->number >= -is_strict : is_natural(s, lesser))
		if (!expr_any(greater, is_unsteady))
			g_ptr_array_add(s->facts, greater);
}

static void condition_learn(struct search *s, struct expr *e, bool holds)
{
	struct expr **args = e->args.items;

	if (expr_any(e, is_assignment))
		return;
	if (e->op == OP_NOT) {
		condition_learn(s, args[0], !holds);
	} else if (e->op == (holds ? OP_AND : OP_OR)) {
		condition_learn(s, args[0], holds);
		condition_learn(s, args[1], holds);
	} else if (e->op >= OP_LESS && e->op <= OP_GREATER_EQUAL) {
		bool is_first = (e->op >= OP_GREATER) == holds;

		bound_learn(s, args[!is_first], args[is_first],
			    (e->op == OP_LESS || e->op == OP_GREATER) == holds);
	}
}

static bool expr_mentions(const struct expr *e, const struct variable *variable)
{
	list_each(operand, &e->args)
		if (expr_mentions(operand, variable))
			return true;
	return e->variable == variable;
}

static void facts_forget(const struct use *use, void *data)
{
	const struct search *s = data;
	const struct variable *written = use_written(use);
	const struct expr *e = use->at;
	bool stores = e->kind == EXPR_STORE ||
		      (e->kind == EXPR_CALL && e->function->plan->deeds & DOES_STORE);

	for (unsigned i = 0; i < s->facts->len; i++)
		if (s->facts->pdata[i] &&
		    (stores || (written && expr_mentions(s->facts->pdata[i], written))))
			s->facts->pdata[i] = NULL;
}

static void value_give(struct search *s, const void *receiver, const struct expr *value)
{
	if (!is_natural(s, value))
		g_hash_table_add(s->negative, (void *)receiver);
}

static void use_search(const struct use *use, void *data)
{
	struct search *s = data;
	const struct expr *e = use->at;

	if (use->how & USE_RECEIVE)
		g_hash_table_add(s->negative, e->variable);
	else if (e->kind == EXPR_ASSIGN)
		value_give(s, e->args.items[0]->variable, e);
	else if (e->kind == EXPR_SAMPLE)
		value_give(s, e->args.items[0]->variable, e->args.items[1]);
	for (const struct function *f = e->function; f; f = f->next_overload)
		for (int i = 0; i < e->args.count; i++)
			value_give(s, f->parameters.items[i], e->args.items[i]);
}

static bool stmt_leaves(const struct stmt *st)
{
	if (st && st->kind == STMT_BLOCK && st->stmts.count)
		return stmt_leaves(st->stmts.items[st->stmts.count - 1]);
	return st && (st->kind == STMT_NEXT || st->kind == STMT_RETURN || st->kind == STMT_BREAK ||
		      st->kind == STMT_CONTINUE);
}

static void stmt_search(struct search *s, struct stmt *st);

/* What is learned in code that may not run, or not to its end, holds only there. */
static void branch_search(struct search *s, struct stmt *branch, struct expr *condition, bool holds)
{
	unsigned known = s->facts->len;

	if (condition)
		condition_learn(s, condition, holds);
	if (branch)
		stmt_search(s, branch);
	g_ptr_array_set_size(s->facts, (int)known);
}

static void stmt_search(struct search *s, struct stmt *st)
{
	struct expr *condition = st->kind == STMT_IF ? st->expr : NULL;

	if (st->kind == STMT_LOOP || st->kind == STMT_FOREACH)
		stmt_uses(st, facts_forget, s);
	else
		stmt_own_uses(st, facts_forget, s);
	stmt_own_uses(st, use_search, s);
	if (st->kind == STMT_RETURN && st->expr)
		value_give(s, s->function, st->expr);
	list_each(inner, &st->stmts)
		stmt_search(s, inner);
	branch_search(s, st->body, condition, true);
	branch_search(s, st->other, condition, false);
	if (condition && !st->other && stmt_leaves(st->body))
		condition_learn(s, condition, false);
}

static void program_search(struct unit *u, struct search *s)
{
	list_each(probe, &u->probes)
		branch_search(s, probe->body, NULL, false);
	list_each(function, &u->functions) {
		s->function = function;
		branch_search(s, function->body, NULL, false);
		/* Embedded C may pass anything. */
		list_each(call, &function->accesses)
			list_each(parameter, &call->function->parameters)
				g_hash_table_add(s->negative, parameter);
	}
}

void sums_find_rising(struct unit *u)
{
	g_autoptr(GHashTable) negative = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) facts = g_ptr_array_new();
	struct search s = { negative, facts, NULL };
	bool has_sums = false;

	list_each(global, &u->globals)
		has_sums |= global->aggregate == TL_AGGREGATE_SUM;
	for (unsigned found = ~0u; has_sums && found != g_hash_table_size(negative);) {
		found = g_hash_table_size(negative);
		program_search(u, &s);
	}
	list_each(global, &u->globals)
		if (global->aggregate == TL_AGGREGATE_SUM &&
		    !g_hash_table_contains(negative, global))
			global->plan->description.flags |= TL_GLOBAL_RISES;
}
