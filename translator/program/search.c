/* From the names that scripts give programs and libraries to their files. */
#include "translator/base/pattern.h"
#include "translator/program/program.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define PROGRAM_FOLDERS "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

enum {
	SHORTEST_BUILD_ID = 16,
	LONGEST_FIRST_LINE = 256,
};

void programs_add(struct unit *u, struct programs *out, struct program *program)
{
	list_each(known, &out->list)
		if (known == program)
			return;
	if (program)
		list_add(u->arena, &out->list, program);
}

static const char *library_folders(struct unit *u)
{
	return arena_printf(u->arena, ":/usr/lib/%s:/usr/lib64:/usr/lib",
			    u->arch->linkage->multiarch);
}

static GStrv folders_list(const char *last)
{
	const char *path = g_getenv("PATH");
	g_autofree char *all = g_strconcat(path ? path : "", ":" PROGRAM_FOLDERS, last, NULL);

	return g_strsplit(all, ":", -1);
}

/* An absolute link in another root may dangle in ours, so this does not follow it. */
static const char *name_search(struct unit *u, struct program_root root, const char *name,
			       const char *last_folders)
{
	g_auto(GStrv) folders = folders_list(last_folders);
	struct stat status;

	if (strchr(name, '/'))
		return name;
	for (char **folder = folders; *folder; folder++) {
		const char *path = arena_printf(u->arena, "%s/%s", **folder ? *folder : ".", name);

		if (!lstat(arena_printf(u->arena, "%s%s", root.folder, path), &status) &&
		    !S_ISDIR(status.st_mode))
			return path;
	}
	return NULL;
}

/* The first word that is neither env(1), an option nor an assignment. NULL if there is none. */
static const char *command_program(struct unit *u, const char *line)
{
	g_auto(GStrv) words = NULL;

	if (!g_shell_parse_argv(line, NULL, &words, NULL))
		return NULL;
	for (char **word = words; *word; word++) {
		bool is_env = !strcmp(*word, "env") || g_str_has_suffix(*word, "/env");

		if (**word != '-' && (*word)[strcspn(*word, "=/")] != '=' && !(is_env && word[1]))
			return arena_strdup(u->arena, *word);
	}
	return NULL;
}

static const char *script_interpreter(struct unit *u, struct program_root root, const char *path)
{
	const char *local = arena_printf(u->arena, "%s%s", *path == '/' ? root.folder : "", path);
	FILE *file = g_file_test(local, G_FILE_TEST_IS_REGULAR) ? fopen(local, "re") : NULL;
	char line[LONGEST_FIRST_LINE];
	bool is_script;

	if (!file)
		return NULL;
	is_script = fgets(line, sizeof(line), file) && g_str_has_prefix(line, "#!");
	fclose(file);
	return is_script ? command_program(u, g_strstrip(line + 2)) : NULL;
}

static const char *program_find(struct unit *u, struct program_root root, const char *name,
				struct programs *out)
{
	const char *path = name_search(u, root, name, library_folders(u)), *failure = NULL;
	const char *interpreter = path ? script_interpreter(u, root, path) : NULL;

	if (interpreter)
		path = name_search(u, root, name = interpreter, "");
	if (path)
		programs_add(u, out, program_open(u, root, path, &failure));
	else
		failure = arena_printf(
			u->arena, "there is no %s in $PATH or among the libraries%s", name,
			g_file_test(name, G_FILE_TEST_IS_REGULAR)
				? "; write ./ before it for the one in this directory"
				: "");
	return failure;
}

static void glob_add(struct unit *u, struct program_root root, const char *pattern,
		     struct programs *out)
{
	const char *prefix = *pattern == '/' ? root.folder : "", *ignored;
	glob_t found = { 0 };

	glob(arena_printf(u->arena, "%s%s", prefix, pattern), 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		programs_add(u, out,
			     program_open(u, root, found.gl_pathv[i] + strlen(prefix), &ignored));
	globfree(&found);
}

/* Scripts look for a library in any folder that starts with /lib; Debian's are one level down. */
static const char *wildcard_find(struct unit *u, struct program_root root, const char *pattern,
				 struct programs *out)
{
	const char *name = strrchr(pattern, '/');

