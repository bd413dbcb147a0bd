/* Opening DWARF through libdwfl, which applies a module's relocations and finds separate files. */
#include "translator/dwarf/graph.h"
#include "translator/kernel/kernel.h"
#include "translator/lookup/sources.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *debug_folders(struct unit *u)
{
	const char *chosen = g_getenv("SYSTEMTAP_DEBUGINFO_PATH");

	if (chosen)
		return chosen;
	return arena_printf(u->arena, ":.debug:%s/usr/lib/debug%s", u->kernel->root,
			    *u->kernel->root ? ":/usr/lib/debug" : "");
}

/* The client that libdw opened, whose header and library we do not otherwise need. */
#define CLIENT_LIBRARY "libdebuginfod.so.1"
typedef int client_progress_fn(debuginfod_client *client, long done, long total);

/* What is being looked for, until the user has been told of its download. */
static const char *unannounced;

static int download_announce(debuginfod_client *client, long done, long total)
{
	const char *name = __atomic_exchange_n(&unannounced, NULL, __ATOMIC_ACQ_REL);

	(void)client;
	(void)done;
	(void)total;
	if (name)
		fprintf(stderr, "stap: downloading the debug data of %s from %s\n", name,
			g_getenv("DEBUGINFOD_URLS"));
	return 0;
}

/* Newer clients report no progress until a server has answered. */
static void *silence_announce(void *endings)
{
	if (!g_async_queue_timeout_pop(endings, G_USEC_PER_SEC))
		download_announce(NULL, 0, 0);
	return NULL;
}

/* The client reports progress only if the file is not in its cache. */
static bool client_watch(Dwfl *dwfl)
{
	const char *servers = g_getenv("DEBUGINFOD_URLS");
	debuginfod_client *client = servers && *servers ? dwfl_get_debuginfod_client(dwfl) : NULL;
	void *library = client ? dlopen(CLIENT_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	void (*set)(debuginfod_client *, client_progress_fn *) =
		library ? dlsym(library, "debuginfod_set_progressfn") : NULL;

	if (set)
		set(client, download_announce);
	return set;
}

/* A module's data is its session. */
static int debug_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		      const char *path, const char *link, GElf_Word checksum, char **found)
{
	g_autoptr(GAsyncQueue) endings = g_async_queue_new();
	GThread *watcher;
	int fd;

	unannounced = name;
	watcher =
		client_watch(*data) ? g_thread_new("debuginfod", silence_announce, endings) : NULL;
	fd = dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
	g_async_queue_push(endings, endings);
	g_clear_pointer(&watcher, g_thread_join);
	return fd;
}

static Dwfl_Module *module_adopt(Dwfl *dwfl, Dwfl_Module *module)
{
	void **data;

	if (dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL))
		*data = dwfl;
	return module;
}

static Dwfl *session_begin(struct unit *u)
{
	Dwfl_Callbacks *callbacks = arena_new(u->arena, Dwfl_Callbacks);

	callbacks->find_elf = dwfl_build_id_find_elf;
	callbacks->find_debuginfo = debug_find;
	callbacks->section_address = dwfl_offline_section_address;
	callbacks->debuginfo_path = arena_new(u->arena, char *);
	*callbacks->debuginfo_path = (char *)debug_folders(u);
	return dwfl_begin(callbacks);
}

int debug_fetch(struct unit *u, const char *title, const unsigned char *build_id, size_t length)
{
	Dwfl *dwfl = session_begin(u);
	Dwfl_Module *module = dwfl_report_module(dwfl, "", 0, 0);
	g_autofree char *path = NULL;
	void *session = dwfl;
	int fd = -1;

	if (!dwfl_module_report_build_id(module, build_id, length, 0))
		fd = debug_find(module, &session, title, 0, NULL, NULL, 0, &path);
	dwfl_end(dwfl);
	return fd;
}

static struct debug *file_open(struct unit *u, const char *path, int fd, enum space space)
{
	GHashTable *opened = type_sources_get(u)->debugs;
	struct debug *debug = g_hash_table_lookup(opened, path);

	if (debug) {
		if (fd >= 0)
			close(fd);
		return debug;
	}
	debug = arena_new(u->arena, struct debug);
	debug->path = arena_strdup(u->arena, path);
	g_hash_table_insert(opened, (char *)debug->path, debug);
	debug_types_init(debug, u, space);
	debug->line_ends = g_hash_table_new(NULL, NULL);
	debug->dwfl = session_begin(u);
	debug->module = module_adopt(debug->dwfl, dwfl_report_offline(debug->dwfl, path, path, fd));
	if (!debug->module && fd >= 0)
		close(fd);
	dwfl_report_end(debug->dwfl, NULL, NULL);
	return debug;
}

struct debug *debug_open(struct unit *u, const char *path, int fd, enum space space)
{
	struct debug *debug = file_open(u, path, fd, space);

	/* libdwfl remembers a failure too. */
	debug->dwarf = dwfl_module_getdwarf(debug->module, &debug->bias);
	return debug->dwarf ? debug : NULL;
}

struct debug *debug_of_program(struct unit *u, const char *path)
{
	debug_open(u, path, -1, SPACE_USER);
	return file_open(u, path, -1, SPACE_USER);
}

Dwfl_Module *debug_module(struct unit *u, const char *path)
{
	return file_open(u, path, -1, SPACE_USER)->module;
}

void debug_close(struct debug *debug)
{
	for (int i = 0; i < DEBUG_INDEX_COUNT; i++)
		symbols_close(&debug->indexes[i]);
	g_clear_pointer(&debug->symbols, g_array_unref);
	g_clear_pointer(&debug->calls, g_array_unref);
	g_hash_table_destroy(debug->converted);
	g_hash_table_destroy(debug->line_ends);
	graph_destroy(debug->graph);
	dwfl_end(debug->dwfl);
}

static int address_compare(const void *a, const void *b)
{
	uint64_t x = ((const struct debug_symbol *)a)->address;
	uint64_t y = ((const struct debug_symbol *)b)->address;

	return (x > y) - (x < y);
}

/* libdwfl's own search by address is linear. */
static const GArray *symbols_get(struct debug *debug)
{
	int count = dwfl_module_getsymtab(debug->module);

	if (debug->symbols)
		return debug->symbols;
	debug->symbols = g_array_new(false, false, sizeof(struct debug_symbol));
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
	size_t low = 0, high = array->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address - symbols[low - 1].address < symbols[low - 1].size ? &symbols[low - 1]
										 : NULL;
}

const struct debug_symbol *debug_symbol_named(struct debug *debug, const char *name, uint64_t value)
{
	const struct debug_symbol *linked = debug_symbol_at(debug, value);

	if (linked && linked->value == value && !strcmp(linked->name, name))
		return linked;
	for (unsigned i = 0; i < debug->symbols->len; i++) {
		const struct debug_symbol *symbol =
			&g_array_index(debug->symbols, struct debug_symbol, i);

		if (symbol->value == value && !strcmp(symbol->name, name))
			return symbol;
	}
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
