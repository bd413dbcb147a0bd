/* A program's segments, dynamic section and relocations. */
#include "translator/program/linkage.h"

#include <string.h>
#include <unistd.h>

bool linkage_segment(const struct program *program, unsigned type, GElf_Phdr *out)
{
	for (int i = 0; gelf_getphdr(program->binary->elf, i, out); i++)
		if (out->p_type == type)
			return true;
	return false;
}

const uint8_t *linkage_bytes(const struct program *program, uint64_t address, size_t *size)
{
	size_t total;
	const uint8_t *file = g_bytes_get_data(program->binary->bytes, &total);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(program->binary->elf, i, &segment); i++) {
		uint64_t skipped = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && skipped < segment.p_filesz &&
		    segment.p_offset <= total && segment.p_filesz <= total - segment.p_offset) {
			*size = segment.p_filesz - skipped;
			return file + segment.p_offset + skipped;
		}
	}
	*size = 0;
	return NULL;
}

uint64_t linkage_number(const struct program *program, uint64_t address, size_t size)
{
	uint64_t number = 0;
	size_t room;
	const uint8_t *bytes = linkage_bytes(program, address, &room);

	if (bytes && size <= MIN(room, sizeof(number)))
		memcpy(&number, bytes, size);
	return number;
}

static Elf_Data *section_typed(const struct program *program, unsigned type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(program->binary->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

bool linkage_tag(const struct program *program, int64_t tag, uint64_t *value)
{
	GElf_Shdr header;
	Elf_Data *data = section_typed(program, SHT_DYNAMIC, &header);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		if (entry.d_tag == tag) {
			*value = entry.d_un.d_val;
			return true;
		}
	}
	return false;
}

bool linkage_is_executable(const struct program *program)
{
	GElf_Ehdr header;
	uint64_t value;

	return gelf_getehdr(program->binary->elf, &header)->e_type == ET_EXEC ||
	       linkage_tag(program, DT_DEBUG, &value) ||
	       (linkage_tag(program, DT_FLAGS_1, &value) && value & DF_1_PIE);
}

const char *linkage_interposable(const struct program *program, uint64_t address)
{
	GElf_Shdr header;
	Elf_Data *data = section_typed(program, SHT_DYNSYM, &header);
	GElf_Sym symbol;
	uint64_t flags;

	if (linkage_is_executable(program) || linkage_tag(program, DT_SYMBOLIC, &flags) ||
	    (linkage_tag(program, DT_FLAGS, &flags) && flags & DF_SYMBOLIC))
		return NULL;
	for (int i = 1; gelf_getsym(data, i, &symbol); i++)
		if (symbol.st_value == address && symbol.st_shndx != SHN_UNDEF &&
		    GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
		    GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT)
			return elf_strptr(program->binary->elf, header.sh_link, symbol.st_name);
	return NULL;
}

/* A library names no loader, but musl's C library, which is its loader too, has no version. */
const char *linkage_loader(const struct program *program)
{
	GElf_Shdr header;
	Elf_Data *data = section_typed(program, SHT_DYNAMIC, &header);
	const uint8_t *path;
	GElf_Phdr segment;
	GElf_Dyn entry;
	size_t size;

	if (linkage_segment(program, PT_INTERP, &segment) &&
	    (path = linkage_bytes(program, segment.p_vaddr, &size)) && memchr(path, 0, size))
		return (const char *)path;
	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		const char *name =
			entry.d_tag == DT_NEEDED
				? elf_strptr(program->binary->elf, header.sh_link, entry.d_un.d_val)
				: NULL;

		if (name && (!strcmp(name, "libc.so") || g_str_has_prefix(name, "libc.musl-")))
			return program->arch->linkage->musl_loaders[program->is_32_bit];
	}
	return NULL;
}

