#include "translator/elf/debug_file.h"

#include "translator/kernel/kernel.h"

#include <dlfcn.h>
#include <stdio.h>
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

static int download_announce(debuginfod_client *client G_GNUC_UNUSED, long done G_GNUC_UNUSED,
			     long total G_GNUC_UNUSED)
{
	const char *name = __atomic_exchange_n(&unannounced, NULL, __ATOMIC_ACQ_REL);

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

Dwfl_Module *debug_file_open(struct unit *u, const char *path, int fd)
{
	void *module;

	if (!g_hash_table_lookup_extended(u->debug_files, path, NULL, &module)) {
		Dwfl *dwfl = arena_adopt(u->arena, session_begin(u), (GDestroyNotify)dwfl_end);

		module = module_adopt(dwfl, dwfl_report_offline(dwfl, path, path, fd));
		dwfl_report_end(dwfl, NULL, NULL);
		g_hash_table_insert(u->debug_files, arena_strdup(u->arena, path), module);
		if (module)
			return module;
	}
	if (fd >= 0)
		close(fd);
	return module;
}
