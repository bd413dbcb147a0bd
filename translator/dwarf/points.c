/* Finding functions, inlined calls, lines and labels in DWARF. */
#include "translator/base/pattern.h"
#include "translator/dwarf/die.h"
#include "translator/program/program.h"
#include "translator/program/spelling.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct line_range {
	long first, last;
};

/* Reads one of "N", "N-M" and "*", and the comma after it. */
static bool range_read(const char **text, struct line_range *out)
{
	char *end = (char *)*text + 1;

	*out = (struct line_range){ 0, INT_MAX };
	if (g_ascii_isdigit(**text))
		out->first = out->last = strtol(*text, &end, 10);
	else if (**text != '*')
		return false;
	if (*end == '-' && g_ascii_isdigit(end[1]))
		out->last = strtol(end + 1, &end, 10);
	*text = end + (*end == ',' && end[1]);
	return out->first <= out->last && out->last <= INT_MAX;
}

const char *code_pattern_parse(struct unit *u, const char *text, struct code_pattern *out)
{
	const char *at = strchr(text, '@'), *lines, *plus;
	struct line_range range;

	*out = (struct code_pattern){ .function = text };
	if (!at)
		return *text ? NULL : "the function's name is empty; \"*\" means any";
	out->function = at > text ? arena_strndup(u->arena, text, at - text) : "*";
	plus = strrchr(at, '+');
	lines = strrchr(at, ':');
	if (!lines && plus && g_ascii_isdigit(plus[1]))
		lines = plus;
	out->lines = lines;
	out->file = lines ? arena_strndup(u->arena, at + 1, lines - at - 1) : at + 1;
	if (!*out->file)
		return "expected the name of a source file after '@'";
	for (const char *rest = lines ? lines + 1 : NULL; rest && (*rest || rest == lines + 1);)
		if (!range_read(&rest, &range))
			return "expected lines such as :12, :12-15,20, :* or +3 after the file's name";
	return NULL;
}

struct code_point *point_make(struct debug *debug, Dwarf_Die *function, uint64_t address)
{
	const struct debug_symbol *symbol = debug_symbol_at(debug, address);
	struct arena *arena = debug->types.unit->arena;
	struct code_point *point;

	if (!symbol || !symbol->is_function || !dwarf_diename(function))
		return NULL;
	point = arena_new(arena, struct code_point);
	*point = (struct code_point){ .debug = debug,
				      .die = arena_copy(arena, function),
				      .compiler = die_compiler(function),
				      .name = dwarf_diename(function),
				      .file = die_file(function) ?: "",
				      .address = address,
				      .symbol = symbol,
				      .inlined = dwarf_tag(function) == DW_TAG_inlined_subroutine };
	dwarf_decl_line(function, &point->line);
	return point;
}

void point_add(struct code_points *out, struct code_point *point)
{
	if (point)
		list_add(point->debug->types.unit->arena, &out->points, point);
}

static bool key_matches(struct debug *debug, const char *key, const char *function,
			const char *file)
{
	const char *at = strchr(key, '@');
	g_autofree char *name = g_strndup(key, at - key);
	struct unit *u = debug->types.unit;

	return (spelling_matches(u, function, name) ||
		(strchr(name, '%') && spelling_matches(u, function, spelling_go(u, name)))) &&
	       (!file || file_matches(file, at + 1));
}

static bool scopes_match(struct debug *debug, Dwarf_Die *die, const char *pattern)
{
	struct unit *u = debug->types.unit;
	Dwarf_Die origin = die_origin(die);

	return spelling_matches(u, pattern, key_spell(u, die_key(debug, &origin)));
}

/* The index has each function's own name, and a wildcard in the last may stand for scopes too. */
static void instances_find(struct debug *debug, const struct code_pattern *pattern,
			   struct code_points *out)
{
	const struct symbols *index = debug_index(debug, DEBUG_INDEX_CODE);
	const char *last = spelling_last(pattern->function), *previous = "";
	bool qualified = last != pattern->function, matches = false;
	const char *own = qualified && strchr(last, '*') ? "*" : last;
	g_autofree char *prefix = pattern_prefix(own);
	const struct symbol *entries;
	Dwarf_Die die;
	size_t count;

