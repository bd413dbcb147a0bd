/* From the name of a library to the files that a process has mapped, or that it would load. */
#include "translator/base/pattern.h"
#include "translator/os/files.h"
#include "translator/program/linkage.h"
#include "user/proc.h"

#include <glob.h>
#include <string.h>

/* Those that glibc's and musl's loaders try last. */
#define DEFAULT_FOLDERS "/lib/%1$s:/usr/lib/%1$s:/lib64:/usr/lib64:/lib:/usr/local/lib:/usr/lib"

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH, of code. /proc/PID/map_files has no padding. */
#define MAPS_LINE "^0*(\\w+)-0*(\\w+) ..x. \\S+ \\S+ (\\d+) +(/.*)$"
/* NAME => PATH (ADDRESS), or for the loader itself only the last two. */
#define LDD_LINE "^[^/\\n]*(/.*) \\(0x\\w+\\)$"
#define LDCONFIG_LINE "^\\t(\\S+) \\((.*)\\) => (/.*)$"

/* "libc" and "libc.so" both mean libc.so.6. */
static bool name_matches(struct unit *u, const char *pattern, const char *name)
{
	return name && (pattern_matches(pattern, name) ||
			pattern_matches(arena_printf(u->arena, "%s.*", pattern), name));
}

/* The name that programs ask for, which its file need not have. NULL if there is none. */
static const char *library_soname(const struct program *library)
{
	Elf *elf = library->binary->elf;
	GElf_Shdr header;
	uint64_t name;

	if (!section_find(elf, ".dynamic", &header) || !linkage_tag(library, DT_SONAME, &name))
		return NULL;
	return elf_strptr(elf, header.sh_link, name);
}

static bool library_matches(struct unit *u, const char *pattern, const char *path,
			    const struct program *library)
{
	return library && (pattern_matches(pattern, path) ||
			   name_matches(u, pattern, strrchr(path, '/') + 1) ||
			   name_matches(u, pattern, library_soname(library)));
}

/* The groups of each line that matches, with the whole line first. */
static GPtrArray *lines_parse(const char *text, const char *line)
{
	g_autoptr(GRegex) regex = g_regex_new(line, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	GPtrArray *lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, text ? text : "", 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_ptr_array_add(lines, g_match_info_fetch_all(match));
	return lines;
}

/* A script may ask the same for each of its points. */
static GPtrArray *output_parse(struct unit *u, const char *const *command, const char *line)
{
	const char *key = string_adopt(u, g_strjoinv(" ", (char **)command));
	char *text = g_hash_table_lookup(u->outputs, key);

	if (!text && g_spawn_sync(NULL, (char **)command, NULL,
				  G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
				  &text, NULL, NULL, NULL))
		g_hash_table_insert(u->outputs, (char *)key, arena_adopt(u->arena, text, g_free));
	return lines_parse(text, line);
}

void libraries_mapped(struct unit *u, int pid, const char *pattern, struct programs *out)
{
	const char *maps = arena_printf(u->arena, "/proc/%d/maps", proc_living_thread(pid));
	const char *ignored;
	struct program *executable = program_running(u, pid, &ignored);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) lines = lines_parse(file_read_text(u, maps), MAPS_LINE);

	for (unsigned i = 0; i < lines->len; i++) {
		char **field = lines->pdata[i], *path = field[4];
		const char *link = arena_printf(u->arena, "map_files/%s-%s", field[1], field[2]);
		struct program *library;

		if (!g_hash_table_add(seen, arena_printf(u->arena, "%s%s", field[3], path)))
			continue;
		library = program_mapped(u, pid, link, &ignored);
		if (g_str_has_suffix(path, PROC_DELETED))
			path[strlen(path) - strlen(PROC_DELETED)] = '\0';
		/* If the executable has been deleted, this link is another name for it. */
		if (library && executable && !strcmp(library->name, executable->name) &&
		    !strcmp(program_identity(u, library), program_identity(u, executable)))
			continue;
		if (library_matches(u, pattern, path, library))
			programs_add(u, out, library);
	}
}

/* musl's loader is its C library too, and ldd(1) knows nothing of it. */
void libraries_needed(struct unit *u, struct program_root root, const struct program *program,
		      const char *pattern, struct programs *out)
{
	const char *loader = linkage_loader(program), *ignored;
	g_autoptr(GPtrArray) lines = NULL;
	struct program *library = loader ? program_open(u, root, loader, &ignored) : NULL;

	if (library && library_matches(u, pattern, library->path, library)) {
		programs_add(u, out, library);
		if (!pattern_is_wild(pattern))
			return;
	}
	lines = output_parse(u, (const char *[]){ "ldd", program->local, NULL }, LDD_LINE);
	for (unsigned i = 0; i < lines->len; i++) {
		const char *path = ((char **)lines->pdata[i])[1];

		library = program_open(u, root, path, &ignored);
		if (library != program && library_matches(u, pattern, path, library))
			programs_add(u, out, library);
	}
}

/* The loader too passes over what is for another machine. */
static bool native_add(struct unit *u, struct program_root root, const char *path,
		       struct programs *out)
{
	const char *ignored;
	struct program *library = program_open(u, root, path, &ignored);

	if (!library || library->is_32_bit)
		return false;
	programs_add(u, out, library);
	return true;
}

static void folders_search(struct unit *u, struct program_root root, const char *list,
			   const char *name, struct programs *out)
{
	g_auto(GStrv) folders = g_strsplit_set(list, ":;", -1);

	for (char **folder = folders; *folder && !out->list.count; folder++) {
		const char *prefix = **folder == '/' ? root.folder : "";
		const char *path = arena_printf(u->arena, "%s/%s", **folder ? *folder : ".", name);
		glob_t found = { 0 };

		if (native_add(u, root, path, out))
			return;
		glob(arena_printf(u->arena, "%s%s.*", prefix, path), 0, NULL, &found);
		for (size_t i = found.gl_pathc; i--;)
			if (strstr(strrchr(found.gl_pathv[i], '/'), ".so"))
				native_add(u, root, found.gl_pathv[i] + strlen(prefix), out);
		globfree(&found);
	}
}

/* Of one name's entries the loader takes the first that suits the processor, so any may be used. */
static void cache_search(struct unit *u, struct program_root root, const char *name,
			 struct programs *out)
{
	const char *cache = arena_printf(u->arena, "%s/etc/ld.so.cache", root.folder);
	g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) lines = output_parse(
		u, (const char *[]){ "/sbin/ldconfig", "-p", "-C", cache, NULL }, LDCONFIG_LINE);

	for (unsigned i = 0; i < lines->len; i++) {
		char **field = lines->pdata[i];

		if (name_matches(u, name, field[1]) && !g_hash_table_contains(settled, field[1]) &&
		    native_add(u, root, field[3], out) && !strstr(field[2], "hwcap"))
			g_hash_table_add(settled, field[1]);
	}
}

void libraries_installed(struct unit *u, struct program_root root, const char *name,
			 struct programs *out)
{
	const char *ours = g_getenv("LD_LIBRARY_PATH");

	if (ours && !*root.folder)
		folders_search(u, root, ours, name, out);
	if (!out->list.count)
		cache_search(u, root, name, out);
	folders_search(u, root,
		       arena_printf(u->arena, DEFAULT_FOLDERS, u->arch->linkage->multiarch), name,
		       out);
}
