/* Lists of target variables. */
#include "translator/location/scope.h"

#include "translator/program/go_layout.h"
#include "translator/provider/provider.h"
#include "translator/variables/reduce.h"

#include <string.h>

struct scope_variable *scope_add(struct unit *u, struct scope_variables *out, const char *name,
				 enum role role, const struct ctype *type, struct location location)
{
	struct scope_variable *variable = arena_new(u->arena, struct scope_variable);

	location.type = type;
	*variable = (struct scope_variable){ .name = name, .role = role, .location = location };
	list_add(u->arena, &out->list, variable);
	return variable;
}

const struct scope_variable *scope_find(const struct scope_variables *variables, const char *name)
{
	list_each(variable, &variables->list)
		if (!strcmp(variable->name, name))
			return variable;
	return NULL;
}

void site_variables(struct unit *u, const struct site *site,
		    void (*each)(const char *name, const char *type, void *data), void *data)
{
	struct scope_variables variables = { 0 };

	if (site->scope)
		site->scope->list(u, site->scope, EFFORT_PARAMETERS, &variables);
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
	struct scope_variables variables = { 0 };
	const struct ctype *type;
	int bits;

	if (site->scope)
		site->scope->list(u, site->scope, EFFORT_PARAMETERS, &variables);
	type = variables.result;
	if (!type || !ctype_is_scalar(type))
		return 0;
	bits = (int)type->size * 8;
	if (bits == 64)
		return variables.is_32_bit ? bits : 0;
	return type->is_signed ? -bits : bits;
}
