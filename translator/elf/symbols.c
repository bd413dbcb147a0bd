/* Making and searching symbol tables. A table is a count, the symbols, and then their names. */
#include "translator/elf/symbols.h"

#include <string.h>

void symbol_list_add(struct symbol_list *list, const char *name, struct symbol symbol)
{
	/* These mark the padding before each function. */
	if (!*name || g_str_has_prefix(name, "__pfx_") || g_str_has_prefix(name, "__cfi_"))
		return;
	symbol.name = list->names->len;
	g_string_append_len(list->names, name, (gssize)strlen(name) + 1);
	g_array_append_val(list->items, symbol);
}

struct symbol_list symbol_list_create(void)
{
	return (struct symbol_list){ g_array_new(false, false, sizeof(struct symbol)),
				     g_string_new(NULL) };
}

static int symbol_compare(const void *a, const void *b, void *names)
{
	return strcmp((char *)names + ((const struct symbol *)a)->name,
		      (char *)names + ((const struct symbol *)b)->name);
}

GBytes *symbol_list_finish(struct symbol_list *list)
{
	g_autoptr(GArray) items = list->items;
	g_autoptr(GString) names = list->names;
	uint64_t count = items->len;
	GByteArray *bytes;

	if (!count)
		return NULL;
	g_array_sort_with_data(items, symbol_compare, names->str);
	bytes = g_byte_array_new();
	g_byte_array_append(bytes, (uint8_t *)&count, sizeof(count));
	g_byte_array_append(bytes, (uint8_t *)items->data, count * sizeof(struct symbol));
	g_byte_array_append(bytes, (uint8_t *)names->str, names->len);
	return g_byte_array_free_to_bytes(bytes);
}

uint64_t symbol_list_address(const struct symbol_list *list, const char *name)
{
	array_each(const struct symbol, symbol, list->items)
		if (!strcmp(list->names->str + symbol->name, name))
			return symbol->address;
	return 0;
}

static void list_mark(struct symbol_list *list, const char *first, const char *end,
		      enum symbol_kind kind)
{
	uint64_t from = symbol_list_address(list, first), to = symbol_list_address(list, end);

	array_each(struct symbol, symbol, list->items)
		if (symbol->address >= from && symbol->address < to)
			symbol->kind = kind;
}

static void kernel_list_arrange(struct symbol_list *list)
{
	struct symbol *items = (struct symbol *)list->items->data;

	g_array_sort(list->items, address_compare);
	for (unsigned i = 1; i < list->items->len; i++)
		if (items[i].address && items[i].address == items[i - 1].address)
			items[i].has_aliases = items[i - 1].has_aliases = true;
	list_mark(list, "__init_begin", "__init_end", SYMBOL_DISCARDED);
	list_mark(list, "__per_cpu_start", "__per_cpu_end", SYMBOL_PER_CPU);
}

static enum symbol_kind symtab_kind(const struct binary *binary, const GElf_Sym *symbol)
{
	const char *section = section_name(binary->elf, symbol->st_shndx);

	if (g_str_has_prefix(section, ".init") || g_str_has_prefix(section, ".exit"))
		return SYMBOL_DISCARDED;
	if (g_str_has_prefix(section, ".data..percpu"))
		return SYMBOL_PER_CPU;
	return GELF_ST_TYPE(symbol->st_info) == STT_FUNC ? SYMBOL_FUNCTION : SYMBOL_DATA;
}

static bool symtab_read(const struct binary *binary, struct symbol_list *list)
{
	GElf_Shdr header;
	Elf_Scn *section = section_find(binary->elf, ".symtab", &header);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(data, i, &entry); i++) {
		const char *name = elf_strptr(binary->elf, header.sh_link, entry.st_name);

		if (name && entry.st_shndx != SHN_UNDEF && entry.st_shndx < SHN_LORESERVE)
			symbol_list_add(list, name,
					(struct symbol){ .address = entry.st_value,
							 .section = entry.st_shndx,
							 .kind = symtab_kind(binary, &entry) });
	}
	return section;
}

GBytes *symbols_from_binary(const struct binary *binary)
{
	struct symbol_list list = symbol_list_create();

	if (!symtab_read(binary, &list))
		kallsyms_decode(binary, &list);
	if (!binary->relocatable)
		kernel_list_arrange(&list);
	tracing_mark(&list, binary);
	return symbol_list_finish(&list);
}

GBytes *symbols_from_running_kernel(void)
{
	struct symbol_list list = symbol_list_create();
	g_autofree char *text = NULL;
	char *rest, *line;

	g_file_get_contents("/proc/kallsyms", &text, NULL, NULL);
	/* "ADDRESS LETTER NAME", and then a tab if it is a module's. */
	for (rest = text; (line = strsep(&rest, "\n"));) {
		struct symbol symbol = { .address = g_ascii_strtoull(line, &line, 16) };

		if (strlen(line) <= 3 || strchr(line, '\t'))
			continue;
		symbol.kind = strchr("tTW", line[1]) ? SYMBOL_FUNCTION : SYMBOL_DATA;
		symbol_list_add(&list, line + 3, symbol);
	}
	kernel_list_arrange(&list);
	tracing_mark_running(&list);
	return symbol_list_finish(&list);
}

bool symbols_open(struct symbols *symbols, GBytes *bytes)
{
	size_t size = 0;
	const uint64_t *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;

	*symbols = (struct symbols){ .bytes = bytes };
	if (size <= sizeof(*data) || *data > (size - sizeof(*data)) / sizeof(struct symbol) ||
	    ((const char *)data)[size - 1])
		return false;
	symbols->count = *data;
	symbols->items = (const struct symbol *)(data + 1);
	symbols->names = (const char *)(symbols->items + symbols->count);
	return true;
}

void symbols_close(struct symbols *symbols)
{
	g_clear_pointer(&symbols->bytes, g_bytes_unref);
}

const char *symbol_name(const struct symbols *symbols, const struct symbol *symbol)
{
	return symbols->names + symbol->name;
}

struct spot symbol_spot(const struct binary *binary, const struct symbol *symbol)
{
	return binary->relocatable ? (struct spot){ symbol->section, symbol->address }
				   : binary_spot(binary, symbol->address);
}

/* Those whose names agree with `name` for `length` bytes. */
static const struct symbol *range_find(const struct symbols *symbols, const char *name,
				       size_t length, size_t *count)
{
	size_t low = 0, high = symbols->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strncmp(symbol_name(symbols, &symbols->items[middle]), name, length) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	while (high < symbols->count &&
	       !strncmp(symbol_name(symbols, &symbols->items[high]), name, length))
		high++;
	if (count)
		*count = high - low;
	return high > low ? &symbols->items[low] : NULL;
}

const struct symbol *symbols_find(const struct symbols *symbols, const char *name, size_t *count)
{
	return range_find(symbols, name, strlen(name) + 1, count);
}

const struct symbol *symbols_starting(const struct symbols *symbols, const char *prefix,
				      size_t *count)
{
	return range_find(symbols, prefix, strlen(prefix), count);
}

bool symbol_is_unique(const struct symbols *symbols, const struct symbol *symbol)
{
	size_t count;

	symbols_find(symbols, symbol_name(symbols, symbol), &count);
	return count == 1;
}
