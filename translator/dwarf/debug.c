/* Opening a file's DWARF, and reading its symbols and its code. */
#include "translator/dwarf/graph.h"
#include "translator/elf/debug_file.h"

#include <string.h>

static void debug_close(struct debug *debug)
{
	for (int i = 0; i < DEBUG_INDEX_COUNT; i++)
		symbols_close(&debug->indexes[i]);
	graph_destroy(debug->graph);
}

struct debug *debug_get(struct unit *u, const char *path, int fd, enum space space)
{
	Dwfl_Module *module = debug_file_open(u, path, fd);
	struct debug *debug = g_hash_table_lookup(u->debugs, path);

	if (!debug) {
		debug = arena_adopt(u->arena, arena_new(u->arena, struct debug),
				    (GDestroyNotify)debug_close);
		debug->arch = u->arch;
		debug->path = arena_strdup(u->arena, path);
		g_hash_table_insert(u->debugs, (char *)debug->path, debug);
		debug_types_init(debug, u, space);
		debug->line_ends = arena_table(u->arena);
		debug->module = module;
		debug->dwarf = dwfl_module_getdwarf(module, &debug->bias);
	}
	return debug;
}

struct debug *debug_open(struct unit *u, const char *path, int fd, enum space space)
{
	struct debug *debug = debug_get(u, path, fd, space);

	return debug->dwarf ? debug : NULL;
}

/* libdwfl's own search by address is linear. */
static const GArray *symbols_get(struct debug *debug)
{
	int count = dwfl_module_getsymtab(debug->module);

	if (debug->symbols)
		return debug->symbols;
	debug->symbols = arena_vector(debug->types.unit->arena, sizeof(struct debug_symbol));
	for (int i = 1; i < count; i++) {
		struct debug_symbol symbol;
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym entry;

		symbol.name = dwfl_module_getsym_info(debug->module, i, &entry, &address, &section,
						      NULL, NULL);
		if (!symbol.name || !entry.st_size || section == SHN_UNDEF ||
		    GELF_ST_TYPE(entry.st_info) == STT_TLS)
			continue;
		symbol.address = address - debug->bias;
		symbol.size = entry.st_size;
		symbol.value = entry.st_value;
		symbol.is_function = GELF_ST_TYPE(entry.st_info) != STT_OBJECT;
		symbol.is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL;
		g_array_append_val(debug->symbols, symbol);
	}
	g_array_sort(debug->symbols, address_compare);
	return debug->symbols;
}

const struct debug_symbol *debug_symbol_at(struct debug *debug, uint64_t address)
{
	const GArray *array = symbols_get(debug);
	const struct debug_symbol *symbols = (const struct debug_symbol *)array->data;
	unsigned before = array_search(array, address + 1);

	return before && address - symbols[before - 1].address < symbols[before - 1].size
		       ? &symbols[before - 1]
		       : NULL;
}

const struct debug_symbol *debug_symbol_named(struct debug *debug, const char *name, uint64_t value)
{
	const struct debug_symbol *linked = debug_symbol_at(debug, value);

	if (linked && linked->value == value && !strcmp(linked->name, name))
		return linked;
	array_each(const struct debug_symbol, symbol, debug->symbols)
		if (symbol->value == value && !strcmp(symbol->name, name))
			return symbol;
	return NULL;
}

void debug_supply_code(struct debug *debug, debug_code_fn *find, void *data)
{
	debug->find_code = find;
	debug->code_data = data;
}

const char *debug_code(struct debug *debug, uint64_t address, size_t size)
{
	const struct debug_symbol *symbol = debug_symbol_at(debug, address);
	Dwarf_Addr offset = address + debug->bias, bias;
	const Elf_Data *data =
		elf_getdata(dwfl_module_address_section(debug->module, &offset, &bias), NULL);
	const char *bytes = data ? data->d_buf : NULL;
	size_t room = data ? data->d_size : 0;

	if (!bytes && symbol && debug->find_code) {
		bytes = debug->find_code(debug->types.unit, debug->code_data, symbol, &room);
		offset = address - symbol->address;
	}
	return bytes && offset <= room && size <= room - offset ? bytes + offset : NULL;
}
