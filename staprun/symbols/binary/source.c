#include "staprun/symbols/binary/source.h"

#include <dwarf.h>
#include <string.h>

#include "staprun/base/array.h"
#include "staprun/symbols/binary/symtab.h"

#define DEEPEST_SCOPE 256

/* libdw's own index needs .debug_aranges, which clang and Go do not write. */
struct unit_range {
	u64 start, end;
	Dwarf_Die unit;
};

static int range_compare(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static void ranges_load(struct object *object)
{
	Dwarf *dwarf = object_dwarf(object);
	Dwarf_Addr base, start, end;
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
			/* The linker puts what it discards at 0. */
			if (start && start < end && array_grow(object->ranges, object->range_count))
				object->ranges[object->range_count++] =
					(struct unit_range){ start, end, die };
	if (object->range_count)
		qsort(object->ranges, object->range_count, sizeof(*object->ranges), range_compare);
}

static char *text_copy(const char *text)
{
	return text ? strdup(text) : NULL;
}

static Dwarf_Word die_number(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

/* A linkage name has the scopes in it, but in C it is at most an alias. */
static char *die_function_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *linkage =
		dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
	char *readable = linkage ? name_make_readable(linkage) : NULL;

	if (readable && strcmp(readable, linkage) != 0)
		return readable;
	free(readable);
	return text_copy(dwarf_diename(die));
}

static void call_add(struct source *source, Dwarf_Die *unit, Dwarf_Die *die)
{
	struct inlined_call call = { .from.line = die_number(die, DW_AT_call_line) };
	Dwarf_Files *files;

	if (!array_grow(source->calls, source->call_count) || !(call.name = die_function_name(die)))
		return;
	if (!dwarf_getsrcfiles(unit, &files, NULL))
		call.from.file = text_copy(
			dwarf_filesrc(files, die_number(die, DW_AT_call_file), NULL, NULL));
	source->calls[source->call_count++] = call;
}

/* Whether it may have functions in it though it has no addresses of its own. */
static bool tag_is_namespace(int tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_structure_type ||
	       tag == DW_TAG_class_type;
}

/* Returns whether the address was found below `parent`. */
static bool scopes_search(struct source *source, Dwarf_Die *unit, Dwarf_Die *parent, u64 address,
			  int depth)
{
	Dwarf_Die die;

	if (depth == DEEPEST_SCOPE || dwarf_child(parent, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);
		bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
			      tag == DW_TAG_lexical_block) &&
			     dwarf_haspc(&die, address) > 0;

		if (holds && tag == DW_TAG_inlined_subroutine)
			call_add(source, unit, &die);
		if ((holds || tag_is_namespace(tag)) &&
		    (scopes_search(source, unit, &die, address, depth + 1) || holds))
			return true;
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

struct source source_find(struct object *object, u64 address)
{
	struct source source = { 0 };
	struct unit_range *range;
	Dwarf_Line *line;
	size_t rank;
	int number;

	if (!object->tried_ranges)
		ranges_load(object);
	object->tried_ranges = true;
	address -= object->dwarf_bias;
	rank = array_rank(object->ranges, object->range_count, start, address);
	range = rank ? &object->ranges[rank - 1] : NULL;
	if (!range || address >= range->end)
		return source;
	line = dwarf_getsrc_die(&range->unit, address);
	if (!dwarf_lineno(line, &number))
		source.at =
			(struct source_line){ text_copy(dwarf_linesrc(line, NULL, NULL)), number };
	scopes_search(&source, &range->unit, &range->unit, address, 0);
	return source;
}

void source_clear(struct source *source)
{
	for (size_t i = 0; i < source->call_count; i++) {
		free((char *)source->calls[i].name);
		free((char *)source->calls[i].from.file);
	}
	free(source->calls);
	free((char *)source->at.file);
	*source = (struct source){ 0 };
}

size_t source_weigh(const struct source *source)
{
	size_t bytes = strlen(source->at.file ?: "");

	for (size_t i = 0; i < source->call_count; i++)
		bytes += 2 * sizeof(struct inlined_call) + strlen(source->calls[i].name) +
			 strlen(source->calls[i].from.file ?: "");
	return bytes;
}
