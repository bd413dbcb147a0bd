/* The lines of the running kernel and its modules. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "staprun/symbols/binary/debug_file.h"
#include "staprun/symbols/binary/download.h"
#include "staprun/symbols/common/lexicon.h"
#include "staprun/symbols/kernel/lines.h"
#include "staprun/symbols/kernel/tenancy.h"

static struct {
	Dwfl *session;
	u64 edition;	    /* of the tenancy */
	bool is_incomplete; /* a download was under way */
} kernel;

static int module_download(struct build_id id, const char *name)
{
	u32 ticket = 0;
	int fd = *id.digits ? download_open(id.digits, name, &ticket) : -1;

	kernel.is_incomplete |= ticket;
	errno = 0;
	return fd;
}

static size_t note_padded(size_t size)
{
	return (size + 3) & ~(size_t)3;
}

/* That of what is running, which libdw misses for both the kernel and its modules. */
static struct build_id loaded_id(const char *name)
{
	char path[PATH_MAX] = "/sys/kernel/notes", body[1024];
	struct build_id id = { "" };
	GElf_Nhdr note;
	FILE *file;

	if (strcmp(name, "kernel") != 0)
		snprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", name);
	file = fopen(path, "re");
	if (!file)
		return id;
	while (fread(&note, sizeof(note), 1, file)) {
		size_t owner = note_padded(note.n_namesz),
		       size = owner + note_padded(note.n_descsz);

		if (size > sizeof(body) || fread(body, 1, size, file) != size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(body, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			id = build_id_make(body + owner, note.n_descsz);
	}
	fclose(file);
	return id;
}

/* Closes a file of another build, which libdw would take on the strength of its name. */
static int file_accept(int fd, const struct build_id *id, Elf **elf)
{
	if (fd < 0)
		return -1;
	*elf = dwelf_elf_begin(fd);
	if (*elf && (!*id->digits || !strcmp(elf_build_id(*elf).digits, id->digits)))
		return fd;
	elf_end(*elf);
	*elf = NULL;
	close(fd);
	return -1;
}

/* A debug file will do for the file itself, too. */
static int elf_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	struct build_id id = loaded_id(name);
	char packaged[PATH_MAX];
	int fd;

	debug_file_locate(&id, packaged);
	fd = file_accept(open(packaged, O_RDONLY | O_CLOEXEC), &id, elf);
	if (fd >= 0)
		return fd;

	/* With an id, libdw would ask libdebuginfod, and after its failure not search by name. */
	dwfl_module_report_build_id(module, (const unsigned char *)"", 0, 0);
	servers_hide();
	fd = file_accept(dwfl_linux_kernel_find_elf(module, data, name, base, path, elf), &id, elf);
	servers_show();
	if (fd >= 0)
		return fd;
	free(*path);
	*path = NULL;
	return module_download(id, name);
}

static int debug_find(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		      const char *path, const char *link, GElf_Word checksum, char **found)
{
	int fd;

	servers_hide();
	fd = dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
	servers_show();
	/* A link with no checksum is to what dwz shares, which has another build id. */
	return fd >= 0 || (link && !checksum) ? fd : module_download(loaded_id(name), name);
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
