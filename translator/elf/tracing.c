/*
 * The compiler gives a function a call of ftrace unless the kernel's authors have said that
 * tracing it is not safe. Assembly, trampolines and templates never have one. The kernel lists the
 * calls, and also the functions that kprobes have to keep out of.
 */
#include "translator/elf/symbols.h"

#include <string.h>

#define OFFERED_FUNCTIONS "/sys/kernel/tracing/available_filter_functions"

enum {
	LANDING_PAD_BYTES = 4 /* the call comes first in a function, or after this */
};

static int spot_compare(const void *a, const void *b)
{
	const struct spot *x = a, *y = b;

	if (x->section != y->section)
		return x->section < y->section ? -1 : 1;
	return (x->offset > y->offset) - (x->offset < y->offset);
}

/* Where a table's pointers lead, sorted. The kernel has it between two symbols. */
static GArray *table_read(const struct symbol_list *list, const struct binary *binary,
			  const char *section, const char *first, const char *end)
{
	uint64_t address = symbol_list_address(list, first);
	struct spot start = binary_spot(binary, address);
	GElf_Shdr header = { .sh_size = symbol_list_address(list, end) - address };
	GArray *spots;

	if (binary->relocatable)
		start = (struct spot){ elf_ndxscn(section_find(binary->elf, section, &header)), 0 };
	spots = binary_follow_all(binary, start, header.sh_size);
	g_array_sort(spots, spot_compare);
	return spots;
}

static bool table_has(GArray *spots, struct spot spot, uint64_t offset)
{
	spot.offset += offset;
	return g_array_binary_search(spots, &spot, spot_compare, NULL);
}

/* The linker puts names such as __sched_text_start at the address of a function. */
static bool is_boundary(const char *name)
{
	return g_str_has_suffix(name, "_text_start") || g_str_has_suffix(name, "_text_end") ||
	       g_str_has_prefix(name, "__start_") || g_str_has_prefix(name, "__stop_") ||
	       !strcmp(name, "_text") || !strcmp(name, "_stext") || !strcmp(name, "_etext");
}

/* Neither the kernel's tracers nor a CPU that is waking call into a module's plain text. */
static enum symbol_tracing module_text_classify(const struct binary *binary,
						const struct symbol *symbol)
{
	return g_str_has_prefix(section_name(binary->elf, symbol->section), ".text")
		       ? TRACING_LIBRARY
		       : TRACING_SPECIAL;
}

/* The kernel sets text apart, between __NAME_text_start and _end, to patch it or enter it. */
static void kernel_mark_special(struct symbol_list *list)
{
	struct symbol *items = (struct symbol *)list->items->data, *end = items + list->items->len;
	uint64_t apart_until = 0;

	for (struct symbol *group = items, *next; group < end; group = next) {
		for (next = group; next < end && next->address == group->address; next++) {
			const char *name = list->names->str + next->name;
			g_autofree char *closing = NULL;

			if (!g_str_has_suffix(name, "_text_start"))
				continue;
			closing = g_strdup_printf("%.*send", (int)(strlen(name) - strlen("start")),
						  name);
			apart_until = MAX(apart_until, symbol_list_address(list, closing));
		}
		for (struct symbol *symbol = group; symbol < next && symbol->address < apart_until;
		     symbol++) {
			symbol->is_cleared = false;
			if (symbol->tracing == TRACING_WITHHELD)
				symbol->tracing = TRACING_SPECIAL;
		}
	}
}

/*
 * The kernel builds lib/ with no such calls, only to keep its traces short. Its files are linked
 * in a few stretches between folders that have them, and these functions tell which.
 */
static bool is_landmark_of_library(const char *name)
{
	static const char *const landmarks[] = { "_copy_to_user",     "crc32_le",  "kstrtoint",
						 "strncpy_from_user", "vsnprintf", NULL };

	return g_strv_contains(landmarks, name);
}

static void kernel_mark_library(struct symbol_list *list)
{
	struct symbol *items = (struct symbol *)list->items->data, *end = items + list->items->len;

	for (struct symbol *first = items, *next; first < end; first = next + 1) {
		bool is_library = false;

		for (next = first; next < end && next->tracing != TRACING_OFFERED; next++)
			is_library |= is_landmark_of_library(list->names->str + next->name);
		/* With no function offered, all of the kernel would be one stretch. */
		is_library &= first > items;
		for (; is_library && first < next; first++)
			if (first->tracing == TRACING_WITHHELD)
				first->tracing = TRACING_LIBRARY;
	}
}

/* The kernel also keeps kprobes out of a barred function's clones, whose names have a suffix. */
static void offered_clear(struct symbol_list *list, const struct binary *binary)
{
	g_autoptr(GHashTable) barred = g_hash_table_new(g_str_hash, g_str_equal);

	array_each(struct symbol, symbol, list->items)
		if (symbol->tracing == TRACING_SPECIAL)
			g_hash_table_add(barred, list->names->str + symbol->name);
	array_each(struct symbol, symbol, list->items) {
		const char *name = list->names->str + symbol->name;
		g_autofree char *stem = NULL;

		if (symbol->tracing != TRACING_OFFERED)
			continue;
		stem = g_strndup(name, strcspn(name, "."));
		symbol->is_cleared = !g_hash_table_contains(barred, stem) &&
				     (!binary->relocatable ||
				      module_text_classify(binary, symbol) == TRACING_LIBRARY);
	}
}

void tracing_mark(struct symbol_list *list, const struct binary *binary)
{
	g_autoptr(GArray) calls =
		table_read(list, binary, "__mcount_loc", "__start_mcount_loc", "__stop_mcount_loc");
	g_autoptr(GArray) barred =
		table_read(list, binary, "_kprobe_blacklist", "__start_kprobe_blacklist",
			   "__stop_kprobe_blacklist");

	array_each(struct symbol, symbol, list->items) {
		struct spot spot;

		if (symbol->kind != SYMBOL_FUNCTION)
			continue;
		spot = symbol_spot(binary, symbol);
		if (table_has(barred, spot, 0) || is_boundary(list->names->str + symbol->name))
			symbol->tracing = TRACING_SPECIAL;
		else if (table_has(calls, spot, 0) || table_has(calls, spot, LANDING_PAD_BYTES))
			symbol->tracing = TRACING_OFFERED;
		else if (!binary->relocatable)
			symbol->tracing = TRACING_WITHHELD;
		else
			symbol->tracing = module_text_classify(binary, symbol);
	}
	offered_clear(list, binary);
	if (binary->relocatable)
		return;
	kernel_mark_special(list);
	kernel_mark_library(list);
}

void tracing_mark_running(struct symbol_list *list)
{
	g_autoptr(GHashTable) offered = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree char *text = NULL;

	if (!g_file_get_contents(OFFERED_FUNCTIONS, &text, NULL, NULL))
		return;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		g_hash_table_add(offered, line);
	array_each(struct symbol, symbol, list->items) {
		const char *name = list->names->str + symbol->name;

		/* The list has one name for each address. */
		if (g_hash_table_contains(offered, name))
			symbol->tracing = TRACING_OFFERED;
		else if (symbol->address && (!symbol->has_aliases || is_boundary(name)))
			symbol->tracing = TRACING_WITHHELD;
	}
	kernel_mark_special(list);
	kernel_mark_library(list);
}
