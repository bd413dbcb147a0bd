#include "staprun/symbols/binary/object.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "staprun/base/array.h"
#include "staprun/symbols/binary/debug_file.h"
#include "staprun/symbols/binary/download.h"
#include "staprun/symbols/binary/symtab.h"
#include "user/section.h"

#define OBJECT_BYTES (16 << 10) /* what libelf and libdw keep of any file */

/* .eh_frame_hdr, in the one encoding that linkers write. Addresses count from its start. */
struct eh_index {
	u8 version, frame_encoding, count_encoding, table_encoding;
	s32 frame;
	u32 count;
	struct {
		s32 start, entry;
	} __attribute__((__packed__)) table[];
} __attribute__((__packed__));

static struct object *newest, *oldest;

static void object_unlist(struct object *object)
{
	*(object->newer ? &object->newer->older : &newest) = object->older;
	*(object->older ? &object->older->newer : &oldest) = object->newer;
}

static void object_list(struct object *object)
{
	object->newer = NULL;
	object->older = newest;
	*(newest ? &newest->newer : &oldest) = object;
	newest = object;
}

/* The one that is in use is the newest. False if there is no other. */
static bool objects_unload_oldest(const struct object *object, enum shortage shortage)
{
	if (oldest == object) {
		binary_set_shortage(object->binary, shortage);
		return false;
	}
	object_unload(oldest->binary);
	return true;
}

static bool object_charge(struct object *object, size_t bytes)
{
	while (!quota_take_spare(bytes))
		if (!objects_unload_oldest(object, SHORTAGE_MEMORY))
			return false;
	object->bytes += bytes;
	return true;
}

static bool object_make_descriptor_room(const struct object *object)
{
	while (!quota_has_descriptor(KEEPING_READ))
		if (!objects_unload_oldest(object, SHORTAGE_DESCRIPTORS))
			return false;
	return true;
}

/* About how much memory a file takes once its parts have been read and indexed. */
struct weight {
	size_t tables, dwarf;
};

static struct weight elf_weigh(Elf *elf, bool is_mapped)
{
	struct weight weight = { 0 };
	GElf_Shdr header = { 0 };
	GElf_Chdr packing;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = section_name(elf, elf_ndxscn(section));
		bool is_packed = gelf_getshdr(section, &header) &&
				 header.sh_flags & SHF_COMPRESSED &&
				 gelf_getchdr(section, &packing);
		size_t bytes = is_packed ? packing.ch_size : header.sh_size;

		if (header.sh_type == SHT_NOBITS)
			continue;
		if (strstr(name, "debug_"))
			weight.dwarf += bytes / 4 + (is_packed || !is_mapped ? bytes : 0);
		else if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM ||
			 strstr(name, ".eh_frame") || strstr(name, ".gnu_debugdata"))
			weight.tables += 3 * bytes;
		else if (header.sh_type == SHT_STRTAB || strstr(name, ".gopclntab"))
			weight.tables += bytes;
	}
	return weight;
}

/* Closes a debug file that there is no room for. libdw maps the others. */
static int debug_file_admit(struct object *object, int fd)
{
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	struct weight weight = elf_weigh(elf, true);

	elf_end(elf);
	if (fd < 0 || object_charge(object, weight.tables + weight.dwarf))
		return fd;
	close(fd);
	return -1;
}

/* This takes another reference to the handle, which libdw gives up itself. */
static int elf_supply(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		      char **path, Elf **elf)
{
	const struct object *object = *data;

	(void)module;
	(void)base;
	*path = strdup(name);
	*elf = elf_begin(object->fd, ELF_C_READ, object->elf);
	return -1;
}

/* Another link than the file's own is to what dwz shares, which object_dwarf() sees to. */
static int debug_supply(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *path, const char *link, GElf_Word checksum, char **found)
{
	struct object *object = *data;
	int fd = -1;

	(void)module;
	(void)name;
	(void)base;
	(void)path;
	(void)found;
	if (link == dwelf_elf_gnu_debuglink(object->elf, &checksum) &&
	    object_make_descriptor_room(object))
		fd = debug_file_admit(object, debug_file_open(object->binary, object->elf));
	/* With any other error libdw would not go on to MiniDebugInfo and the dynamic symbols. */
	errno = 0;
	return fd;
}

static const Dwfl_Callbacks callbacks = {
	.find_elf = elf_supply,
	.find_debuginfo = debug_supply,
	.section_address = dwfl_offline_section_address,
};

/* The module is put where the file asks to be, so that libdw's addresses are the file's. */
static bool object_report(struct object *object, const char *path)
{
	u64 low = UINT64_MAX, high = 0;
	GElf_Phdr segment;
	void **data;

	for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && !high)
			low = segment.p_vaddr & -segment.p_align;
		if (segment.p_type == PT_LOAD)
			high = segment.p_vaddr + segment.p_memsz;
		if (segment.p_type != PT_GNU_EH_FRAME)
			continue;
		object->eh_index = elf_getdata_rawchunk(object->elf, (s64)segment.p_offset,
							segment.p_filesz, ELF_T_BYTE);
		object->eh_index_address = segment.p_vaddr;
	}
	object->session = low < high ? dwfl_begin(&callbacks) : NULL;
	object->module =
		object->session ? dwfl_report_module(object->session, path, low, high) : NULL;
	if (!object->module)
		return false;
	dwfl_module_info(object->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = object;
	dwfl_report_end(object->session, NULL, NULL);
	object->eh_frame = dwarf_getcfi_elf(object->elf);
	return true;
}

