/* The lines of the running kernel and its modules. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "staprun/symbols/debug_file.h"
#include "staprun/symbols/download.h"
#include "staprun/symbols/lexicon.h"
#include "staprun/symbols/source.h"
#include "staprun/symbols/tenancy.h"

static struct {
	Dwfl *session;
	u64 edition;	    /* of the tenancy */
	bool is_incomplete; /* a download was under way */
} kernel;

/* A debug file will do for the file itself, too. */
static int module_download(Dwfl_Module *module, const char *name)
{
	const unsigned char *id = NULL;
	GElf_Addr address;
	int length = dwfl_module_build_id(module, &id, &address), fd = -1;
	u32 ticket = 0;

	if (length > 0)
		fd = download_open(build_id_make(id, length).digits, name, &ticket);
	kernel.is_incomplete |= ticket;
	errno = 0;
	return fd;
}

/*
 * libdw reads only the first of a module's notes, which is seldom this one. Without it, a download
 * cannot be named, and another build of the module would be taken for the one that is loaded.
 */
static void module_identify(Dwfl_Module *module, const char *name)
{
	struct {
		GElf_Nhdr header;
		char owner[sizeof(ELF_NOTE_GNU)];
		unsigned char id[BUILD_ID_MOST_BYTES];
	} note = { 0 };
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", name);
	file = fopen(path, "re");
	if (!file)
		return;
	if (fread(&note, 1, sizeof(note), file) && note.header.n_descsz <= sizeof(note.id))
		dwfl_module_report_build_id(module, note.id, note.header.n_descsz, 0);
	fclose(file);
}

static int elf_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	int fd;

	module_identify(module, name);
	servers_hide();
	fd = dwfl_linux_kernel_find_elf(module, data, name, base, path, elf);
	servers_show();
	return fd >= 0 || *elf || *path ? fd : module_download(module, name);
}

static int debug_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		      const char *path, const char *link, GElf_Word checksum, char **found)
{
	int fd;

	servers_hide();
	fd = dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
	servers_show();
	/* A link with no checksum is to what dwz shares, which has another build id. */
	return fd >= 0 || (link && !checksum) ? fd : module_download(module, name);
}

/* libdw gives a module up at any section that the loader drops, as it does `__versions`. */
static int section_locate(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			  const char *section, GElf_Word index, const GElf_Shdr *header,
			  Dwarf_Addr *address)
{
	if (dwfl_linux_kernel_module_section_address(module, data, name, base, section, index,
						     header, address) != DWARF_CB_OK)
		*address = -1;
	return DWARF_CB_OK;
}

static void kernel_report(void)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = elf_find,
		.find_debuginfo = debug_find,
		.section_address = section_locate,
	};

	lexicon_clear();
	dwfl_end(kernel.session);
	kernel.edition = tenancy_edition();
	kernel.is_incomplete = false;
	kernel.session = dwfl_begin(&callbacks);
	if (!kernel.session)
		return;
	dwfl_linux_kernel_report_kernel(kernel.session);
	dwfl_linux_kernel_report_modules(kernel.session);
	dwfl_report_end(kernel.session, NULL, NULL);
}

struct source_line source_find_in_kernel(u64 address)
{
	const char *file;
	int line = 0;

	if (kernel.is_incomplete)
		downloads_tend();
	if (!kernel.session || kernel.edition != tenancy_edition() ||
	    (kernel.is_incomplete && !downloads_are_pending()))
		kernel_report();
	file = dwfl_lineinfo(dwfl_getsrc(kernel.session, address), NULL, &line, NULL, NULL, NULL);
	if (kernel.is_incomplete)
		lexicon_limit(LIFETIME_NONE);
	return (struct source_line){ file, line };
}
