/*
 * Each handler knows the form of its site's result, and passes it down to the functions that need
 * it as a further parameter. A copy of them for each site would not do for a wildcard's thousands.
 */
#include "translator/pass/result.h"
#include "translator/pass/names.h"
#include "translator/pass/use.h"

#include <string.h>

struct narrowing {
	struct unit *u;
	const struct binder *binder;
	struct function *primitive;
	GHashTable *users; /* it, and the functions that lead to it */
	const struct probe *probe;
	const struct function *function; /* whose body is in hand, or NULL for the probe's */
};

static struct function *primitive_find(const struct unit *u)
{
	list_each(function, &u->functions)
		if (!strcmp(function->name, "returnval") && range_is_trusted(function->range))
			return function;
	return NULL;
}

/* Overloads hand their parameters on, so all of them must take the further one. */
static void users_find(struct narrowing *n)
{
	struct callers *callers = callers_find(n->u);

	g_hash_table_add(n->users, n->primitive);
	for (bool grew = true; grew;) {
		grew = false;
		callers_spread(callers, n->users);
		list_each(function, &n->u->functions)
			if (function->next_overload && g_hash_table_contains(n->users, function))
				grew |= g_hash_table_add(n->users, function->next_overload);
	}
	callers_free(callers);
}

static struct expr *form_get(const struct narrowing *n, struct range range)
{
	const struct function *f = n->function;

	return f ? expr_variable(n->u, range, f->parameters.items[f->parameters.count - 1])
		 : expr_number(n->u, range, site_result_form(n->u, n->probe->site));
}

static void call_rewrite(struct expr *e, void *data)
{
	struct narrowing *n = data;
	struct expr *form;

	if (e->kind != EXPR_CALL || !g_hash_table_contains(n->users, e->function))
		return;
	form = form_get(n, e->range);
	if (e->function != n->primitive)
		list_add(n->u->arena, &e->args, form);
	else if (form->kind != EXPR_NUMBER || form->number)
		*e = *n->binder->call(n->u, e->range, "__result_narrow", expr_clone(n->u, e, NULL),
				      form, NULL);
}

void results_narrow(struct unit *u, const struct binder *binder)
{
	g_autoptr(GHashTable) users = g_hash_table_new(NULL, NULL);
	struct narrowing n = {
		.u = u, .binder = binder, .primitive = primitive_find(u), .users = users
	};
	const struct visitor calls = { .after_expr = call_rewrite, .data = &n };

	if (!n.primitive)
		return;
	users_find(&n);
	list_each(probe, &u->probes) {
		n.probe = probe;
		stmt_walk(probe->body, &calls);
	}
	list_each(function, &u->functions) {
		if (function == n.primitive || !g_hash_table_contains(users, function))
			continue;
		function_add_parameter(u, function, "__result_form")->type = TYPE_LONG;
		n.function = function;
		stmt_walk(function->body, &calls);
	}
}
