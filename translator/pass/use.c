#include "translator/pass/use.h"
#include "translator/pass/names.h"

struct callers {
	GHashTable *of; /* a function's callers, in a GPtrArray */
	struct function *current;
};

void function_walk(struct unit *u, struct function *function, const struct visitor *visitor)
{
	unsigned errors = u->errors;

	stmt_walk(function->body, visitor);
	function_blame(u, function, errors);
}

void program_walk(struct unit *u, const struct visitor *visitor)
{
	list_each(probe, &u->probes)
		stmt_walk(probe->body, visitor);
	list_each(function, &u->functions)
		function_walk(u, function, visitor);
}

static void caller_add(struct callers *callers, struct function *callee)
{
	GPtrArray *list = g_hash_table_lookup(callers->of, callee);

	if (!list) {
		list = g_ptr_array_new();
		g_hash_table_insert(callers->of, callee, list);
	}
	g_ptr_array_add(list, callers->current);
}

static void call_note(struct expr *e, void *callers)
{
	if (e->kind == EXPR_CALL && e->function)
		caller_add(callers, e->function);
}

struct callers *callers_find(struct unit *u)
{
	struct callers *callers = g_new0(struct callers, 1);

	callers->of = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	list_each(function, &u->functions) {
		callers->current = function;
		if (function->next_overload)
			caller_add(callers, function->next_overload);
		list_each(call, &function->accesses)
			call_note(call, callers);
		stmt_walk(function->body,
			  &(struct visitor){ .after_expr = call_note, .data = callers });
	}
	return callers;
}

void callers_free(struct callers *callers)
{
	if (!callers)
		return;
	g_hash_table_destroy(callers->of);
	g_free(callers);
}

void callers_spread(const struct callers *callers, GHashTable *set)
{
	GList *pending = g_hash_table_get_keys(set);

	while (pending) {
		const GPtrArray *list = g_hash_table_lookup(callers->of, pending->data);

		pending = g_list_delete_link(pending, pending);
		for (unsigned i = 0; list && i < list->len; i++)
			if (g_hash_table_add(set, list->pdata[i]))
				pending = g_list_prepend(pending, list->pdata[i]);
	}
}
