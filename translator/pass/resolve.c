/* Resolution: the script's probes pull in what they use, and that pulls in what it uses. */
#include "translator/pass/accessor.h"
#include "translator/pass/bind.h"
#include "translator/pass/expand.h"
#include "translator/pass/names.h"
#include "translator/pass/walk.h"
#include "translator/pass/written.h"
#include "translator/passes.h"
#include "translator/variables/reduce.h"

static void pending_bind(struct unit *u)
{
	struct names *names = u->names;

	for (;;) {
		if (names->files_expanded < u->files.count) {
			struct file *file = u->files.items[names->files_expanded++];

			list_each(decl, &file->probes)
				probe_expand(u, decl, false);
		} else if (names->functions_bound < u->functions.count) {
			struct function *function = u->functions.items[names->functions_bound++];
			unsigned errors = u->errors;

			code_bind(u, NULL, function, function->body);
			accessors_make(u, function);
			function_blame(u, function, errors);
		} else {
			return;
		}
	}
}

struct expr *call_pull(struct unit *u, struct expr *call)
{
	call_bind(u, call);
	pending_bind(u);
	return call;
}

void program_bind(struct unit *u)
{
	pending_bind(u);
	if (u->errors)
		return;
	reduce_targets(u, call_pull);
	results_narrow(u);
}

static bool script_has_probe(const struct unit *u)
{
	list_each(file, &u->files)
		if (file->probes.count)
			return true;
	return false;
}

bool resolve_program(struct unit *u)
{
	if (!script_has_probe(u)) {
		diag_error(u, (struct range){ 0 },
			   "the script has no probe; try: probe oneshot { println(\"hello\") }");
		return false;
	}
	names_open(u);
	written_keep(u);
	program_bind(u);
	if (!u->errors && !u->probes.count)
		diag_error(u, (struct range){ 0 },
			   "none of the script's optional probe points exists");
	return !u->errors;
}