/* The file is read and not mapped, since whoever truncated it would kill us. Each part is read when
 * it is first needed, and so is confirmed then. */
static bool object_load(struct object *object)
{
	struct binary *binary = object->binary;

	if (!object_make_descriptor_room(object))
		return false;
	object->fd = binary_open(binary);
	if (object->fd < 0) {
		if (binary->lacks_descriptor || errno == EMFILE || errno == ENFILE)
			binary_set_shortage(binary, SHORTAGE_DESCRIPTORS);
		return false;
	}
	if (!binary_confirm(binary, object->fd))
		return false;
	elf_version(EV_CURRENT);
	object->elf = elf_begin(object->fd, ELF_C_READ, NULL);
	return object->elf &&
	       object_charge(object, OBJECT_BYTES + elf_weigh(object->elf, false).tables) &&
	       object_report(object, binary->path) && binary_confirm(binary, object->fd);
}

struct object *object_get(struct binary *binary)
{
	struct object *object = binary->object;

	if (object) {
		object_unlist(object);
		object_list(object);
	}
	if (object || binary->is_unreadable || binary->kind >= BINARY_JIT)
		return object;
	object = binary->object = malloc(sizeof(*object));
	if (!object)
		return NULL;
	*object = (struct object){ .binary = binary, .fd = -1, .shared_fd = -1 };
	object_list(object);
	errno = 0;
	binary->is_unreadable = !object_load(object);
	if (binary->is_unreadable)
		object_unload(binary);
	return binary->object;
}

void object_unload(struct binary *binary)
{
	struct object *object = binary->object;

	if (!object)
		return;
	binary->object = NULL;
	if (object->before_unload)
		object->before_unload(binary);
	object_unlist(object);
	symtab_destroy(object->symbols);
	symtab_destroy(object->variables);
	free(object->ranges);
	dwarf_cfi_end(object->eh_frame);
	dwfl_end(object->session);
	dwarf_end(object->shared_dwarf);
	elf_end(object->elf);
	if (object->shared_fd >= 0)
		close(object->shared_fd);
	if (object->fd >= 0)
		close(object->fd);
	quota_return(object->bytes);
	free(object);
}

/* libdw itself finds the shared part if it is installed. */
static void shared_dwarf_load(struct object *object)
{
	struct binary *binary = object->binary;
	const void *id = NULL;
	const char *name;
	ssize_t length = dwelf_dwarf_gnu_debugaltlink(object->dwarf, &name, &id);

	if (length <= 0 || !object_make_descriptor_room(object) || dwarf_getalt(object->dwarf))
		return;
	object->shared_fd = debug_file_admit(
		object, download_open(build_id_make(id, length).digits, name, &binary->download));
	if (object->shared_fd >= 0)
		object->shared_dwarf = dwarf_begin(object->shared_fd, DWARF_C_READ);
	if (object->shared_dwarf)
		dwarf_setalt(object->dwarf, object->shared_dwarf);
}

Dwarf *object_dwarf(struct object *object)
{
	if (object->tried_dwarf)
		return object->dwarf;
	object->tried_dwarf = true;
	if (object_charge(object, elf_weigh(object->elf, false).dwarf))
		object->dwarf = dwfl_module_getdwarf(object->module, &object->dwarf_bias);
	if (!binary_confirm(object->binary, object->fd))
		object->dwarf = NULL;
	if (object->dwarf)
		shared_dwarf_load(object);
	return object->dwarf;
}

const struct go_table *object_go_table(struct object *object)
{
	if (!object->tried_go) {
		object->tried_go = true;
		object->go = go_table_open(object->elf);
		if (object->go.text && !binary_confirm(object->binary, object->fd))
			object->go.text = 0;
	}
	return &object->go;
}

bool object_address(const struct object *object, u64 offset, u64 *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = segment.p_vaddr + offset - segment.p_offset;
			return true;
		}
	}
	return false;
}

bool object_holds(const struct object *object, u64 address, const u64 *anchor)
{
	bool holds = false, fits = !anchor;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(object->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		holds |= address - segment.p_vaddr < segment.p_memsz;
		fits = fits || *anchor == segment.p_vaddr - segment.p_offset;
	}
	return holds && fits;
}

u64 object_function_start(const struct object *object, u64 address)
{
	const Elf_Data *data = object->eh_index;
	const struct eh_index *index = data ? data->d_buf : NULL;
	size_t rank;

	if (!index || data->d_size < sizeof(*index) || index->count_encoding != DW_EH_PE_udata4 ||
	    index->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
	    index->count > (data->d_size - sizeof(*index)) / sizeof(*index->table))
		return 0;
	rank = array_rank(index->table, index->count, start,
			  (s64)(address - object->eh_index_address));
	return rank ? object->eh_index_address + index->table[rank - 1].start : 0;
}

Dwarf_Frame *object_frame(struct object *object, u64 address)
{
	Dwarf_CFI *debug_frame;
	Dwarf_Frame *frame;
	Dwarf_Addr bias;

	if (!dwarf_cfi_addrframe(object->eh_frame, address, &frame))
		return frame;
	debug_frame = object_dwarf(object) ? dwfl_module_dwarf_cfi(object->module, &bias) : NULL;
	return debug_frame && !dwarf_cfi_addrframe(debug_frame, address - bias, &frame) ? frame
											: NULL;
}
