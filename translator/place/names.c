/*
 * Finds the strings that are always a task's name. Two words hold one, so it is compared, used as
 * a key and printed without being measured or copied.
 */
#include "translator/place/plan.h"
#include "translator/tree/tree.h"

struct tally {
	int returns, returned_names;
};

bool expr_is_name(const struct expr *e)
{
	if (e->kind == EXPR_CALL)
		return e->function->plan->returns_name;
	return e->kind == EXPR_VARIABLE && e->variable->plan->is_name;
}

static void count_assignment(struct expr *e, void *unused G_GNUC_UNUSED)
{
	if (e->kind == EXPR_ASSIGN && e->op == OP_NONE && expr_is_name(e->args.items[1]))
		e->args.items[0]->variable->plan->name_assignments++;
}

static void count_return(struct stmt *s, void *data)
{
	struct tally *tally = data;

	if (s->kind != STMT_RETURN || !s->expr)
		return;
	tally->returns++;
	tally->returned_names += expr_is_name(s->expr);
}

static void trace_routine(struct routine *r)
{
	const variable_list *locals = r->probe ? &r->probe->locals : &r->function->locals;
	struct tally tally = { 0 };

	stmt_walk(r->body, &(struct visitor){ .after_expr = count_assignment });
	list_each(v, locals)
		v->plan->is_name =
			v->plan->assignments && v->plan->name_assignments == v->plan->assignments;
	if (r->probe)
		return;
	stmt_walk(r->body, &(struct visitor){ .after_stmt = count_return, .data = &tally });
	r->returns_name = r->function->traits & TRAIT_NAME ||
			  (tally.returns && tally.returns == tally.returned_names &&
			   !r->function->next_overload);
}

void names_trace(struct unit *u)
{
	list_each(r, &u->plan->functions)
		trace_routine(r);
	list_each(r, &u->plan->handlers)
		trace_routine(r);
}
