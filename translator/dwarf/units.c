/*
 * The files that hold a program's units of DWARF. Besides its own there are the .dwo files of split
 * DWARF, each with a skeleton unit in the program, and the one that dwz moves common entries to.
 */
#include "translator/dwarf/die.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>

/* Where an index's entry is. In a split file, the upper half of its address is the skeleton's. */
enum {
	IN_SHARED_FILE = 1 << 0,
	IN_SPLIT_FILE = 1 << 1,
	IN_TYPES_SECTION = 1 << 2, /* of DWARF 4 */
};

enum {
	MOST_IMPORTS = 16, /* within each other */
	ELF_ZSTD = 2,
};

struct unit_walk {
	unit_visit_fn *visit;
	void *data;
	GHashTable *split_files;
};

static void units_visit(const struct unit_walk *w, Dwarf *dwarf, struct symbol home)
{
	Dwarf_Die unit, split;
	Dwarf_Half version;
	uint8_t type;

	for (Dwarf_CU *at = NULL;
	     !dwarf_get_units(dwarf, at, &at, &version, &type, &unit, &split);) {
		struct symbol here = home;

		if (version < 5 && (type == DW_UT_type || type == DW_UT_split_type))
			here.section |= IN_TYPES_SECTION;
		if (type != DW_UT_skeleton && unit.addr)
			w->visit(&unit, here, w->data);
		/* A .dwp file has the units of all skeletons. */
		else if (split.addr && !home.section &&
			 g_hash_table_add(w->split_files, dwarf_cu_getdwarf(split.cu)))
			units_visit(w, dwarf_cu_getdwarf(split.cu),
				    (struct symbol){ .address = dwarf_dieoffset(&unit) << 32,
						     .section = IN_SPLIT_FILE });
	}
}

void units_each(struct debug *debug, unit_visit_fn *visit, void *data)
{
	g_autoptr(GHashTable) split_files = g_hash_table_new(NULL, NULL);
	const struct unit_walk w = { visit, data, split_files };

	units_visit(&w, debug->dwarf, (struct symbol){ 0 });
	if (dwarf_getalt(debug->dwarf))
		units_visit(&w, dwarf_getalt(debug->dwarf),
			    (struct symbol){ .section = IN_SHARED_FILE });
}

/* The other of a skeleton and its split unit, if the unit is of that type. Else itself. */
static Dwarf_Die unit_partner(Dwarf_Die unit, uint8_t wanted)
{
	Dwarf_Die partner;
	uint8_t type;

	if (dwarf_cu_info(unit.cu, NULL, &type, NULL, &partner, NULL, NULL, NULL) ||
	    type != wanted || !partner.addr)
		return unit;
	return partner;
}

Dwarf_Die unit_lines(Dwarf_Die unit)
{
	return unit_partner(unit, DW_UT_split_compile);
}

bool index_die(struct debug *debug, const struct symbol *entry, Dwarf_Die *out)
{
	Dwarf *dwarf = entry->section & IN_SHARED_FILE ? dwarf_getalt(debug->dwarf) : debug->dwarf;
	uint64_t offset = entry->address;

	if (entry->section & IN_SPLIT_FILE) {
		if (!dwarf_offdie(dwarf, offset >> 32, out))
			return false;
		dwarf = dwarf_cu_getdwarf(unit_partner(*out, DW_UT_skeleton).cu);
		offset = (uint32_t)offset;
		if (dwarf == debug->dwarf)
			return false;
	}
	return (entry->section & IN_TYPES_SECTION ? dwarf_offdie_types : dwarf_offdie)(dwarf,
										       offset, out);
}

static bool unit_search(Dwarf_Die unit, uint64_t address, Dwarf_Die *out)
{
	unit = unit_partner(unit, DW_UT_skeleton);
	return subprogram_find(&unit, address, out);
}

/* Not every compiler writes the table that leads there, and it has code that the linker dropped. */
bool units_function_at(struct debug *debug, uint64_t address, Dwarf_Die *out)
{
	Dwarf_Die unit;

	if (dwarf_addrdie(debug->dwarf, address, &unit) && unit_search(unit, address, out))
		return true;
	for (Dwarf_CU *at = NULL; !dwarf_get_units(debug->dwarf, at, &at, NULL, NULL, &unit, NULL);)
		if (dwarf_haspc(&unit, address) > 0 && unit_search(unit, address, out))
			return true;
	return false;
}

