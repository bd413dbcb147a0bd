#include "translator/build/trim.h"

#include "translator/arch/arch.h"
#include "translator/build/objfile.h"
#include "translator/os/files.h"

#include <string.h>

/* A list of every function, which would keep them all. The module runs without it. */
#define ENTRY_LIST "__patchable_function_entries"

static const char script_head[] =
	"EXTERN(init_module cleanup_module)\n"
	"SECTIONS {\n"
	"/DISCARD/ : { *(" ENTRY_LIST " %s) }\n"
	".text 0 : { *(.text.unlikely .text.unlikely.*) *(.text .text.[!.]*) }\n"
	".rodata 0 : { *(.rodata .rodata.[!.]*) }\n"
	".data 0 : { *(.data .data.[!.]*) }\n"
	".bss 0 : { *(.bss .bss.[!.]*) }\n";

bool trim_prepare(struct unit *u, const char *object)
{
	struct objfile objfile;
	bool ok = objfile_open(u, &objfile, object, true);
	Elf_Data *entries = ok ? objfile_section(&objfile, ".rela" ENTRY_LIST) : NULL;

	if (entries) {
		entries->d_size = 0;
		ok = objfile_save(u, &objfile);
	}
	objfile_close(&objfile);
	return ok;
}

/* The compiler names a piece ".text.NAME". The kernel's own sections are like ".text..NAME". */
static bool section_is_in_head(struct unit *u, const char *name)
{
	const char *const kinds[] = { ".text", ".rodata",  ".data",
				      ".bss",  ENTRY_LIST, u->arch->kernel->spare_section };

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		size_t length = strlen(kinds[i]);

		if (!strncmp(name, kinds[i], length) &&
		    (!name[length] || (name[length] == '.' && name[length + 1] != '.')))
			return true;
	}
	return false;
}

/* Nothing refers to tables such as __ex_table, and the linker keeps only what it is told to. */
static void keeps_append(struct unit *u, GString *script, GHashTable *seen, struct objfile *objfile)
{
	g_autoptr(GPtrArray) names = objfile_section_names(objfile);

	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];

		if (!section_is_in_head(u, name) && g_hash_table_add(seen, g_strdup(name)))
			g_string_append_printf(script, "\"%s\" 0 : { KEEP(*(\"%s\")) }\n", name,
					       name);
	}
}

bool trim_script_write(struct unit *u, GPtrArray *objects, const char *path)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) script = g_string_new(NULL);
	bool ok = true;

	g_string_printf(script, script_head, u->arch->kernel->spare_section);
	for (guint i = 0; ok && i < objects->len; i++) {
		struct objfile objfile;

		ok = objfile_open(u, &objfile, objects->pdata[i], false);
		if (ok)
			keeps_append(u, script, seen, &objfile);
		objfile_close(&objfile);
	}
	g_string_append(script, "}\n");
	return ok && file_write(u, path, script->str, -1);
}