	/* Go escapes the dots in the last part of a package's path. */
	if (strchr(prefix, '/'))
		*strrchr(prefix, '/') = '\0';
	entries = symbols_starting(index, prefix, &count);
	for (size_t i = 0; i < count; i++) {
		const char *key = symbol_name(index, &entries[i]);

		if (strcmp(key, previous) != 0)
			matches = key_matches(debug, key, own, pattern->file);
		previous = key;
		if (matches && entries[i].kind == SYMBOL_FUNCTION &&
		    index_die(debug, &entries[i], &die) &&
		    (!qualified || scopes_match(debug, &die, pattern->function)))
			point_add(out, point_make(debug, &die, die_entry(&die)));
	}
}

static bool is_in_file(Dwarf_Die *die, const struct code_point *function, int *line)
{
	return !dwarf_decl_line(die, line) && *line >= function->line &&
	       !g_strcmp0(die_file(die), function->file);
}

/* A closure is in a namespace of its function's name in Rust, and adds to that name in Go. */
static bool is_inside(Dwarf_Die *die, const struct code_point *function)
{
	const char *name = dwarf_diename(die), *own = dwarf_diename(function->die);
	size_t length = own ? strcspn(own, "<[") : 0;

	if (!name || !length || strncmp(name, own, length) != 0)
		return false;
	if (dwarf_tag(die) == DW_TAG_namespace)
		return !name[length];
	return name[length] == '.' || (name[length] == '[' && strstr(name, "]."));
}

static int next_function_line(const struct code_point *function, Dwarf_Die *parent, int end)
{
	die_each_child(die, parent) {
		int tag = dwarf_tag(&die), line;

		if ((tag != DW_TAG_namespace && tag != DW_TAG_subprogram) ||
		    is_inside(&die, function))
			continue;
		if (tag == DW_TAG_namespace)
			end = next_function_line(function, &die, end);
		else if (!dwarf_hasattr(&die, DW_AT_declaration) &&
			 is_in_file(&die, function, &line) && line > function->line)
			end = MIN(end, line);
	}
	return end;
}

/* One macro may define a body and its wrappers, as those of system calls do. */
static bool is_wrapper(const struct code_point *function, Dwarf_Die *parent)
{
	die_each_child(die, parent) {
		int tag = dwarf_tag(&die), line;

		if (tag == DW_TAG_lexical_block && is_wrapper(function, &die))
			return true;
		if (tag == DW_TAG_inlined_subroutine && is_in_file(&die, function, &line) &&
		    line == function->line && g_strcmp0(dwarf_diename(&die), function->name) != 0)
			return true;
	}
	return false;
}

/*
 * Among a function's instructions are lines of its callers and of what was inlined into it, and
 * DWARF does not say where its text ends. So it is taken to end where the next function starts.
 */
int lines_end(const struct code_point *function)
{
	Dwarf_Die origin = die_origin(function->die), unit;
	GHashTable *ends = function->debug->line_ends;
	int end = GPOINTER_TO_INT(g_hash_table_lookup(ends, origin.addr));

	if (is_wrapper(function, function->die))
		return function->line;
	if (!end) {
		end = next_function_line(function, dwarf_diecu(&origin, &unit, NULL, NULL),
					 INT_MAX);
		g_hash_table_insert(ends, origin.addr, GINT_TO_POINTER(end));
	}
	return end;
}

uint64_t row_address(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Addr address = 0;

	dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
	return address;
}

