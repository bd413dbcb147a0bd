#include "testsuite/fuzz/fuzz.h"
#include "translator/passes.h"
#include "translator/setup/setup.h"

static bool passes_run(struct unit *u)
{
	const struct ir_program *program = NULL;
	struct generated code = { 0 };

	if (parse_scripts(u) && resolve_program(u) && prune_program(u) && type_program(u) &&
	    prune_typed_program(u) && hoist_entries(u) && place_program(u))
		program = lower_program(u);
	if (!program)
		return false;
	emit_program(u, program, &code);
	encode_program(u, program, &code);
	return true;
}

void fuzz_translate(const char *script, void (*inspect)(struct unit *u))
{
	struct options options;
	struct unit *u;

	options_init(&options);
	options.script_text = script;
	/* With no kernel to read, a script costs little, and can start no compiler. */
	options.sysroot = "/nonexistent";
	u = unit_create(&options);
	if (!passes_run(u))
		g_assert(u->errors);
	else if (inspect)
		inspect(u);
	unit_destroy(u);
	options_clear(&options);
}