static bool imports_search(Dwarf_Die *unit, unit_test_fn *test, void *data, GHashTable *seen,
			   int depth)
{
	Dwarf_Die imported;

	if (!g_hash_table_add(seen, unit->addr) || depth > MOST_IMPORTS)
		return false;
	if (test(unit, data))
		return true;
	die_each_child(die, unit)
		if (dwarf_tag(&die) == DW_TAG_imported_unit &&
		    die_follow(&die, DW_AT_import, &imported) &&
		    dwarf_tag(&imported) == DW_TAG_partial_unit &&
		    imports_search(&imported, test, data, seen, depth + 1))
			return true;
	return false;
}

bool unit_parts_search(Dwarf_Die *unit, unit_test_fn *test, void *data)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	return imports_search(unit, test, data, seen, 0);
}

Dwarf_Die die_source_unit(Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die), unit = *die;

	if (dwarf_diecu(&origin, &unit, NULL, NULL) && dwarf_tag(&unit) == DW_TAG_partial_unit)
		dwarf_diecu(die, &unit, NULL, NULL);
	return unit;
}

/*
 * The lines of code that the linker dropped start at address 0, and in a PIE may reach as far as
 * code that it kept. libdw sorts all rows together, so they are moved away before it reads them.
 */
void units_dead_lines_move(Dwarf *dwarf)
{
	Elf *elf = dwarf_getelf(dwarf);
	size_t word = gelf_getclass(elf) == ELFCLASS32 ? sizeof(uint32_t) : sizeof(uint64_t);
	const char start[3 + sizeof(uint64_t)] = { 0, (char)(1 + word), DW_LNE_set_address };
	Elf_Scn *section =
		section_find(elf, ".debug_line", NULL) ?: section_find(elf, ".zdebug_line", NULL);
	const Elf_Data *data = elf_getdata(section, NULL);
	char *at = data ? data->d_buf : NULL, *end = at ? at + data->d_size : NULL;

	/* libdwfl's mapping is private, since it applies relocations there. */
	while (at && (at = memmem(at, end - at, start, 3 + word))) {
		at += 3 + word;
		at[-1] = (char)0xf0;
	}
}

static const char *split_file_explain(struct debug *debug, Dwarf_Die *skeleton)
{
	struct unit *u = debug->types.unit;
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute)
					 ?: dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
	const char *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
	const char *package = arena_printf(u->arena, "%s.dwp", debug->path);
	const char *path = name && *name != '/' && folder
				   ? arena_printf(u->arena, "%s/%s", folder, name)
			   : name ? name
				  : "its .dwo file";

	if (!access(path, R_OK))
		return arena_printf(u->arena,
				    "%s is from another build, or has type units that elfutils %s "
				    "cannot read; build again, without -fdebug-types-section",
				    path, dwfl_version(NULL));
	if (!access(package, F_OK))
		return arena_printf(u->arena,
				    "%s is from another build, or elfutils %s is too old for it; a "
				    "package takes 0.191 or later, or else the .dwo files",
				    package, dwfl_version(NULL));
	return arena_printf(u->arena, "%s is missing; put it back there, or beside the program",
			    path);
}

static const char *compression_explain(struct debug *debug)
{
	Dwarf_Addr bias;
	GElf_Chdr compression;
	Elf_Scn *section =
		section_find(dwfl_module_getelf(debug->module, &bias), ".debug_info", NULL);

	if (!section || !gelf_getchdr(section, &compression) || compression.ch_type != ELF_ZSTD)
		return NULL;
	return arena_printf(
		debug->types.unit->arena,
		"elfutils %s cannot unpack zstd; use objcopy --compress-debug-sections=zlib",
		dwfl_version(NULL));
}

const char *units_missing(struct debug *debug, bool *all)
{
	const char *why = NULL, *shared;
	Dwarf_Die unit, split;
	const void *id;
	uint8_t type;

	*all = true;
	if (!debug->dwarf)
		return compression_explain(debug);
	if (dwelf_dwarf_gnu_debugaltlink(debug->dwarf, &shared, &id) > 0 &&
	    !dwarf_getalt(debug->dwarf))
		return arena_printf(debug->types.unit->arena,
				    "dwz moved part of it to %s, which is missing; put that back",
				    shared);
	for (Dwarf_CU *at = NULL;
	     !dwarf_get_units(debug->dwarf, at, &at, NULL, &type, &unit, &split);) {
		if (type != DW_UT_skeleton || split.addr)
			*all = false;
		else if (!why)
			why = split_file_explain(debug, &unit);
	}
	return why;
}