size_t row_search(Dwarf_Lines *rows, size_t count, uint64_t address)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (row_address(rows, middle) < address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

int row_statement(Dwarf_Line *row, const char *file)
{
	bool starts = false, ends = true;
	int line = 0;

	dwarf_linebeginstatement(row, &starts);
	dwarf_lineendsequence(row, &ends);
	if (starts && !ends && !g_strcmp0(dwarf_linesrc(row, NULL, NULL), file))
		dwarf_lineno(row, &line);
	return line;
}

int entry_line(const struct code_point *function)
{
	Dwarf_Die unit;
	Dwarf_Line *row =
		dwarf_getsrc_die(dwarf_diecu(function->die, &unit, NULL, NULL), function->address);
	int line = 0;

	if (row && !g_strcmp0(dwarf_linesrc(row, NULL, NULL), function->file))
		dwarf_lineno(row, &line);
	return line;
}

static int line_compare(const void *a, const void *b)
{
	return (*(struct code_point *const *)a)->line - (*(struct code_point *const *)b)->line;
}

static void line_add(const struct code_point *function, int line, int end, GHashTable *seen,
		     struct code_points *out)
{
	struct code_point *point;

	if (!line || line < function->line || line >= end ||
	    !g_hash_table_add(seen, GINT_TO_POINTER(line)))
		return;
	point = arena_copy(function->debug->types.unit->arena, function);
	point->line = line;
	point_add(out, point);
}

/* The function, once for each of its lines that has code, in order. */
static struct code_points lines_find(const struct code_point *function)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	Dwarf_Die unit;
	int end = lines_end(function);
	struct code_points lines = { 0 };
	Dwarf_Addr base, low, high;
	Dwarf_Lines *rows;
	size_t count;

	if (dwarf_getsrclines(dwarf_diecu(function->die, &unit, NULL, NULL), &rows, &count))
		return lines;
	for (ptrdiff_t next = 0;
	     (next = dwarf_ranges(function->die, next, &base, &low, &high)) > 0;)
		for (size_t i = row_search(rows, count, low);
		     i < count && row_address(rows, i) < high + function->inlined; i++)
			line_add(function, row_statement(dwarf_onesrcline(rows, i), function->file),
				 end, seen, &lines);
	if (!lines.points.count)
		line_add(function, entry_line(function), end, seen, &lines);
	if (lines.points.count)
		qsort(lines.points.items, lines.points.count, sizeof(void *), line_compare);
	return lines;
}

/* How far a line is from the nearest that the pattern names, counting from `origin` after a +. */
static long line_distance(const char *lines, int origin, int line)
{
	struct line_range range;
	long nearest = LONG_MAX;

	line -= *lines == '+' ? origin : 0;
	for (const char *rest = lines + 1; *rest && range_read(&rest, &range);)
		nearest = MIN(nearest, MAX(MAX(range.first - line, line - range.last), 0));
	return nearest;
}

static bool function_has_line(const struct code_point *function, const char *wanted)
{
	struct code_points lines = lines_find(function);
	int last = lines.points.count ? lines.points.items[lines.points.count - 1]->line
				      : function->line;

	for (int line = function->line; line <= last; line++)
		if (!line_distance(wanted, function->line, line))
			return true;
	return false;
}

void debug_functions(struct debug *debug, const struct code_pattern *pattern,
		     struct code_points *out)
{
	struct code_points functions = { 0 };

	instances_find(debug, pattern, &functions);
	list_each(function, &functions.points)
		if (!pattern->lines || function_has_line(function, pattern->lines))
			point_add(out, function);
}

/* Of a line before and a line after, the later one runs in its place. */
static long nearest_find(const struct code_points *functions, const char *wanted, int *line)
{
	long least = LONG_MAX;

	list_each(function, &functions->points) {
		struct code_points lines = lines_find(function);

		list_each(point, &lines.points) {
			long distance = line_distance(wanted, function->line, point->line);

			if (!distance)
				return 0;
			if (distance < least || (distance == least && point->line > *line))
				*line = point->line;
			least = MIN(least, distance);
		}
	}
	return least;
}

const char *debug_statements(struct debug *debug, const struct code_pattern *pattern, bool nearest,
			     struct code_points *out)
{
	struct arena *arena = debug->types.unit->arena;
	struct code_points functions = { 0 };
	int line = 0;
	long least;

	instances_find(debug, pattern, pattern->lines ? &functions : out);
	least = nearest_find(&functions, pattern->lines, &line);
	if (line && least && !nearest)
		return arena_printf(arena,
				    "; the nearest line with code is %d, which .nearest would take",
				    line);
	list_each(function, &functions.points) {
		struct code_points lines = lines_find(function);

		list_each(point, &lines.points) {
			if (line_distance(pattern->lines, function->line, point->line) != least ||
			    (least && point->line != line) ||
			    line_starts(function, &functions, point->line, out))
				continue;
			out->points.count = 0;
			return arena_printf(arena, "; the instructions of %s cannot be read",
					    function->symbol->name);
		}
	}
	return "";
}

