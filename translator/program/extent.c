#include "translator/program/extent.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

struct extents {
	const struct program *program;
	GArray *named;	   /* by start */
	GHashTable *parts; /* from a function's symbol to a list */
	Dwarf_CFI *frames; /* or NULL */
	/* The index of .eh_frame, whose distances are from `index_address`. */
	uint64_t index_address;
	const char *rows;
	uint32_t row_count;
};

/* How every linker encodes .eh_frame_hdr, up to its pointer, its count and its rows. */
static const uint8_t index_form[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				      DW_EH_PE_datarel | DW_EH_PE_sdata4 };

struct index_row {
	int32_t start, entry;
};

struct frame_entry {
	uint32_t length, common;
	int32_t start; /* from this field */
	uint32_t size;
};

static int extent_compare(const void *a, const void *b)
{
	const struct extent *x = a, *y = b;

	if (x->start != y->start)
		return x->start > y->start ? 1 : -1;
	return (x->end > y->end) - (x->end < y->end);
}

static void symbol_note(struct extents *extents, const struct program_symbol *symbol)
{
	/* Go's names may have anything after a dot. */
	struct extent extent = { symbol->address, symbol->address + symbol->size,
				 extents->program->is_go ? NULL : symbol->name };
	const char *suffix = extent.name ? symbol_fragment(extent.name) : NULL;
	char *whole;
	GSList *parts;

	g_array_append_val(extents->named, extent);
	if (!suffix)
		return;
	whole = g_strndup(extent.name, suffix - extent.name);
	parts = g_slist_copy(g_hash_table_lookup(extents->parts, whole));
	g_hash_table_insert(extents->parts, whole,
			    g_slist_prepend(parts, GSIZE_TO_POINTER(extent.start)));
}

static void index_read(struct extents *extents)
{
	const size_t head = sizeof(index_form) + 2 * sizeof(uint32_t);
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(
		section_find(extents->program->binary->elf, ".eh_frame_hdr", &header), NULL);

	if (!data || !data->d_buf || data->d_size < head ||
	    memcmp(data->d_buf, index_form, sizeof(index_form)) != 0)
		return;
	extents->index_address = header.sh_addr;
	extents->rows = (const char *)data->d_buf + head;
	memcpy(&extents->row_count, extents->rows - sizeof(uint32_t), sizeof(uint32_t));
	extents->row_count =
		MIN(extents->row_count, (data->d_size - head) / sizeof(struct index_row));
}

static void extents_close(void *object)
{
	struct extents *extents = object;

	g_hash_table_unref(extents->parts);
	dwarf_cfi_end(extents->frames);
}

struct extents *extents_read(struct unit *u, struct program *program)
{
	struct extents *extents = arena_make(u->arena, struct extents, .program = program);

	extents->named = arena_vector(u->arena, sizeof(struct extent));
	extents->parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       (GDestroyNotify)g_slist_free);
	array_each(const struct program_symbol, symbol, program_symbols(u, program))
		if ((symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC) && symbol->size)
			symbol_note(extents, symbol);
	g_array_sort(extents->named, extent_compare);
	extents->frames = dwarf_getcfi_elf(program->binary->elf);
	index_read(extents);
	return arena_adopt(u->arena, extents, extents_close);
}

static struct index_row row_get(const struct extents *extents, size_t index)
{
	struct index_row row;

	memcpy(&row, extents->rows + index * sizeof(row), sizeof(row));
	return row;
}

static uint64_t row_start(const struct extents *extents, size_t index)
{
	return extents->index_address + row_get(extents, index).start;
}

/* How many start at or before the address. */
static size_t rows_count(const struct extents *extents, uint64_t address)
{
	size_t low = 0, count = extents->row_count;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (row_start(extents, middle) <= address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* An entry in any other encoding than the usual one does not agree with the index. */
static struct extent row_extent(const struct extents *extents, size_t index)
{
	const struct binary *binary = extents->program->binary;
	uint64_t at = extents->index_address + row_get(extents, index).entry;
	uint64_t start = row_start(extents, index);
	struct frame_entry entry;
	size_t size;
	const char *bytes = binary_bytes(binary, binary_spot(binary, at), &size);

	if (size < sizeof(entry))
		return (struct extent){ 0 };
	memcpy(&entry, bytes, sizeof(entry));
	if (at + offsetof(struct frame_entry, start) + entry.start != start ||
	    entry.size > INT32_MAX)
		return (struct extent){ 0 };
	return (struct extent){ start, start + entry.size, NULL };
}

struct extent extent_at(const struct extents *extents, uint64_t address)
{
	size_t before = array_search(extents->named, address + 1);
	struct extent found = { 0 };

	if (before)
		found = g_array_index(extents->named, struct extent, before - 1);
	if (address < found.end)
		return found;
	before = rows_count(extents, address);
	if (before)
		found = row_extent(extents, before - 1);
	return address < found.end ? found : (struct extent){ 0 };
}

bool extent_is_part(struct extent extent)
{
	return extent.name && symbol_fragment(extent.name);
}

const GSList *extent_parts(const struct extents *extents, struct extent extent)
{
	return extent.name ? g_hash_table_lookup(extents->parts, extent.name) : NULL;
}

bool extents_frame_is_up(const struct extents *extents, uint64_t address)
{
	Dwarf_Frame *frame;
	Dwarf_Op *rule;
	size_t count;
	bool is_up;

	if (!extents->frames || dwarf_cfi_addrframe(extents->frames, address, &frame))
		return false;
	is_up = !dwarf_frame_cfa(frame, &rule, &count) && count &&
		(count > 1 || rule->atom != DW_OP_bregx ||
		 !extents->program->arch->code->frame_is_bare(rule->number, rule->number2,
							      extents->program->is_32_bit));
	free(frame);
	return is_up;
}

/* The program's own number for the frame pointer. */
static unsigned base_number(const struct program *program)
{
	const struct arch_registers *registers = program->arch->registers;
	unsigned number = 0;

	if (!program->is_32_bit)
		return registers->frame;
	while (registers->from_32_bit(number) != registers->frame)
		number++;
	return number;
}

void extents_frame_describe(const struct extents *extents, uint64_t address, struct tl_hop *hop)
{
	unsigned base = base_number(extents->program), word = extents->program->is_32_bit ? 4 : 8;
	Dwarf_Op room[3], *rule;
	Dwarf_Frame *frame;
	size_t count;

	hop->flags = TL_HOP_FROM_BASE | TL_HOP_SAVES_BASE;
	hop->frame_bytes = 2 * word;
	hop->base_words = 2;
	if (!extents->frames || dwarf_cfi_addrframe(extents->frames, address, &frame))
		return;
	if (!dwarf_frame_cfa(frame, &rule, &count) && count == 1 && rule->atom == DW_OP_bregx) {
		hop->flags = rule->number == base ? TL_HOP_FROM_BASE : 0;
		hop->frame_bytes = rule->number2;
		if (!dwarf_frame_register(frame, (int)base, room, &rule, &count) && count == 2 &&
		    rule[1].atom == DW_OP_plus_uconst) {
			hop->flags |= TL_HOP_SAVES_BASE;
			hop->base_words = -rule[1].number / word;
		}
	}
	free(frame);
}
