/*
 * A function that names a $variable means that of the probe which called it. So each such probe
 * gets its own copy of the function, reduced in the probe's scope. What only a handler can reach,
 * its arguments and its values from the entry, is then passed down as further parameters.
 */
#include "translator/tree/calls.h"
#include "translator/variables/reduction.h"

#include <string.h>

struct copier {
	struct unit *u;
	GHashTable *dependent; /* the functions that need a probe, themselves or through a call */
	struct probe *probe;
	GHashTable *copies; /* the probe's, by their originals */
};

static bool needs_probe(const struct expr *e)
{
	static const char *const everywhere[] = { "process_name", "image_name", "ptregs", NULL };

	return (e->kind == EXPR_OPERATOR && !strcmp(e->text, "entry")) ||
	       (e->kind == EXPR_TARGET && !g_strv_contains(everywhere, e->text));
}

static variable_list variables_copy(struct unit *u, GHashTable *variables,
				    const variable_list *originals)
{
	variable_list copies = { 0 };

	list_each(original, originals) {
		struct variable *copy = arena_copy(u->arena, original);

		g_hash_table_insert(variables, original, copy);
		list_add(u->arena, &copies, copy);
	}
	return copies;
}

static void variable_redirect(struct expr *e, void *variables)
{
	e->variable = g_hash_table_lookup(variables, e->variable) ?: e->variable;
}

static void call_redirect(struct expr *e, void *data);

static struct function *function_copy(struct copier *c, struct function *original)
{
	struct function *copy = g_hash_table_lookup(c->copies, original);
	struct unit *u = c->u;

	if (copy || !original)
		return copy;

	g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);

	copy = arena_copy(u->arena, original);
	copy->caller = c->probe;
	copy->parameters = variables_copy(u, variables, &original->parameters);
	copy->locals = variables_copy(u, variables, &original->locals);
	copy->body = stmt_clone(u, original->body, NULL);
	g_hash_table_insert(c->copies, original, copy);
	list_add(u->arena, &u->functions, copy);
	list_add(u->arena, &c->probe->copies, copy);

	stmt_walk(copy->body,
		  &(struct visitor){ .after_expr = variable_redirect, .data = variables });
	stmt_walk(copy->body, &(struct visitor){ .after_expr = call_redirect, .data = c });
	copy->next_overload = function_copy(c, original->next_overload);
	return copy;
}

static void call_redirect(struct expr *e, void *data)
{
	struct copier *c = data;

	if (e->kind == EXPR_CALL && g_hash_table_contains(c->dependent, e->function))
		e->function = function_copy(c, e->function);
}

void copies_make(struct unit *u)
{
	g_autoptr(GHashTable) dependent = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
	struct copier c = { .u = u, .dependent = dependent, .copies = copies };

	list_each(function, &u->functions)
		if (stmt_any_expr(function->body, needs_probe))
			g_hash_table_add(dependent, function);
	callers_find(u);
	callers_spread(dependent);
	if (!g_hash_table_size(dependent))
		return;
	list_each(probe, &u->probes) {
		c.probe = probe;
		g_hash_table_remove_all(copies);
		stmt_walk(probe->body,
			  &(struct visitor){ .after_expr = call_redirect, .data = &c });
	}
}

/* All of a probe's copies take the same further parameters, so they can call each other freely. */
struct supply {
	struct unit *u;
	struct probe *probe;
	struct function *function; /* whose body is in hand; NULL for the probe's */
	LIST(struct expr) values;  /* of those parameters, as the handler has them */
};

static struct expr *supplied(const struct supply *s, int index, struct range range)
{
	int first;

	if (!s->function)
		return expr_clone(s->u, s->values.items[index], NULL);
	first = s->function->parameters.count - s->values.count;
	return expr_variable(s->u, range, s->function->parameters.items[first + index]);
}

static int value_index(struct supply *s, const struct expr *e)
{
	struct unit *u = s->u;

	for (int i = 0; i < s->values.count; i++) {
		const struct expr *value = s->values.items[i];

		if (e->kind == EXPR_ARGUMENT && value->kind == e->kind &&
		    value->number == e->number)
			return i;
	}
	list_add(u->arena, &s->values, expr_clone(u, e, NULL));
	list_each(copy, &s->probe->copies)
		function_add_parameter(u, copy,
				       arena_printf(u->arena, "__probe%d", s->values.count));
	return s->values.count - 1;
}

static bool value_lift(struct expr *e, void *s)
{
	if (e->kind != EXPR_ARGUMENT && !e->at_entry)
		return true;
	*e = *supplied(s, value_index(s, e), e->range);
	return false;
}

static void call_supply(struct expr *e, void *data)
{
	struct supply *s = data;

	if (e->kind != EXPR_CALL || !e->function || !e->function->caller)
		return;
	for (int i = 0; i < s->values.count; i++)
		list_add(s->u->arena, &e->args, supplied(s, i, e->range));
}

static void copies_walk(struct supply *s, const struct visitor *visitor)
{
	list_each(copy, &s->probe->copies) {
		s->function = copy;
		stmt_walk(copy->body, visitor);
	}
	s->function = NULL;
}

static void nested_call_refuse(struct expr *e, void *u)
{
	if (e->kind == EXPR_CALL && e->function && e->function->caller)
		*e = *expr_invalid(u, e->range,
				   "in a function, @entry cannot call one that has $variables; "
				   "move the @entry to the probe");
}

void copies_supply(struct unit *u)
{
	list_each(probe, &u->probes) {
		struct supply s = { .u = u, .probe = probe };
		const struct visitor calls = { .after_expr = call_supply, .data = &s };

		copies_walk(&s, &(struct visitor){ .before_expr = value_lift, .data = &s });
		if (!s.values.count)
			continue;
		list_each(value, &s.values)
			expr_walk(value,
				  &(struct visitor){ .after_expr = nested_call_refuse, .data = u });
		copies_walk(&s, &calls);
		stmt_walk(probe->body, &calls);
	}
}
