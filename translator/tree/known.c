#include "translator/tree/known.h"
#include "translator/tree/tree.h"
#include "translator/tree/unit.h"

#include <string.h>

#define KNOWN_NAME(constant, name) [KNOWN_##constant] = (name),

const char *known_name(enum known known)
{
	static const char *const names[] = { KNOWN_FUNCTIONS(KNOWN_NAME) };

	return names[known];
}

struct expr *known_call(struct unit *u, struct range range, enum known known, ...)
{
	struct expr *call = expr_new(u, EXPR_CALL, range), *argument;
	va_list args;

	call->text = known_name(known);
	va_start(args, known);
	while ((argument = va_arg(args, struct expr *)))
		list_add(u->arena, &call->args, argument);
	va_end(args);
	return call;
}

bool function_is(const struct function *function, enum known known)
{
	return !strcmp(function->name, known_name(known)) && range_is_trusted(function->range);
}
