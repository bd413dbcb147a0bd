/* stap: translates a script, builds it and runs it. */
#include "config.h"
#include "driver/check.h"
#include "driver/command_line.h"
#include "driver/example.h"
#include "driver/flags.h"
#include "driver/vm.h"
#include "launch/launch.h"
#include "remote/remote.h"
#include "translator/ir/ir.h"
#include "translator/pass/list.h"
#include "translator/pass/show.h"
#include "translator/passes.h"
#include "translator/setup/setup.h"
#include "translator/tree/print.h"

#include <errno.h>
#include <stdlib.h>

struct driver {
	struct options options;
	struct unit *u;
	const struct ir_program *program;
	struct generated code;
	const char *module;
	int status; /* of a run in a guest */
};

static bool pass_parse(struct driver *d)
{
	return parse_scripts(d->u);
}

static void show_scripts(struct driver *d)
{
	list_each(file, &d->u->files)
		file_print(file, stdout);
}

static bool pass_elaborate(struct driver *d)
{
	struct unit *u = d->u;

	return resolve_program(u) && prune_program(u) && type_program(u) &&
	       prune_typed_program(u) && hoist_entries(u) && place_program(u);
}

static void show_program(struct driver *d)
{
	if (d->options.explain)
		place_explain(d->u, stdout);
	else
		program_print(d->u, stdout);
}

static bool pass_translate(struct driver *d)
{
	d->program = lower_program(d->u);
	if (!d->program)
		return false;
	emit_program(d->u, d->program, &d->code);
	encode_program(d->u, d->program, &d->code);
	return true;
}

static void show_code(struct driver *d)
{
	if (d->options.dump_ir)
		ir_print(d->program, HALF_KERNEL, stdout);
	else if (d->code.kernel)
		printf("%s\n", d->code.kernel);
	ir_print(d->program, HALF_USER, stdout);
}

static bool pass_build(struct driver *d)
{
	d->module = build_module(d->u, &d->code);
	return d->module;
}

static void show_module(struct driver *d)
{
	puts(d->module);
}

static bool pass_run(struct driver *d)
{
	staprun_args_fill(&d->options);
	if (d->options.vm)
		d->status = vm_run(d->u, d->module);
	else
		staprun_exec(d->u, d->module);
	return !d->u->errors;
}

static const struct pass {
	const char *done;
	bool (*run)(struct driver *d);
	void (*show)(struct driver *d); /* what it made, if it is the last */
} passes[PASS_COUNT] = {
	{ "parsed", pass_parse, show_scripts },
	{ "elaborated", pass_elaborate, show_program },
	{ "translated", pass_translate, show_code },
	{ "built", pass_build, show_module },
	{ "ran", pass_run, NULL },
};

static bool passes_run(struct driver *d, int count)
{
	for (int i = 0; i < count; i++) {
		int64_t start = g_get_monotonic_time();

		d->options.verbosity = d->options.pass_verbosity[i];
		/* Under -W a pass that only warned has errors too. */
		if (!passes[i].run(d) || d->u->errors)
			return false;
		diag_verbose(d->u, 1, "pass %d: %s in %.1f ms", i + 1, passes[i].done,
			     (double)(g_get_monotonic_time() - start) / 1000);
	}
	return true;
}

static bool build_for_remote(const struct options *options, struct remote_module *module)
{
	struct driver d = { .options = *options };
	bool ok;

	d.u = unit_create(&d.options);
	ok = passes_run(&d, PASS_COUNT - 1) && remote_tables_check(d.u, module);
	if (ok) {
		g_strlcpy(module->path, d.module, sizeof(module->path));
		module->needs_root = d.code.kernel;
	}
	unit_destroy(d.u);
	return ok;
}

static bool script_run(struct driver *d)
{
	const struct pass *last = &passes[d->options.last_pass - 1];

	if (d->options.remotes->len)
		return remote_run(d->u, build_for_remote);
	if (!passes_run(d, d->options.last_pass))
		return false;
	if (last->show)
		last->show(d);
	return true;
}

static bool task_run(struct driver *d)
{
	struct unit *u = d->u;
	enum task task = d->options.task;

	d->options.verbosity = d->options.pass_verbosity[1];
	switch (task) {
	case TASK_HELP:
		if (d->options.example && d->options.arguments->len)
			return example_explain(d->options.arguments->pdata[0], stdout);
		help_print(stdout);
		return true;
	case TASK_VERSION:
		puts(PACKAGE_STRING " translator/driver (language version " LANGUAGE_VERSION ")");
		return true;
	case TASK_CHECK:
		return machine_check(u, stdout);
	case TASK_LIST_EXAMPLES:
		return examples_list(stdout);
	case TASK_MERGE:
		staprun_args_fill(&d->options);
		staprun_exec_merge(u);
		return false;
	case TASK_LIST:
	case TASK_LIST_VARIABLES:
		return parse_scripts(u) &&
		       list_probes(u, d->options.listed_point, task == TASK_LIST_VARIABLES);
	case TASK_DUMP_FUNCTIONS:
		return parse_scripts(u) && dump_functions(u);
	case TASK_DUMP_ALIASES:
		return parse_scripts(u) && dump_probe_aliases(u);
	case TASK_DUMP_TYPES:
		return dump_probe_types(u);
	default:
		return script_run(d);
	}
}

int main(int argc, char **argv)
{
	struct driver d = { 0 };

	options_init(&d.options);

	bool ok = command_line_parse(&d.options, argc, argv);

	if (ok) {
		d.u = unit_create(&d.options);
		ok = staprun_find_root(d.u, &d.options) && task_run(&d);
	}
	if (fflush(stdout) || ferror(stdout))
		ok = usage_error("cannot write to standard output: %s", g_strerror(errno));
	unit_destroy(d.u);
	options_clear(&d.options);
	return ok || d.status ? d.status : EXIT_FAILURE;
}
