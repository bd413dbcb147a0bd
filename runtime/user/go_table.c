/* The function table of Go 1.18 and later. No offset in it is trusted. */
#include "user/go_table.h"

#include <string.h>

#include "user/section.h"

#define GO_MAGIC_1_18 0xfffffff0
#define GO_MAGIC_1_20 0xfffffff1
#define GO_WORD_SIZE_AT 7
#define GO_HEADER_AT 8
#define GO_KIND_AT_1_18 36 /* in a function's record */
#define GO_KIND_AT_1_20 40
#define GO_ARGUMENTS_AT 8
#define GO_FRAME_SIZES_AT 16
#define GO_FLAG_TOP 1 /* in the byte after the kind */
#define GO_FLAG_SETS_SP 2
#define GO_FLAG_ASSEMBLY 4
#define GO_MODULE_TEXT 22 /* a word of runtime.moduledata */

/* The words of the header. */
enum {
	GO_FUNCTION_COUNT = 0,
	GO_TEXT = 2,
	GO_NAMES = 3,
	GO_VALUES = 6,
	GO_FUNCTIONS = 7,
	GO_HEADER_WORDS,
};

struct span {
	const char *bytes;
	uint64_t size, address;
};

static uint64_t number_at(const struct span *span, uint64_t at, size_t bytes)
{
	uint64_t number = 0;

	if (bytes <= sizeof(number) && at < span->size && bytes <= span->size - at)
		memcpy(&number, span->bytes + at, bytes);
	return number;
}

static size_t word_size(const struct span *table)
{
	return number_at(table, GO_WORD_SIZE_AT, 1);
}

static uint64_t header_word(const struct span *table, uint64_t index)
{
	return number_at(table, GO_HEADER_AT + index * word_size(table), word_size(table));
}

static struct span span_find(Elf *elf, const char *suffix)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *found = strstr(section_name(elf, elf_ndxscn(section)), suffix);
		const Elf_Data *data =
			found && !found[strlen(suffix)] ? elf_getdata(section, NULL) : NULL;

		if (data && data->d_buf && gelf_getshdr(section, &header))
			return (struct span){ data->d_buf, data->d_size, header.sh_addr };
	}
	return (struct span){ 0 };
}

/* Where the loader has to adjust a pointer, lld writes it only in the relocation. */
static uint64_t pointer_at(Elf *elf, const struct span *span, uint64_t at, size_t bytes)
{
	uint64_t pointer = number_at(span, at, bytes);
	GElf_Shdr header;
	GElf_Rela entry;

	for (Elf_Scn *section = NULL; !pointer && (section = elf_nextscn(elf, section));) {
		Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA
					 ? elf_getdata(section, NULL)
					 : NULL;

		for (int i = 0; !pointer && gelf_getrela(data, i, &entry); i++)
			if (entry.r_offset == span->address + at && !GELF_R_SYM(entry.r_info))
				pointer = entry.r_addend;
	}
	return pointer;
}

/* The names come right after the header, or after the padding that aligns them. */
static bool is_table(const struct span *span)
{
	uint64_t magic = number_at(span, 0, 6), word = word_size(span);

	return (magic == GO_MAGIC_1_18 || magic == GO_MAGIC_1_20) && (word == 4 || word == 8) &&
	       header_word(span, GO_NAMES) - (GO_HEADER_AT + GO_HEADER_WORDS * word) < 64 &&
	       header_word(span, GO_FUNCTIONS) < span->size &&
	       header_word(span, GO_FUNCTION_COUNT) <= span->size / sizeof(uint64_t);
}

/* Before Go 1.26, the C linker merges the table of a PIE or a library into other data. */
static bool table_find(Elf *elf, struct span *out)
{
	const size_t step = sizeof(uint32_t);

	*out = span_find(elf, ".gopclntab");
	if (!out->size && span_find(elf, ".go.buildinfo").size)
		*out = span_find(elf, ".data.rel.ro");
	while (out->size > step && !is_table(out))
		*out = (struct span){ out->bytes + step, out->size - step, out->address + step };
	return is_table(out);
}

/* With cgo that is not the start of the section. Go 1.26 took it out of the header. */
static uint64_t text_find(Elf *elf, const struct span *table)
{
	struct span module = span_find(elf, ".go.module");
	size_t word = word_size(table);

	return module.size ? pointer_at(elf, &module, GO_MODULE_TEXT * word, word)
			   : pointer_at(elf, table, GO_HEADER_AT + GO_TEXT * word, word);
}

