/*
 * Finds the strings that are always a task's name. Two words hold one, so it is compared, used as
 * a key and printed without being measured or copied.
 */
#include "translator/place/plan.h"
#include "translator/tree/tree.h"

struct tally {
	GHashTable *names; /* for each local, how many of its assignments give it a name */
	int returns, returned_names;
};

bool expr_is_name(const struct expr *e)
{
	if (e->kind == EXPR_CALL)
		return e->function->plan->returns_name;
	return e->kind == EXPR_VARIABLE && e->variable->plan->is_name;
}

static void count_assignment(struct expr *e, void *data)
{
	struct tally *tally = data;

	if (e->kind != EXPR_ASSIGN || e->op != OP_NONE || !expr_is_name(e->args.items[1]))
		return;

	struct variable *v = e->args.items[0]->variable;
	gpointer count = g_hash_table_lookup(tally->names, v);

	g_hash_table_insert(tally->names, v, GUINT_TO_POINTER(GPOINTER_TO_UINT(count) + 1));
}

static void count_return(struct stmt *s, void *data)
{
	struct tally *tally = data;

	if (s->kind != STMT_RETURN || !s->expr)
		return;
	tally->returns++;
	tally->returned_names += expr_is_name(s->expr);
}

static void mark_local(struct variable *v, const struct tally *tally)
{
	unsigned names = GPOINTER_TO_UINT(g_hash_table_lookup(tally->names, v));

	v->plan->is_name = names && names == v->plan->assignments;
}

static void trace_routine(struct routine *r, GHashTable *names)
{
	struct tally tally = { .names = names };

	g_hash_table_remove_all(names);
	stmt_walk(r->body, &(struct visitor){ .after_expr = count_assignment, .data = &tally });
	if (r->probe) {
		list_each(v, &r->probe->locals)
			mark_local(v, &tally);
		return;
	}
	list_each(v, &r->function->locals)
		mark_local(v, &tally);
	stmt_walk(r->body, &(struct visitor){ .after_stmt = count_return, .data = &tally });
	r->returns_name = r->function->traits & TRAIT_NAME ||
			  (tally.returns && tally.returns == tally.returned_names &&
			   !r->function->next_overload);
}

void names_trace(struct unit *u)
{
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);

	list_each(r, &u->plan->functions)
		trace_routine(r, names);
	list_each(r, &u->plan->handlers)
		trace_routine(r, names);
}
