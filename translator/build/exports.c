#include "translator/build/exports.h"

#include "translator/kernel/kernel.h"
#include "translator/os/files.h"
#include "translator/tree/unit.h"

#include <string.h>

/* The kernel's struct modversion_info. */
struct version {
	uint64_t crc;
	char name[56];
};

/* The kernel checks its own struct module through this symbol, which no code refers to. */
#define LAYOUT_SYMBOL "module_layout"

/* A line is: CRC, symbol, module, kind of export and namespace, with tabs between. */
static struct kernel_export *export_parse(struct unit *u, const char *line, const char *end)
{
	g_auto(GStrv) fields = g_strsplit(arena_strndup(u->arena, line, end - line), "\t", 5);
	struct kernel_export *symbol = arena_new(u->arena, struct kernel_export);

	symbol->version = g_ascii_strtoull(fields[0], NULL, 16);
	symbol->name = arena_strdup(u->arena, fields[1]);
	symbol->plain = g_strv_length(fields) == 5 && !strcmp(fields[2], "vmlinux") && !*fields[4];
	return symbol;
}

static bool line_is_wanted(GHashTable *wanted, const char *line, const char *end)
{
	const char *first = memchr(line, '\t', end - line);
	const char *second = first ? memchr(first + 1, '\t', end - first - 1) : NULL;
	char name[512];

	if (!second || second - first > (ptrdiff_t)sizeof(name))
		return false;
	*(char *)mempcpy(name, first + 1, second - first - 1) = '\0';
	return g_hash_table_contains(wanted, name);
}

struct exports exports_find(struct unit *u, GHashTable *wanted)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(
		path_join(u, u->kernel->build_dir, "Module.symvers"), false, NULL);
	const char *line = file ? g_mapped_file_get_contents(file) : NULL;
	const char *limit = line ? line + g_mapped_file_get_length(file) : NULL;
	struct exports found = { 0 };

	for (const char *end; line && (end = memchr(line, '\n', limit - line)); line = end + 1) {
		if (!line_is_wanted(wanted, line, end))
			continue;
		list_add(u->arena, &found.list, export_parse(u, line, end));
		/* The kernel's own come first, and its modules have more. */
		if ((guint)found.list.count == g_hash_table_size(wanted))
			break;
	}
	return found;
}

/* Some distributions have changed the table's format. The trial module's table shows it. */
static bool table_is_known(const Elf_Data *table)
{
	const struct version *versions = table->d_buf;

	if (table->d_size % sizeof(*versions))
		return false;
	for (size_t i = 0; i < table->d_size / sizeof(*versions); i++)
		if (!strncmp(versions[i].name, LAYOUT_SYMBOL, sizeof(versions->name)))
			return versions[i].crc <= UINT32_MAX;
	return false;
}

static const char *table_fill(struct unit *u, struct objfile *module, const struct exports *found)
{
	Elf_Data *table = objfile_section(module, "__versions");
	struct version *versions = arena_array(u->arena, struct version, found->list.count + 1);
	size_t count = 0;

	if (objfile_section(module, "__version_ext_crcs") || (table && !table_is_known(table)))
		return "its table of symbol versions has another format";
	if (!table)
		return NULL;
	list_each(symbol, &found->list) {
		versions[count].crc = symbol->version;
		if (g_strlcpy(versions[count++].name, symbol->name, sizeof(versions->name)) >=
		    sizeof(versions->name))
			return arena_printf(u->arena, "the name %s is too long", symbol->name);
	}
	table->d_buf = versions;
	table->d_size = count * sizeof(*versions);
	return NULL;
}

const char *exports_bind(struct unit *u, struct objfile *module)
{
	g_autoptr(GHashTable) wanted = objfile_imports(module, true);
	g_autoptr(GHashTable) missing = objfile_imports(module, false);
	struct exports found;
	GHashTableIter at;
	void *name;

	g_hash_table_add(wanted, LAYOUT_SYMBOL);
	found = exports_find(u, wanted);
	list_each(symbol, &found.list) {
		if (!symbol->plain)
			return arena_printf(u->arena, "%s comes from a module or a namespace",
					    symbol->name);
		g_hash_table_remove(missing, symbol->name);
	}
	g_hash_table_iter_init(&at, missing);
	if (g_hash_table_iter_next(&at, &name, NULL))
		return arena_printf(u->arena, "it does not export %s", (const char *)name);
	return table_fill(u, module, &found);
}
