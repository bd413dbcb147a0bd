/* What a script does with the aggregations that are to be merged. */
#include "remote/remote.h"
#include "translator/tree/use.h"

/* The merged table would be printed in place of each host's, and would have those rows again. */
static void deletion_refuse(const struct use *use, void *u)
{
	const struct expr *e = use->at;

	if (e->kind == EXPR_VARIABLE && use->how & USE_DELETE && e->variable->aggregate &&
	    e->variable->displayed)
		diag_error(
			u, e->range,
			"--remote merges every sample of '%s', so deleting them would do nothing; "
			"leave them out as they are taken, or print the table on each host",
			e->variable->name);
}

bool remote_tables_check(struct unit *u, struct remote_module *module)
{
	list_each(probe, &u->probes)
		stmt_uses(probe->body, deletion_refuse, u);
	list_each(function, &u->functions)
		stmt_uses(function->body, deletion_refuse, u);
	list_each(global, &u->globals)
		module->reads_tables |= global->aggregate && !global->displayed;
	return !u->errors;
}