/* Each entry is a start and the place of a record, whose second field is the place of a name. */
static uint64_t entry_field(const struct span *table, uint64_t index, uint64_t field)
{
	return number_at(table,
			 header_word(table, GO_FUNCTIONS) + (2 * index + field) * sizeof(uint32_t),
			 sizeof(uint32_t));
}

static uint64_t record_field(const struct span *table, uint64_t index, uint64_t at, size_t bytes)
{
	return number_at(
		table, header_word(table, GO_FUNCTIONS) + entry_field(table, index, 1) + at, bytes);
}

static uint64_t kind_place(const struct span *table)
{
	return number_at(table, 0, sizeof(uint32_t)) == GO_MAGIC_1_18 ? GO_KIND_AT_1_18
								      : GO_KIND_AT_1_20;
}

static uint64_t function_kind(const struct span *table, uint64_t index)
{
	return record_field(table, index, kind_place(table), 1);
}

static uint64_t function_flags(const struct span *table, uint64_t index)
{
	return record_field(table, index, kind_place(table) + 1, 1);
}

/* NULL if it is not all in the table. */
static const char *function_name(const struct span *table, uint64_t index)
{
	uint64_t at = header_word(table, GO_NAMES) +
		      record_field(table, index, sizeof(uint32_t), sizeof(uint32_t));

	return at < table->size && memchr(table->bytes + at, '\0', table->size - at)
		       ? table->bytes + at
		       : NULL;
}

struct go_table go_table_open(Elf *elf)
{
	struct span table;
	uint64_t text = table_find(elf, &table) ? text_find(elf, &table) : 0;

	return (struct go_table){ table.bytes, table.size, text };
}

static uint32_t varint_take(const struct span *table, uint64_t *at)
{
	uint32_t number = 0, byte = 0x80;

	for (int shift = 0; byte & 0x80 && shift < 32; shift += 7) {
		byte = number_at(table, (*at)++, 1);
		number |= (byte & 0x7f) << shift;
	}
	return number;
}

/* The list has pairs: a change of size, with its sign last, and the bytes that it holds for. */
static bool frame_size_find(const struct span *table, uint64_t index, uint64_t offset,
			    int64_t *size)
{
	uint64_t list = record_field(table, index, GO_FRAME_SIZES_AT, sizeof(uint32_t));
	uint64_t at = header_word(table, GO_VALUES) + list, end = 0;

	*size = -1;
	for (uint32_t change; list && (change = varint_take(table, &at));) {
		*size += change & 1 ? -(int64_t)(change >> 1) - 1 : change >> 1;
		end += varint_take(table, &at);
		if (offset < end)
			return true;
	}
	return false;
}

bool go_table_frame(const struct go_table *go, uint64_t address, struct go_frame *frame)
{
	const struct span table = { go->bytes, go->size, 0 };
	uint64_t low = 0, high = go->text ? header_word(&table, GO_FUNCTION_COUNT) : 0, flags;
	uint64_t offset = address - go->text;

	if (!high || offset < entry_field(&table, 0, 0) || offset >= entry_field(&table, high, 0))
		return false;
	while (high - low > 1) {
		uint64_t middle = low + (high - low) / 2;

		*(entry_field(&table, middle, 0) <= offset ? &low : &high) = middle;
	}
	flags = function_flags(&table, low);
	frame->name = function_name(&table, low);
	frame->is_top = flags & GO_FLAG_TOP;
	frame->sets_sp = flags & GO_FLAG_SETS_SP;
	return frame->name &&
	       frame_size_find(&table, low, offset - entry_field(&table, low, 0), &frame->bytes);
}

void go_table_read(Elf *elf, go_function_fn *visit, void *data)
{
	const struct go_table go = go_table_open(elf);
	const struct span table = { go.bytes, go.size, 0 };
	const uint64_t text = go.text;
	uint64_t count = text ? header_word(&table, GO_FUNCTION_COUNT) : 0, wrapper = 1;

	/* Releases number the kinds differently, but wrappers are last, and the runtime has some.
	 */
	for (uint64_t i = 0; i < count; i++)
		if (function_kind(&table, i) > wrapper)
			wrapper = function_kind(&table, i);
	for (uint64_t i = 0; i < count; i++) {
		uint64_t start = entry_field(&table, i, 0), end = entry_field(&table, i + 1, 0);
		const char *name = function_name(&table, i);

		if (start < end && name)
			visit(&(struct go_function){ text + start, end - start, name,
						     function_kind(&table, i) == wrapper,
						     function_flags(&table, i) & GO_FLAG_ASSEMBLY,
						     record_field(&table, i, GO_ARGUMENTS_AT,
								  sizeof(uint32_t)) },
			      data);
	}
}
