/*
 * Each handler knows the form of its site's result and of its arguments, and passes that down to
 * the functions that need it as a further parameter. A copy of them for each site would not do for
 * a wildcard's thousands.
 */
#include "translator/pass/bind.h"
#include "translator/tree/calls.h"
#include "translator/tree/known.h"
#include "translator/tree/tree.h"
#include "translator/variables/reduce.h"

/* A primitive that needs a form. */
struct need {
	enum known primitive;
	int (*form)(struct unit *u, const struct site *site);
	enum known wrapper; /* takes its result and the form; with none, it takes the form itself */
};

struct narrowing {
	const struct need *need;
	bool is_passed; /* false if every site's form is 0 */
	struct unit *u;
	struct function *primitive;
	GHashTable *users; /* it, and the functions that lead to it */
	const struct probe *probe;
	const struct function *function; /* whose body is in hand, or NULL for the probe's */
};

static struct function *primitive_find(const struct unit *u, enum known known)
{
	list_each(function, &u->functions)
		if (function_is(function, known))
			return function;
	return NULL;
}

/* Overloads hand their parameters on, so all of them must take the further one. */
static void users_find(struct narrowing *n)
{
	callers_find(n->u);
	for (bool grew = true; grew;) {
		grew = false;
		callers_spread(n->users);
		list_each(function, &n->u->functions)
			if (function->next_overload && g_hash_table_contains(n->users, function))
				grew |= g_hash_table_add(n->users, function->next_overload);
	}
}

static struct expr *form_get(const struct narrowing *n, struct range range)
{
	const struct function *f = n->function;

	if (!n->is_passed)
		return expr_number(n->u, range, 0);
	return f ? expr_variable(n->u, range, f->parameters.items[f->parameters.count - 1])
		 : expr_number(n->u, range, n->need->form(n->u, n->probe->site));
}

static void call_rewrite(struct expr *e, void *data)
{
	struct narrowing *n = data;
	struct expr *form;

	if (e->kind != EXPR_CALL || !g_hash_table_contains(n->users, e->function))
		return;
	form = form_get(n, e->range);
	if (e->function != n->primitive || !n->need->wrapper)
		list_add(n->u->arena, &e->args, form);
	else if (form->kind != EXPR_NUMBER || form->number)
		*e = *call_pull(n->u, known_call(n->u, e->range, n->need->wrapper,
						 expr_clone(n->u, e, NULL), form, NULL));
}

static bool forms_vary(struct unit *u, const struct need *need)
{
	list_each(probe, &u->probes)
		if (need->form(u, probe->site))
			return true;
	return false;
}

static void need_meet(struct unit *u, const struct need *need)
{
	g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
	struct narrowing n = { .need = need,
			       .u = u,
			       .primitive = primitive_find(u, need->primitive),
			       .users = users };
	const struct visitor calls = { .after_expr = call_rewrite, .data = &n };

	if (!n.primitive)
		return;
	n.is_passed = need->wrapper || forms_vary(u, need);
	g_hash_table_add(users, n.primitive);
	if (n.is_passed)
		users_find(&n);
	list_each(probe, &u->probes) {
		n.probe = probe;
		stmt_walk(probe->body, &calls);
	}
	list_each(function, &u->functions) {
		bool is_user = g_hash_table_contains(users, function);

		if (function == n.primitive ? !need->wrapper : is_user)
			function_add_parameter(
				u, function, arena_printf(u->arena, "__%s_form", n.primitive->name))
				->type = TYPE_LONG;
		n.function = function;
		stmt_walk(function->body, &calls);
	}
}

void results_narrow(struct unit *u)
{
	static const struct need needs[] = {
		{ KNOWN_RETURNVAL, site_result_form, KNOWN_RESULT_NARROW },
		{ KNOWN_REGISTER_ARGUMENT, site_argument_form, KNOWN_NONE },
		{ KNOWN_GOID, site_goroutine_form, KNOWN_NONE },
		{ KNOWN_SET_ARGUMENT, site_argument_form, KNOWN_NONE },
	};

	for (unsigned i = 0; i < G_N_ELEMENTS(needs); i++)
		need_meet(u, &needs[i]);
}
