/* An array must not change while a foreach walks it, in the loop or in what the loop calls. */
#include "translator/pass/type.h"
#include "translator/pass/walk.h"
#include "translator/tree/calls.h"
#include "translator/tree/use.h"

struct iteration {
	struct unit *u;
	GHashTable *changers; /* for each array, the functions that change it */
	GHashTable *spread;   /* the arrays whose changers have been joined by their callers */
	GPtrArray *loops;     /* around the code in hand */
	struct function *function;
};

static void change_note(const struct use *use, void *data)
{
	struct iteration *it = data;
	struct variable *array = use_written(use);

	if (!array || !array->key_count)
		return;

	GHashTable *changers = g_hash_table_lookup(it->changers, array);

	if (!changers) {
		changers = g_hash_table_new(NULL, NULL);
		g_hash_table_insert(it->changers, array, changers);
	}
	g_hash_table_add(changers, it->function);
}

static bool function_changes(struct iteration *it, const struct function *function,
			     const struct variable *array)
{
	GHashTable *changers = g_hash_table_lookup(it->changers, array);

	if (changers && g_hash_table_add(it->spread, (void *)array))
		callers_spread(changers);
	return changers && g_hash_table_contains(changers, function);
}

static void use_check(const struct use *use, void *data)
{
	struct iteration *it = data;
	const struct expr *e = use->at;

	for (unsigned i = 0; i < it->loops->len; i++) {
		const struct expr *array = it->loops->pdata[i];

		if (use_written(use) == array->variable)
			diag_error(
				it->u, e->range,
				"'%s' cannot change while it is walked; note the keys in another array",
				e->text);
		else if (e->kind == EXPR_CALL && function_changes(it, e->function, array->variable))
			diag_error(it->u, e->range, "'%s' changes '%s', which is being walked",
				   e->text, array->text);
		else
			continue;
		diag_note(it->u, array->range, "the foreach is here");
		return;
	}
}

static bool stmt_walks_array(const struct stmt *s)
{
	return s->kind == STMT_FOREACH && s->expr->kind == EXPR_VARIABLE;
}

static bool stmt_enter(struct stmt *s, void *data)
{
	struct iteration *it = data;

	if (it->loops->len)
		stmt_own_uses(s, use_check, it);
	if (stmt_walks_array(s))
		g_ptr_array_add(it->loops, s->expr);
	return true;
}

static void stmt_leave(struct stmt *s, void *data)
{
	struct iteration *it = data;

	if (stmt_walks_array(s))
		g_ptr_array_remove_index(it->loops, it->loops->len - 1);
}

void iterations_check(struct unit *u)
{
	g_autoptr(GHashTable) changers =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	g_autoptr(GHashTable) spread = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) loops = g_ptr_array_new();
	struct iteration it = { u, changers, spread, loops, NULL };

	callers_find(u);
	list_each(function, &u->functions) {
		it.function = function;
		stmt_uses(function->body, change_note, &it);
	}
	program_walk(u, &(struct visitor){ stmt_enter, stmt_leave, NULL, NULL, &it });
}
