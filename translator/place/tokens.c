/*
 * Follows symbols and stacks through kernel code. They travel as tokens for as long as they are
 * only joined, stored and printed. Looking at the text of a kernel token expands it on the spot,
 * and looking at that of a user token cannot be done there at all.
 */
#include "translator/place/plan.h"
#include "translator/tree/known.h"
#include "translator/tree/tree.h"

struct tracer {
	struct unit *u;
	struct routine *routine;
	bool changed;
};

static void tokens_add(struct tracer *t, unsigned *set, unsigned tokens)
{
	t->changed |= (tokens & ~*set) != 0;
	*set |= tokens;
}

static unsigned operand_tokens(const struct expr *e, int first)
{
	unsigned tokens = 0;

	for (int i = first; i < e->args.count; i++)
		tokens |= e->args.items[i]->tokens;
	return tokens;
}

static unsigned trace_call(struct tracer *t, const struct expr *e)
{
	unsigned tokens = 0;

	for (const struct function *f = e->function; f; f = f->next_overload) {
		tokens |= (f->traits & TOKEN_TRAITS) | f->plan->result_tokens;
		if (f->traits & TRAIT_OPAQUE)
			tokens |= operand_tokens(e, 0);
		for (int i = 0; f->body && i < e->args.count; i++)
			tokens_add(t, &f->parameters.items[i]->plan->tokens,
				   e->args.items[i]->tokens);
	}
	return tokens;
}

static void trace_write(struct tracer *t, const struct expr *target, unsigned tokens)
{
	tokens_add(t, &target->variable->plan->tokens, tokens);
	tokens_add(t, &target->variable->plan->key_tokens, operand_tokens(target, 0));
}

static void trace_expr(struct expr *e, void *data)
{
	struct tracer *t = data;
	unsigned tokens;

	switch (e->kind) {
	case EXPR_VARIABLE:
		tokens = e->variable->plan->tokens;
		break;
	case EXPR_ASSIGN:
	case EXPR_SAMPLE:
		trace_write(t, e->args.items[0], e->args.items[1]->tokens);
		tokens = operand_tokens(e, e->op == OP_NONE);
		break;
	case EXPR_CALL:
		tokens = trace_call(t, e);
		break;
	default:
		tokens = operand_tokens(e, 0);
	}
	e->tokens = e->type == TYPE_STRING ? tokens : 0;
}

static void trace_stmt(struct stmt *s, void *data)
{
	struct tracer *t = data;

	if (s->kind == STMT_RETURN && s->expr)
		tokens_add(t, &t->routine->result_tokens, s->expr->tokens);
	if (s->kind != STMT_FOREACH || s->expr->kind != EXPR_VARIABLE)
		return;

	const struct variable_plan *array = s->expr->variable->plan;

	list_each(key, &s->each->keys)
		if (key->type == TYPE_STRING)
			trace_write(t, key, array->key_tokens);
	if (s->each->value)
		trace_write(t, s->each->value, array->tokens);
}

static void walk_kernel_code(struct tracer *t, const struct visitor *visitor)
{
	list_each(r, &t->u->plan->functions) {
		t->routine = r;
		if (r->in_kernel)
			stmt_walk(r->body, visitor);
	}
	list_each(r, &t->u->plan->handlers) {
		t->routine = r;
		if (r->in_kernel)
			stmt_walk(r->body, visitor);
	}
}

void tokens_trace(struct unit *u)
{
	struct tracer t = { .u = u };
	const struct visitor visitor = { .after_expr = trace_expr,
					 .after_stmt = trace_stmt,
					 .data = &t };

	list_each(r, &u->plan->handlers)
		if (r->in_kernel)
			u->plan->tokens |= r->deeds & TOKEN_TRAITS;
	if (!u->plan->tokens)
		return;
	do {
		t.changed = false;
		walk_kernel_code(&t, &visitor);
	} while (t.changed);
}

static bool is_empty_string(const struct expr *e)
{
	return e->kind == EXPR_STRING && !*e->text;
}

bool expr_inspects_operands(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_MATCH:
		return true;
	case EXPR_BINARY:
		return e->op != OP_CONCAT && !is_empty_string(e->args.items[0]) &&
		       !is_empty_string(e->args.items[1]);
	case EXPR_CALL:
		return !e->function->body && !(e->function->traits & (TRAIT_OPAQUE | TRAIT_USER));
	default:
		return false;
	}
}

static void refuse_user_tokens(struct unit *u, const struct expr *e, const char *action)
{
	list_each(operand, &e->args) {
		if (!(operand->tokens & TRAIT_USER_SYMBOL))
			continue;
		diag_error(
			u, operand->range,
			"an event handler cannot %s a user-space name or stack: staprun supplies "
			"the text later",
			action);
		diag_note(u, e->range,
			  "print it, or count by it and look at the keys in a report: "
			  "n[usymname(uaddr())]++ here, and foreach (name in n) in 'probe end'");
		return;
	}
}

static bool call_does(const struct expr *e, unsigned deeds)
{
	return e->kind == EXPR_CALL && e->function->plan->deeds & deeds;
}

/* Of the results of ustack(), only the first is an address. */
static bool is_frame_mark(const struct expr *e)
{
	const struct expr *depth = e->args.count ? e->args.items[0] : NULL;

	return call_does(e, TRAIT_SNAPSHOT) && function_is(e->function, KNOWN_USTACK) && depth &&
	       (depth->kind != EXPR_NUMBER || depth->number);
}

static void warn_of_frame_marks(struct unit *u, const struct expr *e)
{
	if (e->kind == EXPR_ASSIGN || call_does(e, TRAIT_USER_SYMBOL))
		return;
	list_each(operand, &e->args)
		if (is_frame_mark(operand))
			diag_warning(u, operand->range,
				     "this stands for a frame that staprun finds later, and is not "
				     "its address; pass it to usymname() or usymdata(), or use "
				     "ucallers()");
}

/* A number that comes from a snapshot may be a mark, however deep in functions it was made. */
static void note_frame_marks(struct plan *plan, const struct expr *e)
{
	if (is_frame_mark(e))
		plan->naming |= TL_MAKES_MARKS;
	list_each(operand, &e->args)
		if (e->kind == EXPR_STORE && operand->type == TYPE_LONG &&
		    call_does(operand, TRAIT_SNAPSHOT))
			plan->naming |= TL_HIDES_MARKS;
}

static void check_expr(struct expr *e, void *data)
{
	const struct tracer *t = data;

	if (expr_inspects_operands(e))
		refuse_user_tokens(t->u, e, "look into");
	warn_of_frame_marks(t->u, e);
	note_frame_marks(t->u->plan, e);
}

void tokens_check(struct unit *u)
{
	struct tracer t = { .u = u };

	if (!(u->plan->tokens & TRAIT_USER_SYMBOL))
		return;
	walk_kernel_code(&t, &(struct visitor){ .after_expr = check_expr, .data = &t });
	list_each(function, &u->functions)
		if (function->accessed && function->plan->result_tokens)
			refuse_user_tokens(
				u,
				expr_make(u, EXPR_CALL, function->range, function->accessed, NULL),
				"give embedded C");
	list_each(global, &u->globals)
		list_each(use, &global->plan->kernel_uses)
			if (!(use->how & USE_FOLDS))
				refuse_user_tokens(u, use->at, "find a row by");
}