/* Without an addend of its own, a relocation has one in its slot's last word. */
static bool slot_read(const struct program *program, Elf_Data *data, int index, struct slot *out,
		      int *symbol)
{
	size_t word = program->is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t);
	bool has_addend = data && data->d_type == ELF_T_RELA;
	GElf_Rela entry;
	GElf_Rel plain;

	if (has_addend ? !gelf_getrela(data, index, &entry) : !gelf_getrel(data, index, &plain))
		return false;
	if (!has_addend)
		entry = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	*out = (struct slot){ .address = entry.r_offset,
			      .kind = program->arch->linkage->slot_kind(GELF_R_TYPE(entry.r_info),
									program->is_32_bit),
			      .addend = entry.r_addend };
	if (!has_addend)
		out->addend = (int64_t)linkage_number(
			program, out->address + (out->kind == SLOT_THREAD_DESCRIPTOR ? word : 0),
			word);
	*symbol = (int)GELF_R_SYM(entry.r_info);
	return true;
}

const GArray *linkage_slots(struct program *program)
{
	Elf *elf = program->binary->elf;
	GElf_Shdr header, table;
	struct slot slot;
	int symbol;

	if (program->slots)
		return program->slots;
	program->slots = arena_vector(program->arena, sizeof(struct slot));
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *symbols;

		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
		    (header.sh_type != SHT_RELA && header.sh_type != SHT_REL) ||
		    !gelf_getshdr(elf_getscn(elf, header.sh_link), &table))
			continue;
		symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
		for (int i = 0; slot_read(program, elf_getdata(section, NULL), i, &slot, &symbol);
		     i++) {
			if (symbol && gelf_getsym(symbols, symbol, &slot.symbol))
				slot.name = elf_strptr(elf, table.sh_link, slot.symbol.st_name);
			slot.name = slot.name ? slot.name : "";
			g_array_append_val(program->slots, slot);
		}
	}
	return program->slots;
}

static bool is_constant(const struct program *program, uint64_t address)
{
	GElf_Phdr segment;

	return (program_offset(program, address, PF_R) &&
		!program_offset(program, address, PF_W)) ||
	       (linkage_segment(program, PT_GNU_RELRO, &segment) &&
		address - segment.p_vaddr < segment.p_memsz);
}

uint64_t linkage_pointer(struct program *program, uint64_t address)
{
	array_each(const struct slot, slot, linkage_slots(program)) {
		if (slot->address != address)
			continue;
		if ((slot->kind != SLOT_ADDRESS &&
		     (slot->kind != SLOT_POINTER || !is_constant(program, address))) ||
		    (*slot->name && (slot->symbol.st_shndx == SHN_UNDEF ||
				     GELF_ST_TYPE(slot->symbol.st_info) != STT_FUNC)))
			return 0;
		return slot->symbol.st_value + slot->addend;
	}
	return is_constant(program, address)
		       ? linkage_number(program, address, program->is_32_bit ? 4 : 8)
		       : 0;
}

uint64_t linkage_start(struct program *program)
{
	uint64_t address;

	if (linkage_is_executable(program))
		return program->entry;
	if (linkage_tag(program, DT_INIT, &address))
		return address;
	return linkage_tag(program, DT_INIT_ARRAY, &address) ? linkage_pointer(program, address)
							     : 0;
}

bool linkage_is_mapped_twice(const struct program *program, uint64_t address)
{
	uint64_t offset = program_offset(program, address, PF_W), page = (uint64_t)getpagesize();
	GElf_Phdr segment;

	for (int i = 0; offset && gelf_getphdr(program->binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_W && segment.p_filesz &&
		    segment.p_vaddr - segment.p_offset != address - offset &&
		    segment.p_vaddr < address && offset / page >= segment.p_offset / page &&
		    offset / page <= (segment.p_offset + segment.p_filesz - 1) / page)
			return true;
	return false;
}

GHashTable *linkage_slot_names(struct program *program)
{
	GHashTable *names = g_hash_table_new(NULL, NULL);

	array_each(const struct slot, slot, linkage_slots(program))
		if (*slot->name)
			g_hash_table_insert(names, GSIZE_TO_POINTER(slot->address),
					    (char *)slot->name);
	return names;
}
