/* Putting one handler together from its conditions, its aliases' bodies and its own. */
#include "translator/pass/bind.h"
#include "translator/pass/catalog.h"
#include "translator/pass/expand.h"
#include "translator/pass/names.h"
#include "translator/tree/use.h"
#include "translator/variables/fields.h"

#include <string.h>

/* What a target variable has been bound to. An inner alias's bindings are further down. */
struct binding {
	const char *name;
	const struct expr *value;
	const struct binding *below;
};

struct assembly {
	struct unit *u;
	struct probe *probe;
	const struct route *route; /* whose body is being copied */
	const struct binding *bindings;
	LIST(struct expr) conditions;
};

static const struct binding *binding_find(const struct assembly *a, const struct expr *e)
{
	if (e->kind != EXPR_TARGET)
		return NULL;
	for (const struct binding *binding = a->bindings; binding; binding = binding->below)
		if (!strcmp(binding->name, e->text))
			return binding;
	return NULL;
}

static void binding_add(struct assembly *a, const char *name, const struct expr *value)
{
	a->bindings = arena_make(a->u->arena, struct binding, name, value, a->bindings);
}

/* @probewrite(v) says whether the code that uses this alias assigns v. */
static void probewrite_answer(struct assembly *a, struct expr *e)
{
	const struct expr *v = e->args.count == 1 ? e->args.items[0] : NULL;
	bool found = false;

	if (!v || (v->kind != EXPR_VARIABLE && v->kind != EXPR_TARGET)) {
		diag_error(a->u, e->range, "@probewrite takes one variable");
		return;
	}
	for (const struct route *user = a->route->outer; user; user = user->outer)
		found |= stmt_writes(user->decl->body, v->kind, v->text) ||
			 stmt_writes(user->decl->epilogue, v->kind, v->text);
	*e = *expr_number(a->u, e->range, found);
}

static bool expr_substitute(struct expr *e, void *data)
{
	struct assembly *a = data;
	const struct binding *binding =
		binding_find(a, e->kind == EXPR_ASSIGN ? e->args.items[0] : e);
	struct range use = e->range;

	if (e->kind == EXPR_OPERATOR && !strcmp(e->text, "probewrite"))
		probewrite_answer(a, e);
	if (!binding)
		return true;
	if (e->kind == EXPR_ASSIGN) {
		if (binding->value->variable)
			return true;
		diag_error(a->u, use, "'$%s' is bound by an alias, and cannot be assigned",
			   binding->name);
		return false;
	}

	struct origin *origin = arena_make(a->u->arena, struct origin, "variable",
					   arena_printf(a->u->arena, "$%s", e->text), use);

	*e = *expr_clone(a->u, binding->value, binding->value->variable ? NULL : origin);
	if (e->variable)
		e->range = use;
	return false;
}

/* Only a @bind at the top of an alias's body is taken; binding reports any other. */
static struct stmt *body_copy(struct assembly *a, const struct route *route,
			      const struct stmt *body)
{
	const struct visitor substitute = { .before_expr = expr_substitute, .data = a };
	struct stmt *copy = stmt_clone(a->u, body, route->origin);

	a->route = route;
	list_each(s, &copy->stmts) {
		if (s->kind == STMT_BIND && route->outer) {
			expr_walk(s->expr, &substitute);
			binding_add(a, s->init->text, s->expr);
			*s = (struct stmt){ .kind = STMT_BLOCK, .range = s->range };
		} else {
			stmt_walk(s, &substitute);
		}
	}
	return copy;
}

static void handler_append(struct assembly *a, struct stmt *s)
{
	list_add(a->u->arena, &a->probe->body->stmts, s);
}

static void conditions_append(struct assembly *a, const struct route *route)
{
	struct unit *u = a->u;

	if (route->outer)
		conditions_append(a, route->outer);
	if (!route->point->condition)
		return;

	struct expr *condition = expr_clone(u, route->point->condition, route->origin);
	struct stmt *s = stmt_new(u, STMT_IF, condition->range);

	s->expr = expr_make(u, EXPR_UNARY, condition->range, condition, NULL);
	s->expr->op = OP_NOT;
	s->body = stmt_new(u, STMT_NEXT, condition->range);
	list_add(u->arena, &a->conditions, condition);
	handler_append(a, s);
}

