#include "translator/pass/type.h"
#include "translator/passes.h"

bool type_program(struct unit *u)
{
	shapes_settle(u);
	if (u->errors)
		return false;
	types_infer(u);
	iterations_check(u);
	return !u->errors;
}