static void labels_walk(const struct code_point *function, Dwarf_Die *parent, const char *pattern,
			struct code_points *out)
{
	die_each_child(die, parent) {
		const char *name = dwarf_diename(&die);
		struct code_point *point;
		Dwarf_Addr address;

		if (dwarf_tag(&die) == DW_TAG_lexical_block)
			labels_walk(function, &die, pattern, out);
		if (dwarf_tag(&die) != DW_TAG_label || !name || !pattern_matches(pattern, name) ||
		    dwarf_lowpc(&die, &address))
			continue;
		point = point_make(function->debug, function->die, address);
		if (point) {
			point->label = name;
			dwarf_decl_line(&die, &point->line);
		}
		point_add(out, point);
	}
}

void debug_labels(const struct code_point *function, const char *pattern, struct code_points *out)
{
	labels_walk(function, function->die, pattern, out);
}

/* A function that the linker dropped starts at 0, and may seem to reach over others. */
static bool subprogram_search(Dwarf_Die *parent, uint64_t address, bool deep, Dwarf_Die *out)
{
	die_each_child(die, parent) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram && dwarf_haspc(&die, address) > 0 && die_entry(&die)) {
			*out = die;
			return true;
		}
		if ((deep || tag == DW_TAG_namespace) &&
		    subprogram_search(&die, address, deep, out))
			return true;
	}
	return false;
}

/* Only lambdas, local classes and older Rust's methods are deeper than in a namespace. */
bool subprogram_find(Dwarf_Die *parent, uint64_t address, Dwarf_Die *out)
{
	return subprogram_search(parent, address, false, out) ||
	       subprogram_search(parent, address, true, out);
}

struct code_point *debug_entry_at(struct debug *debug, uint64_t address)
{
	Dwarf_Die function;

	if (!units_function_at(debug, address, &function) || die_entry(&function) != address)
		return NULL;
	return point_make(debug, &function, address);
}

struct code_point *debug_statement_at(struct debug *debug, uint64_t address)
{
	Dwarf_Die unit, function;
	struct code_point *point;
	Dwarf_Lines *rows;
	size_t count, row;

	if (!units_function_at(debug, address, &function) ||
	    dwarf_getsrclines(dwarf_diecu(&function, &unit, NULL, NULL), &rows, &count))
		return NULL;
	row = row_search(rows, count, address);
	if (row == count || row_address(rows, row) != address)
		return NULL;
	point = point_make(debug, &function, address);
	for (; point && row < count && row_address(rows, row) == address; row++)
		if (row_statement(dwarf_onesrcline(rows, row), point->file))
			dwarf_lineno(dwarf_onesrcline(rows, row), &point->line);
	return point;
}

/* Of several files' static functions of one name, nothing tells which this is. */
struct code_point *debug_twin(struct debug *debug, const char *name,
			      const struct program_symbol *symbol)
{
	uint64_t address = symbol->address;
	size_t count;
	const struct symbol *entries = index_named(debug, name, &count);
	Dwarf_Die die, found = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (entries[i].kind != SYMBOL_DISCARDED || !index_die(debug, &entries[i], &die) ||
		    strcmp(die_symbol(&die), symbol->name) != 0 ||
		    (symbol->exported && !dwarf_hasattr_integrate(&die, DW_AT_external)))
			continue;
		if (dwarf_haspc(&die, address) > 0 ||
		    (found.addr && die_origin(&die).addr != die_origin(&found).addr &&
		     !dwarf_hasattr_integrate(&die, DW_AT_external)))
			return NULL;
		found = die;
	}
	if (!found.addr ||
	    (units_function_at(debug, address, &die) && !strcmp(die_symbol(&die), symbol->name)))
		return NULL;
	return point_make(debug, &found, address);
}

bool debug_is_external(const struct code_point *function)
{
	return dwarf_hasattr_integrate(function->die, DW_AT_external);
}