static bool condition_check(struct expr *e, void *u)
{
	switch (e->kind) {
	case EXPR_NUMBER:
	case EXPR_STRING:
	case EXPR_UNARY:
	case EXPR_BINARY:
	case EXPR_TERNARY:
	case EXPR_MATCH:
	case EXPR_IN:
	case EXPR_WILDCARD:
	case EXPR_OPERATOR:
		return true;
	case EXPR_VARIABLE:
		if (!e->variable->is_global)
			diag_error(u, e->range, "a probe's condition needs '%s' to be a global",
				   e->text);
		return true;
	default:
		diag_error(u, e->range, "%s; test this with 'if' in the handler",
			   "a probe's condition may only read globals and literals");
		return false;
	}
}

/* Each alias wraps those that use it. What they bind is not seen by its epilogue. */
static void bodies_append(struct assembly *a, const struct route *route)
{
	const struct probe_decl *decl = route->decl;

	if (decl->body)
		handler_append(a, body_copy(a, route, decl->body));

	struct stmt *epilogue = decl->epilogue ? body_copy(a, route, decl->epilogue) : NULL;

	if (route->outer)
		bodies_append(a, route->outer);
	if (epilogue)
		handler_append(a, epilogue);
}

static void value_declare(struct assembly *a, const char *name)
{
	struct probe *probe = a->probe;

	probe->value =
		local_add(a->u, &probe->locals, *name == '$' ? "__value" : name, probe->range);
	probe->value->type = TYPE_STRING;
	probe->value->is_synthetic = *name == '$';
	if (*name == '$')
		binding_add(a, name + 1, expr_variable(a->u, probe->range, probe->value));
}

static void binding_expose(struct assembly *a, const struct binding *binding)
{
	struct unit *u = a->u;
	struct range range = binding->value->range;
	struct expr *local = expr_new(u, EXPR_VARIABLE, range);

	local->text = arena_printf(u->arena, "$%s", binding->name);
	handler_append(a, stmt_of(u, STMT_EXPR, range,
				  expr_make(u, EXPR_ASSIGN, range, local,
					    expr_clone(u, binding->value, NULL), NULL)));
}

/* From the innermost on, but for those that a later one hides. */
static void bindings_offer(struct assembly *a, const struct binding *binding, bool listing)
{
	if (!binding)
		return;
	bindings_offer(a, binding->below, listing);
	if (binding_find(a, &(struct expr){ .kind = EXPR_TARGET, .text = binding->name }) !=
	    binding)
		return;
	if (listing)
		binding_expose(a, binding);
	else
		mention_add(a->u, a->probe, binding->name, binding->value);
}

/* The NAME of an alias such as kernel.mark("NAME") on the route, or NULL. */
static const char *marker_find(struct unit *u, const struct route *route)
{
	for (; route->outer; route = route->outer) {
		list_each(name, &route->decl->names)
			if (point_string(name, "mark") &&
			    !strcmp(point_text(u, name), route->origin->name))
				return point_string(name, "mark");
	}
	return NULL;
}

struct probe *handler_assemble(struct unit *u, const struct route *route, struct site *site,
			       bool listing)
{
	struct probe *probe = arena_new(u->arena, struct probe);
	struct assembly a = { .u = u, .probe = probe };
	const struct route *outermost = route;

	while (outermost->outer)
		outermost = outermost->outer;
	probe->site = site;
	probe->name = route->name ? route->name : site->point;
	probe->range = outermost->point->range;
	if (range_is_users(probe->range) && !site->trigger && !outermost->point->optional &&
	    !point_has_wildcard(outermost->point))
		probe->spelled = point_text(u, outermost->point);
	probe->body = stmt_new(u, STMT_BLOCK, outermost->decl->range);
	if (site->value_name)
		value_declare(&a, site->value_name);
	conditions_append(&a, route);
	bodies_append(&a, route);
	if (listing) {
		bindings_offer(&a, a.bindings, true);
	} else if (site_has_fields(site)) {
		probe->marker = marker_find(u, route);
		bindings_offer(&a, a.bindings, false);
		mentions_gather(u, probe);
	}
	code_bind(u, probe, NULL, probe->body);
	list_each(condition, &a.conditions)
		expr_walk(condition,
			  &(struct visitor){ .before_expr = condition_check, .data = u });
	return probe;
}
