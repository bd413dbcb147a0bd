/* Unpacking a kernel image or a module, and reading the data that it starts with. */
#include "translator/elf/binary.h"

#include <archive.h>
#include <string.h>

enum {
	UNPACK_STEP = 1 << 16
};

static GBytes *bytes_unpack(const struct arch *arch, GBytes *file, GError **error)
{
	g_autoptr(GByteArray) unpacked = g_byte_array_new();
	struct archive *archive = archive_read_new();
	size_t size = g_bytes_get_size(file);
	const uint8_t *payload = arch->kernel->payload_find(g_bytes_get_data(file, NULL), &size);
	struct archive_entry *entry;
	la_ssize_t got = -1;

	archive_read_support_filter_all(archive);
	archive_read_support_format_raw(archive);
	if (archive_read_open_memory(archive, payload, size) == ARCHIVE_OK &&
	    archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
		do {
			unsigned used = unpacked->len;

			g_byte_array_set_size(unpacked, used + UNPACK_STEP);
			got = archive_read_data(archive, unpacked->data + used, UNPACK_STEP);
			g_byte_array_set_size(unpacked, used + MAX(got, 0));
		} while (got > 0);
	}
	if (got < 0)
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s",
			    archive_error_string(archive));
	archive_read_free(archive);
	return got < 0 ? NULL : g_byte_array_free_to_bytes(g_steal_pointer(&unpacked));
}

static GBytes *bytes_read(const struct arch *arch, const char *path, GError **error)
{
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, error);
	g_autoptr(GBytes) file = mapped ? g_mapped_file_get_bytes(mapped) : NULL;

	if (!file)
		return NULL;
	if (g_bytes_get_size(file) >= SELFMAG &&
	    !memcmp(g_bytes_get_data(file, NULL), ELFMAG, SELFMAG))
		return g_steal_pointer(&file);
	return bytes_unpack(arch, file, error);
}

struct binary *binary_open(const struct arch *arch, const char *path, GError **error)
{
	GBytes *bytes = bytes_read(arch, path, error);
	struct binary *binary;
	GElf_Ehdr header;

	if (!bytes)
		return NULL;
	elf_version(EV_CURRENT);
	binary = g_new0(struct binary, 1);
	binary->bytes = bytes;
	binary->elf = elf_memory((char *)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
	if (!gelf_getehdr(binary->elf, &header)) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "it holds no ELF file");
		binary_close(binary);
		return NULL;
	}
	binary->relocatable = header.e_type == ET_REL;
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	elf_end(binary->elf);
	g_bytes_unref(binary->bytes);
	g_free(binary);
}

struct spot binary_spot(const struct binary *binary, uint64_t address)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
		    header.sh_addr && address - header.sh_addr < header.sh_size)
			return (struct spot){ elf_ndxscn(section), address - header.sh_addr };
	return (struct spot){ 0 };
}

const char *binary_bytes(const struct binary *binary, struct spot spot, size_t *size)
{
	Elf_Data *data = elf_getdata(elf_getscn(binary->elf, spot.section), NULL);

	*size = 0;
	if (!data || !data->d_buf || spot.offset >= data->d_size)
		return NULL;
	*size = data->d_size - spot.offset;
	return (const char *)data->d_buf + spot.offset;
}

static void relocations_follow(const struct binary *binary, struct spot start, uint64_t bytes,
			       GArray *out)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		Elf_Data *relocations, *symbols;
		GElf_Rela entry;
		GElf_Sym symbol;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    header.sh_info != start.section)
			continue;
		relocations = elf_getdata(section, NULL);
		symbols = elf_getdata(elf_getscn(binary->elf, header.sh_link), NULL);
		for (int i = 0;
		     out->len < bytes / sizeof(uint64_t) && gelf_getrela(relocations, i, &entry);
		     i++) {
			if (entry.r_offset - start.offset < bytes &&
			    gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol)) {
				struct spot spot = { symbol.st_shndx,
						     symbol.st_value + entry.r_addend };

				g_array_append_val(out, spot);
			}
		}
	}
}

GArray *binary_follow_all(const struct binary *binary, struct spot start, uint64_t bytes)
{
	GArray *out = g_array_new(false, false, sizeof(struct spot));
	const char *table;
	uint64_t address;
	size_t size;

	if (binary->relocatable) {
		relocations_follow(binary, start, bytes, out);
		return out;
	}
	table = binary_bytes(binary, start, &size);
	for (size_t at = 0; at + sizeof(address) <= MIN(size, bytes); at += sizeof(address)) {
		struct spot spot;

		memcpy(&address, table + at, sizeof(address));
		spot = binary_spot(binary, address);
		g_array_append_val(out, spot);
	}
	return out;
}

struct spot binary_follow(const struct binary *binary, struct spot spot)
{
	g_autoptr(GArray) spots = binary_follow_all(binary, spot, sizeof(uint64_t));

	return spots->len ? g_array_index(spots, struct spot, 0) : (struct spot){ 0 };
}

const char *binary_string(const struct binary *binary, struct spot spot)
{
	size_t size;
	const char *bytes = binary_bytes(binary, spot, &size);

	return bytes && memchr(bytes, 0, size) ? bytes : NULL;
}

const char *symbol_fragment(const char *name)
{
	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
		if (!strcmp(dot, ".cold") || g_str_has_prefix(dot, ".cold.") ||
		    g_str_has_prefix(dot, ".__part.") || !strcmp(dot, ".eh"))
			return dot;
	return NULL;
}
