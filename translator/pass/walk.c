#include "translator/pass/walk.h"

void function_blame(struct unit *u, const struct function *function, unsigned errors)
{
	if (u->errors > errors && function->first_use.source && !range_is_users(function->range))
		diag_note(u, function->first_use, "in function '%s', used here", function->name);
}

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
