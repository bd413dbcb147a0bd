/* Indexing DWARF by name, and small questions about its entries. */
#include "translator/build/cache.h"
#include "translator/build/files.h"
#include "translator/types/die.h"
#include "translator/types/image.h"

#include <string.h>

struct indexer {
	struct symbol_list list;
	GHashTable *seen[NAMESPACE_COUNT]; /* names of types; for code, those of externs */
	GString *key;
	const char *unit_name;
	bool in_shared_file; /* the one that dwz moves common entries to */
};

/* The functions that the entry in hand is inside. */
struct nesting {
	const void *origin;
	const struct nesting *outer;
};

Dwarf_Die *die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *out)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), out);
}

uint64_t die_number(Dwarf_Die *die, unsigned name, uint64_t absent)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? absent
										     : number;
}

/* From DWARF 5 on, file 0 is the unit's own. Clang uses that, and libdw may take it for none. */
const char *die_file(Dwarf_Die *die)
{
	const char *file = dwarf_decl_file(die);
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Die unit;

	if (file || die_number(die, DW_AT_decl_file, 1) ||
	    !dwarf_cu_die(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute)->cu, &unit,
			  &version, NULL, NULL, NULL, NULL, NULL) ||
	    version < 5 || dwarf_getsrcfiles(&unit, &files, NULL))
		return file;
	return dwarf_filesrc(files, 0, NULL, NULL);
}

uint64_t die_entry(Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	if (!dwarf_entrypc(die, &start))
		return start;
	return dwarf_ranges(die, 0, &base, &start, &end) > 0 ? start : 0;
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die;
	Dwarf_Attribute attribute;

	/* Bounded, since the file may be corrupt. */
	for (int depth = 0; depth < 16 && dwarf_attr(&origin, DW_AT_abstract_origin, &attribute);
	     depth++)
		dwarf_formref_die(&attribute, &origin);
	return origin;
}

bool file_matches(const char *pattern, const char *path)
{
	for (const char *at = path; at; at = strchr(at, '/'), at += !!at)
		if (pattern_matches(pattern, at))
			return true;
	return false;
}

static void entry_add(struct indexer *x, const char *name, Dwarf_Die *die, int kind)
{
	symbol_list_add(&x->list, name,
			(struct symbol){ .address = dwarf_dieoffset(die),
					 .section = x->in_shared_file,
					 .kind = kind });
}

static void code_add(struct indexer *x, Dwarf_Die *die, const char *file, enum symbol_kind kind)
{
	const char *name = dwarf_diename(die);

	if (!name)
		return;
	g_string_assign(x->key, name);
	g_string_append_c(x->key, '@');
	g_string_append(x->key, file ? file : "");
	entry_add(x, x->key->str, die, kind);
}

static void code_walk(struct indexer *x, Dwarf_Die *parent, const struct nesting *outer);

/*
 * The compiler may split a function and then inline the rest of it back. That looks like a call
 * of the function inside itself, and is not one.
 */
static void function_walk(struct indexer *x, Dwarf_Die *die, const struct nesting *outer)
{
	struct nesting nesting = { .outer = outer };
	bool repeats = false;

	if (!die_entry(die))
		return;
	nesting.origin = die_origin(die).addr;
	for (; outer; outer = outer->outer)
		repeats |= outer->origin == nesting.origin;
	if (!repeats)
		code_add(x, die, die_file(die), SYMBOL_FUNCTION);
	code_walk(x, die, &nesting);
}

/* A variable that the linker defines has only declarations, which still give its type. */
static void variable_add(struct indexer *x, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	if (dwarf_hasattr(die, DW_AT_location) || dwarf_hasattr(die, DW_AT_const_value))
		code_add(x, die, x->unit_name, SYMBOL_DATA);
	else if (name && dwarf_hasattr(die, DW_AT_external) &&
		 g_hash_table_add(x->seen[0], (char *)name))
		code_add(x, die, NULL, SYMBOL_DATA);
}

