/* Indexing DWARF by name, and small questions about its entries. */
#include "translator/base/pattern.h"
#include "translator/cache/cache.h"
#include "translator/dwarf/die.h"
#include "translator/os/files.h"
#include "translator/program/program.h"

#include <string.h>

struct indexer {
	struct debug *debug;
	enum debug_index which;
	struct symbol_list list;
	GHashTable *seen[NAMESPACE_COUNT]; /* names of types; for code, those of externs */
	GString *key;
	const char *unit_name;
	struct symbol home; /* of the unit */
	bool has_scopes;    /* its structs may have functions and variables in them */
};

/* The functions that the entry in hand is inside. */
struct nesting {
	const void *origin; /* NULL if it has no code */
	const struct nesting *outer;
};

Dwarf_Die *die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *out)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), out);
}

uint64_t die_word_size(Dwarf_Die *die)
{
	uint8_t size = CTYPE_POINTER_SIZE;
	Dwarf_Die unit;

	dwarf_diecu(die, &unit, &size, NULL);
	return size;
}

uint64_t die_number(Dwarf_Die *die, unsigned name, uint64_t absent)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? absent
										     : number;
}

/* dwarf_decl_file() fails in split units, and for file 0, which from DWARF 5 on is the unit's own.
 */
const char *die_file(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!index && version < 5))
		return NULL;
	unit = unit_lines(unit);
	return dwarf_getsrcfiles(&unit, &files, NULL) ? NULL
						      : dwarf_filesrc(files, index, NULL, NULL);
}

const char *die_symbol(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));

	if (!name)
		name = dwarf_formstring(
			dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
	if (!name)
		name = dwarf_diename(die);
	return name ? name : "";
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

bool tag_is_record(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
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
			(struct symbol){ .address = x->home.address + dwarf_dieoffset(die),
					 .section = x->home.section,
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

/* Linkers give code that they drop an address of 0, or its offset from there. */
static bool has_code(struct indexer *x, Dwarf_Die *die)
{
	uint64_t entry = die_entry(die);
	const struct debug_symbol *symbol;

	if (!entry || !x->debug->program || dwarf_tag(die) != DW_TAG_subprogram)
		return entry;
	symbol = debug_symbol_at(x->debug, entry);
	return symbol && symbol->address == entry;
}

/*
 * The compiler may split a function and then inline the rest of it back. That looks like a call
 * of the function inside itself, and is not one.
 */
static void function_walk(struct indexer *x, Dwarf_Die *die, const struct nesting *outer)
{
	bool inlined = dwarf_tag(die) == DW_TAG_inlined_subroutine;
	struct nesting nesting = { .outer = outer };
	bool repeats = false;

	if (has_code(x, die) && !(inlined && outer && !outer->origin))
		nesting.origin = die_origin(die).addr;
	if (!nesting.origin && (inlined || !x->debug->program))
		return;
	for (; outer; outer = outer->outer)
		repeats |= outer->origin == nesting.origin;
	if (nesting.origin && !repeats)
		code_add(x, die, die_file(die), SYMBOL_FUNCTION);
	else if (!nesting.origin && !dwarf_hasattr(die, DW_AT_declaration))
		code_add(x, die, NULL, SYMBOL_DISCARDED);
	code_walk(x, die, &nesting);
}

/*
 * A variable that another file defines has only declarations, which still give its type. One that
 * has been optimized out still hides others of its name.
 */
static void variable_add(struct indexer *x, Dwarf_Die *die)
{
	const char *file = x->unit_name;

	if (dwarf_hasattr(die, DW_AT_abstract_origin)) {
		Dwarf_Die unit = die_source_unit(die);

		file = dwarf_diename(&unit);
	}
	if (dwarf_hasattr(die, DW_AT_location) || dwarf_hasattr(die, DW_AT_const_value) ||
	    (x->debug->program && !dwarf_hasattr(die, DW_AT_declaration)))
		code_add(x, die, file, SYMBOL_DATA);
	else if (dwarf_hasattr(die, DW_AT_external) &&
		 (dwarf_tag(die) != DW_TAG_member || dwarf_hasattr(die, DW_AT_linkage_name)) &&
		 g_hash_table_add(x->seen[0], (char *)die_symbol(die)))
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
		else if (x->has_scopes && tag_is_record(tag))
			code_walk(x, &die, NULL);
		else if (tag == DW_TAG_variable
				 ? !outer || (x->debug->program && die_is_static(&die))
				 : tag == DW_TAG_member && dwarf_hasattr(&die, DW_AT_declaration))
			variable_add(x, &die);
	}
}

static void type_add(void *x, const char *key, Dwarf_Die *die, enum ctype_namespace where)
{
	entry_add(x, key, die, where);
}

static void unit_index(Dwarf_Die *unit, struct symbol home, void *data)
{
	struct indexer *x = data;

	x->home = home;
	x->unit_name = dwarf_diename(unit);
	x->has_scopes = x->debug->program && !die_is_c(unit);
	if (x->which == DEBUG_INDEX_CODE)
		code_walk(x, unit, NULL);
	else
		unit_types_index(unit, x->seen, type_add, x);
}

static GBytes *index_make(struct debug *debug, enum debug_index which)
{
	struct indexer x = { debug, which, symbol_list_create(), .key = g_string_new(NULL) };

	diag_verbose(debug->types.unit, 1, "indexing the DWARF of %s", debug->path);
	for (int i = 0; i < NAMESPACE_COUNT; i++)
		x.seen[i] = g_hash_table_new_full(g_str_hash, g_str_equal,
						  which == DEBUG_INDEX_TYPES ? g_free : NULL, NULL);
	units_each(debug, unit_index, &x);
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
	GChecksum *key = cache_key_new();
	int length = dwfl_module_build_id(debug->module, &id, &address);

	if (length > 0)
		g_checksum_update(key, id, length);
	dwfl_module_info(debug->module, NULL, NULL, NULL, NULL, NULL, NULL, &separate);
	cache_key_add(key, debug->program && debug->program->debug_failure
				   ? debug->program->debug_failure
				   : "");
	cache_key_add_file(key, separate ? separate : debug->path);
	return path_join(
		u, "dwarf",
		cache_key_finish(u, key, which == DEBUG_INDEX_CODE ? "names" : "type-keys"));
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

const struct symbol *index_named(struct debug *debug, const char *name, size_t *count)
{
	g_autofree char *prefix = g_strconcat(name, "@", NULL);

	return symbols_starting(debug_index(debug, DEBUG_INDEX_CODE), prefix, count);
}
