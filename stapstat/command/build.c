/* stapstat build: the modules of our scripts, for a machine that has no compiler. */
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stapstat/command/command.h"
#include "stapstat/lib/module.h"
#include "stapstat/lib/places.h"

static int source_build(const char *source, const char *const *options, const char *folder)
{
	const char *name = source + strlen(places_get()->scripts) + 1;
	g_autofree char *script = g_strndup(name, strlen(name) - strlen(".stp"));
	g_autofree char *module = NULL;

	if (module_prebuild(script, options, folder, &module))
		return fail_library();
	puts(module);
	return EXIT_SUCCESS;
}

static int sources_build(const char *only, const char *const *options, const char *folder)
{
	g_autofree char *pattern = g_strdup_printf("%s/*/%s.stp", places_get()->scripts, only);
	int status = EXIT_SUCCESS;
	glob_t sources;

	if (g_mkdir_with_parents(folder, 0755))
		return fail("cannot make %s: %s", folder, g_strerror(errno));
	if (glob(pattern, 0, NULL, &sources))
		return fail("no script matches %s; they are installed with stap", pattern);
	for (size_t i = 0; i < sources.gl_pathc; i++)
		status |= source_build(sources.gl_pathv[i], options, folder);
	globfree(&sources);
	return status;
}

static int build_run(const struct command *command, char **argv)
{
	g_autofree char *release = NULL, *folder = NULL, *only = NULL;
	const GOptionEntry entries[] = {
		{ "release", 'r', 0, G_OPTION_ARG_FILENAME, &release,
		  "build for this kernel, not the running one", "RELEASE" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
		  "put the modules here, not in the current directory", "DIR" },
		{ "only", 0, 0, G_OPTION_ARG_FILENAME, &only,
		  "build only the scripts that match, such as tasks", "PATTERN" },
		{ 0 },
	};
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(GStrv) options = NULL;

	if (!options_parse(command, argv, entries, NULL, FORMAT_TEXT))
		return EXIT_FAILURE;
	if (release) {
		g_strv_builder_add(builder, "-r");
		g_strv_builder_add(builder, release);
	}
	for (; *argv; argv++)
		g_strv_builder_add(builder, *argv);
	options = g_strv_builder_end(builder);
	return sources_build(only ?: "*", (const char *const *)options, folder ?: ".");
}

const struct command build_command = {
	.name = "build",
	.operands = "[-- STAP-OPTION...]",
	.summary =
		"Builds the modules that the other commands load, for machines with no compiler.",
	.run = build_run,
};
