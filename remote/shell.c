/*
 * A host's login shell gets only the word "sh", whatever its syntax, and that reads these commands.
 * Each is answered before more is sent, since a shell may read ahead.
 */
#include "launch/launch.h"
#include "launch/names.h"
#include "remote/fleet.h"

#include <string.h>

/* The arguments are the module's name and size, and whether it needs root. */
static const char prologue[] =
	"PATH=$PATH:/usr/local/bin:/usr/bin\n"
	"staprun=$(command -v " STAPRUN_NAME ") ||\n"
	"  { echo 'there is no " STAPRUN_NAME "; install tapline-runtime' >&2; exit 1; }\n"
	"folder=$(mktemp -d) || exit\n"
	"trap 'rm -rf \"$folder\"' EXIT\n"
	"trap 'exit 1' HUP PIPE TERM\n"
	"echo " SHELL_READY_LINE "\n"
	"head -c \"$2\" > \"$folder/$1\" && [ \"$(wc -c < \"$folder/$1\")\" -eq \"$2\" ] || exit\n"
	"sudo=\n"
	"if $3 && [ \"$(id -u)\" != 0 ]; then sudo='sudo -n'; fi\n"
	"$sudo \"$staprun\"";

GBytes *shell_ask_kernel(void)
{
	/* A start-up file may have printed part of a line. */
	static const char command[] =
		"echo; echo \"" SHELL_KERNEL_LINE "$(uname -m) $(uname -r)\"\n";

	return g_bytes_new_static(command, strlen(command));
}

static void word_add(void *word, void *command)
{
	g_autofree char *quoted = g_shell_quote(word);

	g_string_append_printf(command, " %s", quoted);
}

GBytes *shell_run_module(struct fleet *fleet, const struct host *host, const struct build *build)
{
	const struct options *options = fleet->u->options;
	g_autoptr(GPtrArray) args = staprun_args_for_host(options, host->index, host->name);
	g_autofree char *file = g_path_get_basename(build->module->path);
	GString *command = g_string_new("{\nset --");

	word_add(file, command);
	g_string_append_printf(command, " %zu %s\n%s", g_bytes_get_size(build->bytes),
			       build->module->needs_root ? "true" : "false", prologue);
	g_ptr_array_foreach(args, word_add, command);
	g_string_append(command, " \"$folder/$1\"");
	g_ptr_array_foreach(options->assignments, word_add, command);
	g_string_append(command, "\nexit\n}\n");
	return g_string_free_to_bytes(command);
}
