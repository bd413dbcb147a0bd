/* What the scope of a site tells the passes. */
#include "translator/program/program.h"
#include "translator/provider/site.h"
#include "translator/variables/reduction.h"

struct scope_variables scope_list(struct unit *u, const struct scope *scope, enum effort effort)
{
	struct scope_variables variables = { 0 };

	if (scope)
		scope->list(u, scope, effort, &variables);
	return variables;
}

void site_variables(struct unit *u, const struct site *site,
		    void (*each)(const char *name, const char *type, void *data), void *data)
{
	struct scope_variables variables = scope_list(u, site->scope, EFFORT_PARAMETERS);

	list_each(variable, &variables.list)
		if (location_found(&variable->location) &&
		    scope_find(&variables, variable->name) == variable)
			each(arena_printf(u->arena, "$%s", variable->name),
			     variable->location.type->name, data);
}

int site_argument_form(struct unit *u, const struct site *site)
{
	return site->scope && site->scope->arguments ? site->scope->arguments(u, site->scope) : 0;
}

int site_goroutine_form(struct unit *u, const struct site *site)
{
	const struct scope *scope = site->scope;
	int own = scope && scope->goroutine_number ? scope->goroutine_number(scope) : 0;
	struct programs targets = { 0 };

	if (own || programs_of_target(u, &targets) || !targets.list.count)
		return own;
	return -go_number_offset(targets.list.items[0]);
}

int site_result_form(struct unit *u, const struct site *site)
{
	struct scope_variables variables = scope_list(u, site->scope, EFFORT_PARAMETERS);
	const struct ctype *type = variables.result;
	int bits;

	if (!type || !ctype_is_scalar(type))
		return 0;
	bits = (int)type->size * 8;
	if (bits == 64)
		return variables.is_32_bit ? bits : 0;
	return type->is_signed ? -bits : bits;
}
