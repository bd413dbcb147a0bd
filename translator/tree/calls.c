#include "translator/tree/calls.h"
#include "translator/tree/tree.h"

struct joining {
	struct unit *u;
	struct function *caller;
};

static void call_note(struct expr *e, void *data)
{
	const struct joining *j = data;

	if (e->kind == EXPR_CALL && e->function)
		list_add(j->u->arena, &e->function->callers, j->caller);
}

void callers_join(struct unit *u, struct function *caller)
{
	struct joining j = { u, caller };

	if (caller->next_overload)
		list_add(u->arena, &caller->next_overload->callers, caller);
	list_each(call, &caller->accesses)
		call_note(call, &j);
	stmt_walk(caller->body, &(struct visitor){ .after_expr = call_note, .data = &j });
}

void callers_find(struct unit *u)
{
	list_each(function, &u->functions)
		function->callers = (typeof(function->callers)){ 0 };
	list_each(function, &u->functions)
		callers_join(u, function);
}

void callers_inherit(struct function *function, inherit_fn *inherit, void *data)
{
	GSList *pending = g_slist_prepend(NULL, function);

	while (pending) {
		const struct function *callee = pending->data;

		pending = g_slist_delete_link(pending, pending);
		list_each(caller, &callee->callers)
			if (inherit(caller, callee, data))
				pending = g_slist_prepend(pending, caller);
	}
}

static bool member_add(struct function *caller, const struct function *callee G_GNUC_UNUSED,
		       void *set)
{
	return g_hash_table_add(set, caller);
}

void callers_spread(GHashTable *set)
{
	g_autofree void **members = g_hash_table_get_keys_as_array(set, NULL);

	for (void **member = members; *member; member++)
		callers_inherit(*member, member_add, set);
}