static void code_walk(struct indexer *x, Dwarf_Die *parent, const struct nesting *outer)
{
	die_each_child(die, parent) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
			function_walk(x, &die, outer);
		else if (tag == DW_TAG_lexical_block || tag == DW_TAG_namespace)
			code_walk(x, &die, outer);
		else if (tag == DW_TAG_variable && !outer)
			variable_add(x, &die);
	}
}

static void type_add(void *x, const char *key, Dwarf_Die *die, enum ctype_namespace where)
{
	entry_add(x, key, die, where);
}

static void units_walk(struct indexer *x, Dwarf *dwarf, enum debug_index which)
{
	Dwarf_Off offset = 0, next;
	size_t header;
	Dwarf_Die unit;

	for (; !dwarf_nextcu(dwarf, offset, &next, &header, NULL, NULL, NULL); offset = next) {
		if (!dwarf_offdie(dwarf, offset + header, &unit))
			continue;
		x->unit_name = dwarf_diename(&unit);
		if (which == DEBUG_INDEX_CODE)
			code_walk(x, &unit, NULL);
		else
			unit_types_index(&unit, x->seen, type_add, x);
	}
}

static GBytes *index_make(struct debug *debug, enum debug_index which)
{
	struct indexer x = { .list = symbol_list_create(), .key = g_string_new(NULL) };

	diag_verbose(debug->types.unit, 1, "indexing the DWARF of %s", debug->path);
	for (int i = 0; i < NAMESPACE_COUNT; i++)
		x.seen[i] = g_hash_table_new_full(g_str_hash, g_str_equal,
						  which == DEBUG_INDEX_TYPES ? g_free : NULL, NULL);
	units_walk(&x, debug->dwarf, which);
	x.in_shared_file = true;
	if (dwarf_getalt(debug->dwarf))
		units_walk(&x, dwarf_getalt(debug->dwarf), which);
	for (int i = 0; i < NAMESPACE_COUNT; i++)
		g_hash_table_destroy(x.seen[i]);
	g_string_free(x.key, true);
	return symbol_list_finish(&x.list);
}

/* Tools rewrite DWARF and leave the build id, so the file itself is part of the key. */
static const char *index_note_name(struct debug *debug, enum debug_index which)
{
	struct unit *u = debug->types.unit;
	const char *separate = NULL;
	const unsigned char *id = NULL;
	GElf_Addr address;
	GChecksum *key;
	int length;

	key = cache_key_new();
	length = dwfl_module_build_id(debug->module, &id, &address);
	if (length > 0)
		g_checksum_update(key, id, length);
	dwfl_module_info(debug->module, NULL, NULL, NULL, NULL, NULL, NULL, &separate);
	cache_key_add_file(key, separate ? separate : debug->path);
	return path_join(
		u, "dwarf",
		cache_key_finish(u, key, which == DEBUG_INDEX_CODE ? "code" : "type-keys"));
}

const struct symbols *debug_index(struct debug *debug, enum debug_index which)
{
	struct symbols *index = &debug->indexes[which];
	const char *note;

	if (index->bytes)
		return index;
	note = index_note_name(debug, which);
	if (symbols_open(index, cache_note_find(debug->types.unit, note)))
		return index;
	symbols_close(index);
	if (!symbols_open(index, index_make(debug, which)))
		index->bytes = g_bytes_new(NULL, 0);
	else
		cache_note_keep(debug->types.unit, note, g_bytes_get_data(index->bytes, NULL),
				g_bytes_get_size(index->bytes));
	return index;
}

bool index_die(struct debug *debug, const struct symbol *entry, Dwarf_Die *out)
{
	return dwarf_offdie(entry->section ? dwarf_getalt(debug->dwarf) : debug->dwarf,
			    entry->address, out);
}

const struct symbol *index_candidates(struct debug *debug, const char *pattern, size_t *count)
{
	g_autofree char *prefix = pattern_is_wild(pattern) ? pattern_prefix(pattern)
							   : g_strconcat(pattern, "@", NULL);

	return symbols_starting(debug_index(debug, DEBUG_INDEX_CODE), prefix, count);
}
