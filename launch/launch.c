#include "launch/launch.h"
#include "core/container.h"
#include "launch/names.h"
#include "translator/os/files.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

const char *staprun_path(struct unit *u)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = program ? g_path_get_dirname(program) : g_strdup(BINDIR);
	const char *uninstalled = path_join(u, folder, "staprun/staprun");

	return file_exists(uninstalled) ? uninstalled : path_join(u, folder, STAPRUN_NAME);
}

bool staprun_find_root(struct unit *u, struct options *options)
{
	const char *argv[] = { staprun_path(u), TL_MEMBER_OPTION, options->container, NULL };
	g_autoptr(GError) error = NULL;
	g_autofree char *answer = NULL;
	int status;

	options->root_pid = options->target_pid;
	if (!options->container || options->target_pid || options->vm || options->remotes->len)
		return true;
	if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &answer, NULL,
			  &status, &error))
		return diag_fail(u, "%s; staprun is installed beside stap", error->message);
	options->root_pid = (int)g_ascii_strtoll(answer, NULL, 10);
	return !status;
}

static void flag_add(GPtrArray *args, const char *flag, bool wanted)
{
	if (wanted)
		g_ptr_array_add(args, g_strdup(flag));
}

static void text_add(GPtrArray *args, const char *flag, const char *value)
{
	flag_add(args, flag, value);
	flag_add(args, value, value);
}

static void number_add(GPtrArray *args, const char *flag, int value)
{
	g_autofree char *text = value ? g_strdup_printf("%d", value) : NULL;

	text_add(args, flag, text);
}

/* How results and messages look. */
static void style_add(GPtrArray *args, const struct options *options)
{
	text_add(args, "--format", options->format);
	flag_add(args, "-w", options->no_warnings);
	if (options->color != COLOR_AUTO)
		text_add(args, "-C", options->color == COLOR_ALWAYS ? "always" : "never");
	for (int i = 0; i < options->pass_verbosity[PASS_COUNT - 1]; i++)
		flag_add(args, "-v", true);
}

static void profiles_add(GPtrArray *args, const struct options *options)
{
	text_add(args, "--flamegraph", options->flamegraph);
	text_add(args, "--pprof", options->pprof);
}

/* What is traced, and for how long. */
static void tracing_add(GPtrArray *args, const struct options *options)
{
	text_add(args, "-c", options->command);
	flag_add(args, "--as-caller", options->as_caller);
	number_add(args, "-x", options->target_pid);
	text_add(args, "--cgroup", options->cgroup);
	text_add(args, "--container", options->container);
	number_add(args, "--time-limit", options->time_limit);
	for (unsigned i = 0; i < options->filters->len; i++)
		text_add(args, "--filter", options->filters->pdata[i]);
	number_add(args, "-b", options->buffer_megabytes);
	/* A cached module's name is that of its script, which may be running already. */
	flag_add(args, "-R", !options->module_name && options->task != TASK_MERGE);
}

void staprun_args_fill(struct options *options)
{
	GPtrArray *args = options->staprun_args;

	flag_add(args, "--merge", options->task == TASK_MERGE);
	tracing_add(args, options);
	style_add(args, options);
	profiles_add(args, options);
	text_add(args, "-o", options->output_path);
	text_add(args, "-S", options->rotation);
	text_add(args, "--metrics", options->metrics);
	number_add(args, "--metrics-series", options->metrics_series);
	text_add(args, "--timeline", options->timeline);
	text_add(args, "--save", options->save);
	flag_add(args, options->output_path ? "-D" : "-L", options->background);
}

GPtrArray *staprun_args_for_host(const struct options *options, unsigned index, const char *name)
{
	GPtrArray *args = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *identity = g_strdup_printf("%u:%s", index, name);

	number_add(args, "--tether", options->remote_timeout);
	text_add(args, "-r", identity);
	tracing_add(args, options);
	style_add(args, options);
	return args;
}

GPtrArray *staprun_args_for_merge(const struct options *options)
{
	GPtrArray *args = g_ptr_array_new_with_free_func(g_free);

	flag_add(args, "--merge", true);
	style_add(args, options);
	profiles_add(args, options);
	return args;
}

static void staprun_become(struct unit *u, const char *first, GPtrArray *rest)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new();
	const char *program = staprun_path(u);

	g_ptr_array_add(argv, (char *)program);
	g_ptr_array_extend(argv, u->options->staprun_args, NULL, NULL);
	g_ptr_array_add(argv, (char *)first);
	g_ptr_array_extend(argv, rest, NULL, NULL);
	g_ptr_array_add(argv, NULL);
	fflush(NULL);
	execv(program, (char **)argv->pdata);
	diag_fail(u, "cannot run '%s': %s; it is installed beside stap", program,
		  g_strerror(errno));
}

void staprun_exec(struct unit *u, const char *module)
{
	staprun_become(u, module, u->options->assignments);
}

void staprun_exec_merge(struct unit *u)
{
	staprun_become(u, "--", u->options->arguments);
}
