/* Lists of target variables. */
#include "translator/location/scope.h"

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
