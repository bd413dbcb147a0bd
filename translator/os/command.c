#include "translator/os/command.h"

#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void command_add(struct unit *u, struct command *command, ...)
{
	va_list words;

	va_start(words, command);
	for (const char *word; (word = va_arg(words, const char *));)
		list_add(u->arena, &command->words, word);
	va_end(words);
}

bool command_add_host_compiler(struct unit *u, struct command *command)
{
	static const char *const names[] = { "gcc", "cc", "clang" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		const char *path = string_adopt(u, g_find_program_in_path(names[i]));

		if (path) {
			command_add(u, command, path, NULL);
			return true;
		}
	}
	return diag_fail(u, "there is no C compiler on PATH; install gcc");
}

/*
 * Variables such as MAKEFLAGS, CPATH and KCFLAGS would change what is built without changing
 * its key in the cache, so only a few pass. The C locale keeps messages recognisable.
 */
static char **environment_build(const struct command *command)
{
	static const char *const kept[] = { "PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH" };
	g_autoptr(GStrvBuilder) settings = g_strv_builder_new();

	g_strv_builder_add(settings, "LC_ALL=C");
	if (command->setting)
		g_strv_builder_add(settings, command->setting);
	for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
		const char *value = g_getenv(kept[i]);
		g_autofree char *setting = g_strconcat(kept[i], "=", value, NULL);

		if (value)
			g_strv_builder_add(settings, setting);
	}
	return g_strv_builder_end(settings);
}

void command_start(struct unit *u, struct command *command)
{
	char **argv = arena_array(u->arena, char *, command->words.count + 1);
	g_auto(GStrv) environment = environment_build(command);
	g_autoptr(GError) error = NULL;

	memcpy(argv, command->words.items, command->words.count * sizeof(*argv));
	diag_verbose(u, 3, "running %s", string_adopt(u, g_strjoinv(" ", argv)));
	command->pid = 0;
	/* A file, unlike a pipe, needs no reader while several commands run. */
	command->log = memfd_create("output", MFD_CLOEXEC);
	if (command->log < 0)
		command->output = arena_strdup(u->arena, strerror(errno));
	else if (!g_spawn_async_with_fds(command->folder, argv, environment,
					 G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
					 NULL, &command->pid, -1, command->log, command->log,
					 &error))
		command->output = arena_printf(u->arena, "%s\n", error->message);
}

static char *log_read(struct unit *u, int log)
{
	off_t size = MAX(lseek(log, 0, SEEK_END), 0);
	char *text = arena_alloc(u->arena, size + 1);

	return pread(log, text, size, 0) < 0 ? arena_strdup(u->arena, strerror(errno)) : text;
}

bool command_finish(struct unit *u, struct command *command)
{
	int status = -1;

	if (command->pid) {
		TEMP_FAILURE_RETRY(waitpid(command->pid, &status, 0));
		command->output = log_read(u, command->log);
	}
	if (command->log >= 0)
		close(command->log);
	if (status == 0 && *command->output)
		diag_verbose(u, 2, "%s said:\n%s", command->words.items[0], command->output);
	return status == 0;
}

bool command_run(struct unit *u, struct command *command)
{
	command_start(u, command);
	return command_finish(u, command);
}

/* The first line of `output` that has `word`, or NULL. */
static const char *output_line(struct unit *u, const char *output, const char *word)
{
	const char *start = strstr(output, word);

	if (!start)
		return NULL;
	while (start > output && start[-1] != '\n')
		start--;
	return arena_strndup(u->arena, start, strcspn(start, "\n"));
}

void command_report(struct unit *u, const char *what, const char *output)
{
	/* The machine's troubles, which are not ours. */
	static const char *const troubles[] = { "No space left on device", "Disk quota exceeded",
						"out of memory",	   "Killed signal",
						"Failed to execute",	   ": not found",
						": command not found" };

	for (size_t i = 0; i < G_N_ELEMENTS(troubles); i++) {
		const char *line = output_line(u, output, troubles[i]);

		if (line) {
			diag_fail(u, "cannot build %s: %s", what, line);
			return;
		}
	}
	if (u->options->verbosity)
		fputs(output, stderr);
	diag_fail(u,
		  "cannot build %s; this is a fault in Tapline, not in your script: "
		  "please report it, with the script and the output of 'stap -v'",
		  what);
}
