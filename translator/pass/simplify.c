/*
 * Constant conditions, so that code which @defined rules out need not make sense. Arithmetic is
 * left to the back ends: what it means is stated once, in lowering.
 */
#include "translator/pass/prune.h"
#include "translator/pass/walk.h"
#include "translator/tree/use.h"

#include <string.h>

struct simplifier {
	struct unit *u;
	bool typed;
};

static bool is_doubtful(const struct expr *e)
{
	return e->kind == EXPR_INVALID || !range_is_users(e->range);
}

/* Whether code that cannot run may be dropped yet. Either part may be NULL. */
static bool code_may_go(const struct simplifier *sim, struct stmt *s, struct expr *e)
{
	return sim->typed || (!s && !e) || stmt_any_expr(s, is_doubtful) ||
	       expr_any(e, is_doubtful);
}

static void expr_become_number(struct unit *u, struct expr *e, int64_t number)
{
	*e = *expr_number(u, e->range, number);
}

/* As far as can be seen at a glance. */
static bool may_have_effect(const struct expr *e)
{
	return expr_own_effect(e) != EFFECT_NONE;
}

static void logic_simplify(const struct simplifier *sim, struct expr *e)
{
	struct expr *left = e->args.items[0], *right = e->args.items[1];
	bool decisive = e->op == OP_OR;

	if (left->kind == EXPR_NUMBER && !!left->number == decisive) {
		if (right->kind == EXPR_NUMBER || code_may_go(sim, NULL, right))
			expr_become_number(sim->u, e, decisive);
	} else if (left->kind == EXPR_NUMBER && right->kind == EXPR_NUMBER) {
		expr_become_number(sim->u, e, !!right->number);
	} else if (right->kind == EXPR_NUMBER && !!right->number == decisive) {
		if (!expr_any(left, may_have_effect) && code_may_go(sim, NULL, left))
			expr_become_number(sim->u, e, decisive);
	}
}

static void comparison_simplify(struct unit *u, struct expr *e)
{
	const struct expr *left = e->args.items[0], *right = e->args.items[1];
	int order;

	if (left->kind == EXPR_NUMBER && right->kind == EXPR_NUMBER)
		order = (left->number > right->number) - (left->number < right->number);
	else if (left->kind == EXPR_STRING && right->kind == EXPR_STRING)
		order = strcmp(left->text, right->text);
	else
		return;
	expr_become_number(u, e, op_holds(e->op, order));
}

static void expr_simplify(struct expr *e, void *data)
{
	const struct simplifier *sim = data;
	struct unit *u = sim->u;
	const struct expr *first = e->args.count ? e->args.items[0] : NULL;

	if (!first)
		return;
	if (e->kind == EXPR_BINARY && (e->op == OP_AND || e->op == OP_OR))
		logic_simplify(sim, e);
	else if (e->kind == EXPR_BINARY && e->op >= OP_EQUAL && e->op <= OP_GREATER_EQUAL)
		comparison_simplify(u, e);
	else if (first->kind != EXPR_NUMBER)
		return;
	else if (e->kind == EXPR_TERNARY &&
		 code_may_go(sim, NULL, e->args.items[first->number ? 2 : 1]))
		*e = *e->args.items[first->number ? 1 : 2];
	else if (e->kind == EXPR_UNARY && e->op == OP_NOT)
		expr_become_number(u, e, !first->number);
}

static bool stmt_always_leaves(const struct stmt *s)
{
	while (s->kind == STMT_BLOCK && s->stmts.count)
		s = s->stmts.items[s->stmts.count - 1];
	return s->kind == STMT_NEXT || s->kind == STMT_RETURN || s->kind == STMT_BREAK ||
	       s->kind == STMT_CONTINUE;
}

static struct stmt *effect_new(struct unit *u, struct expr *e, struct range range)
{
	return stmt_of(u, e ? STMT_EXPR : STMT_BLOCK, range, e);
}

/* The arms of a ?: whose value goes unused need not have one. */
static bool choice_spell_out(struct stmt *s, void *data)
{
	struct unit *u = ((struct simplifier *)data)->u;

	if (s->kind == STMT_EXPR && s->expr->kind == EXPR_TERNARY) {
		struct expr **args = s->expr->args.items;

		s->kind = STMT_IF;
		s->expr = args[0];
		s->body = effect_new(u, args[1], args[1]->range);
		s->other = effect_new(u, args[2], args[2]->range);
	}
	return true;
}

static void block_simplify(const struct simplifier *sim, struct stmt *block)
{
	bool left = false;
	int count = 0;

	list_each(s, &block->stmts) {
		if (!left || !code_may_go(sim, s, NULL))
			block->stmts.items[count++] = s;
		left = left || stmt_always_leaves(s);
	}
	block->stmts.count = count;
}

static void stmt_simplify(struct stmt *s, void *data)
{
	const struct simplifier *sim = data;
	bool constant = s->expr && s->expr->kind == EXPR_NUMBER;
	bool holds = constant && s->expr->number;

	if (s->kind == STMT_IF && constant && code_may_go(sim, holds ? s->other : s->body, NULL)) {
		const struct stmt *taken = holds ? s->body : s->other;

		*s = taken ? *taken : *effect_new(sim->u, NULL, s->range);
	} else if (s->kind == STMT_LOOP && constant && !holds &&
		   code_may_go(sim, s->body, s->step)) {
		*s = *effect_new(sim->u, s->init, s->range);
	} else if (s->kind == STMT_BLOCK) {
		block_simplify(sim, s);
	}
}

void constants_simplify(struct unit *u, bool typed)
{
	struct simplifier sim = { u, typed };

	program_walk(
		u, &(struct visitor){ choice_spell_out, stmt_simplify, NULL, expr_simplify, &sim });
}