	glob_add(u, root, pattern, out);
	if (name)
		glob_add(u, root,
			 arena_printf(u->arena, "%.*s/%s%s", (int)(name - pattern), pattern,
				      u->arch->linkage->multiarch, name),
			 out);
	if (root.pid && !out->list.count)
		libraries_mapped(u, root.pid, pattern, out);
	return out->list.count ? NULL : arena_printf(u->arena, "no program matches %s", pattern);
}

static bool build_id_pick(struct unit *u, const struct programs *candidates, const char *id,
			  struct programs *out)
{
	list_each(program, &candidates->list)
		if (!g_ascii_strcasecmp(program_build_id(u, program), id))
			programs_add(u, out, program);
	return out->list.count;
}

static const char *build_id_find(struct unit *u, struct program_root root, const char *id,
				 struct programs *out)
{
	g_auto(GStrv) folders = folders_list(library_folders(u));
	struct programs candidates = { 0 };

	if (!programs_of_target(u, &candidates))
		programs_of_libraries(u, root, candidates.list.items[0], "*", &candidates);
	glob_add(u, root, arena_printf(u->arena, "/usr/lib/.build-id/%.2s/%s", id, id + 2),
		 &candidates);
	glob_add(u, root, "./*", &candidates);
	for (char **folder = folders; !build_id_pick(u, &candidates, id, out); folder++) {
		if (!*folder)
			return "no file of the target, of this directory, of $PATH or of the library "
			       "directories has that build id";
		candidates.list.count = 0;
		if (**folder)
			glob_add(u, root, arena_printf(u->arena, "%s/*", *folder), &candidates);
	}
	return NULL;
}

/* The target's own copy comes before any that is installed. */
static bool library_find(struct unit *u, struct program_root root, const char *name,
			 struct programs *out)
{
	struct programs target = { 0 }, found = { 0 };

	if (root.pid)
		libraries_mapped(u, root.pid, name, &found);
	else if (u->options->command && !programs_of_target(u, &target))
		libraries_needed(u, root, target.list.items[0], name, &found);
	libraries_installed(u, root, name, &found);
	list_each(library, &found.list)
		programs_add(u, out, library);
	return found.list.count;
}

/* The target may have a file that has since been deleted, and its children the new one. */
static const char *path_find(struct unit *u, struct program_root root, const char *path,
			     struct programs *out)
{
	int before = out->list.count;
	const char *failure;

	if (root.pid && *path == '/')
		libraries_mapped(u, root.pid, path, out);
	failure = program_find(u, root, path, out);
	return out->list.count > before ? NULL : failure;
}

const char *programs_find(struct unit *u, struct program_root root, const char *name,
			  struct programs *out)
{
	size_t digits = strspn(name, "0123456789abcdefABCDEF");

	if (!*name)
		return "the program's name is empty";
	if (digits >= SHORTEST_BUILD_ID && !name[digits])
		return build_id_find(u, root, name, out);
	if (pattern_is_wild(name) && !g_file_test(name, G_FILE_TEST_EXISTS))
		return wildcard_find(u, root, name, out);
	if (!strchr(name, '/') && !name_search(u, root, name, "") &&
	    library_find(u, root, name, out))
		return NULL;
	return path_find(u, root, name, out);
}

struct program *program_named(struct unit *u, const char *name, const char **failure)
{
	struct program *known = g_hash_table_lookup(u->programs, name);
	struct programs found = { 0 };

	if (known && strcmp(known->path, name) != 0)
		return known;
	*failure = programs_find(u, program_root(u, u->options->root_pid), name, &found);
	return found.list.count ? found.list.items[0] : known;
}

const char *programs_of_target(struct unit *u, struct programs *out)
{
	const char *name = u->options->command ? command_program(u, u->options->command) : NULL;
	const char *failure = NULL;

	if (name)
		return program_find(u, program_root(u, 0), name, out);
	if (!u->options->target_pid)
		return "name the program, as in process(\"PATH\"), or give -c or -x";
	programs_add(u, out, program_running(u, u->options->target_pid, &failure));
	return failure;
}

const char *programs_of_libraries(struct unit *u, struct program_root root,
				  const struct program *program, const char *pattern,
				  struct programs *out)
{
	const char *ignored;

	/* It may be one that is opened later. */
	if (strchr(pattern, '/'))
		return programs_find(u, root, pattern, out);
	if (root.pid && program == program_running(u, root.pid, &ignored))
		libraries_mapped(u, root.pid, pattern, out);
	else
		libraries_needed(u, root, program, pattern, out);
	return out->list.count
		       ? NULL
		       : arena_printf(u->arena,
				      "%s uses no library '%s'; give the path of one that it opens "
				      "later",
				      program->path, pattern);
}
