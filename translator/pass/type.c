#include "translator/pass/type.h"
#include "translator/pass/prune.h"
#include "translator/passes.h"
#include "translator/variables/reduce.h"

bool type_program(struct unit *u)
{
	shapes_settle(u);
	if (u->errors)
		return false;
	types_infer(u);
	iterations_check(u);
	if (u->errors)
		return false;
	constants_fold(u, true);
	unreached_drop(u);
	hoist_entries(u);
	return !u->errors;
}
