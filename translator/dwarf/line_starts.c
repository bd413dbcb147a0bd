/*
 * Where an execution of a line starts. DWARF has a statement for each copy that the compiler made
 * of the line, but also for each further part of one copy, and all parts of a macro look alike. So
 * the paths through the code decide. A statement is a start if it can be the first of the line to
 * run, or if it repeats such a one after control has been at another line.
 */
#include "translator/dwarf/graph.h"

#include <string.h>

enum part {
	PART_NEUTRAL, /* an instruction, or a statement of something that the line may call */
	PART_EARLIER,
	PART_LATER,
	PART_INNER, /* from here on, a statement of the line */
	PART_START,
};

/* What a path has met since it was last at the line. */
enum {
	MET_OTHER = 1 << 0, /* any other line */
	MET_EARLIER = 1 << 1,
	MET_BRANCH = 1 << 2,
	MET_ALL = MET_OTHER | MET_EARLIER | MET_BRANCH, /* so this is a new execution */
};

struct path_step {
	int node;
	unsigned met;
};

struct search {
	const struct code_point *function;
	const struct code_points *instances;
	const struct graph *graph;
	uint8_t *parts;	     /* by node */
	uint8_t *seen;	     /* by node, bit N: a path has come with `met` N */
	GArray *pending;     /* steps */
	GArray *arrivals;    /* the steps that ended at the line */
	bool escaped;	     /* some path ended elsewhere */
	GHashTable *columns; /* of the statements that can be the first */
};

static bool spans(const struct code_point *function, int end, const struct node *node)
{
	return node->line >= function->line && node->line < end &&
	       !g_strcmp0(node->file, function->file);
}

static bool ends_at(const struct code_point *function, uint64_t address)
{
	Dwarf_Addr base, low, high;

	for (ptrdiff_t next = 0;
	     (next = dwarf_ranges(function->die, next, &base, &low, &high)) > 0;)
		if (high == address)
			return true;
	return false;
}

/*
 * The instance of the function that a statement is in, or NULL. An inlined call's last statements
 * may have no instructions, and so be just past its end.
 */
static const struct code_point *owner_find(const struct search *s, int index)
{
	uint64_t address = graph_node(s->graph, index)->address;
	const struct code_point *ending = NULL;

	list_each(other, &s->instances->points) {
		if (other->die->cu != s->function->die->cu ||
		    strcmp(other->name, s->function->name) != 0)
			continue;
		if (dwarf_haspc(other->die, address) > 0)
			return other;
		if (!ending && other->inlined && ends_at(other, address))
			ending = other;
	}
	/* Other paths join at the target of a jump. */
	for (; index >= 0 && graph_node(s->graph, index)->address == address; index--)
		if (graph_node(s->graph, index)->is_target)
			return NULL;
	return ending;
}

/*
 * One inlined call may end where the next begins, and an address does not tell whose a statement
 * there is. So all are taken together, where the function's first line is sure to come between.
 */
static bool line_is_ours(const struct search *s, int index)
{
	const struct code_point *owner = owner_find(s, index);

	return owner == s->function || (owner && s->graph->is_ordered &&
					graph_node(s->graph, index)->line != s->function->line);
}

static void parts_assign(struct search *s, int line)
{
	const struct code_point *caller = s->function->inlined ? s->graph->function : NULL;
	int end = lines_end(s->function), caller_end = caller ? lines_end(caller) : 0;

	for (int i = 0; i < (int)s->graph->nodes->len; i++) {
		const struct node *node = graph_node(s->graph, i);

		if (!spans(s->function, end, node))
			s->parts[i] = caller && spans(caller, caller_end, node) ? PART_EARLIER
										: PART_NEUTRAL;
		else if (node->line > line && line == s->function->line)
			s->parts[i] =
				PART_NEUTRAL; /* only a call comes to a function's first line */
		else if (node->line != line)
			s->parts[i] = node->line < line ? PART_EARLIER : PART_LATER;
		else
			s->parts[i] = line_is_ours(s, i) ? PART_INNER : PART_EARLIER;
	}
}

/*
 * A line's last statements may have no instructions, and so share the address of what follows. A
 * jump to that address does not pass through them. A call before such a target is not known to
 * return, and then only a later column shows that the line goes on.
 */
static void tails_drop(struct search *s)
{
	bool in_line = false, after_call = false, joins = false;
	int tail = NO_NODE, column = 0;

	for (int i = 0; i < (int)s->graph->nodes->len; i++) {
		const struct node *node = graph_node(s->graph, i);

		joins |= node->is_target;
		if (!node->line) {
			after_call = in_line && node->instruction.kind == INSTRUCTION_CALL;
			in_line &= node->next != NO_NODE;
			joins = false;
			tail = NO_NODE;
		} else if (s->parts[i] == PART_INNER) {
			in_line |= after_call && node->column > column;
			tail = tail == NO_NODE && in_line && joins ? i : tail;
			in_line = true;
			column = node->column;
		} else if (s->parts[i] != PART_NEUTRAL) {
			if (tail != NO_NODE)
				memset(s->parts + tail, PART_NEUTRAL, i - tail);
			in_line = after_call = false;
			tail = NO_NODE;
		}
	}
}

static void step_add(struct search *s, int node, unsigned met)
{
	struct path_step step = { node, met };

	if (node == NO_NODE || s->seen[node] & 1 << met)
		return;
	s->seen[node] |= 1 << met;
	g_array_append_val(s->pending, step);
}

static void orphans_add(struct search *s, unsigned met)
{
	array_each(const int, orphan, s->graph->orphans)
		step_add(s, *orphan, met);
}

/*
 * Where statements are not kept in order, a line's instructions are mingled with its neighbours',
 * and with GCC a long statement comes back to the very column where it began. It takes more to show
 * that a loop has turned.
 */
static unsigned met_after(const struct search *s, struct path_step step)
{
	enum part part = s->parts[step.node];

	if (part == PART_EARLIER || part == PART_LATER)
		return s->graph->is_ordered
			       ? MET_ALL
			       : step.met | MET_OTHER | (part == PART_EARLIER ? MET_EARLIER : 0);
	if (graph_node(s->graph, step.node)->instruction.kind >= INSTRUCTION_CALL)
		return step.met & MET_OTHER && !s->graph->is_gccs ? MET_ALL : step.met | MET_BRANCH;
	return step.met;
}

static void paths_begin(struct search *s)
{
	memset(s->seen, 0, s->graph->nodes->len);
	g_array_set_size(s->pending, 0);
	g_array_set_size(s->arrivals, 0);
	s->escaped = false;
}

/* Follows the pending steps until each comes to a node that is at least `goal`. */
static void paths_follow(struct search *s, enum part goal)
{
	for (guint i = 0; i < s->pending->len; i++) {
		struct path_step step = g_array_index(s->pending, struct path_step, i);
		const struct node *node = graph_node(s->graph, step.node);
		unsigned met = met_after(s, step);

		if (s->parts[step.node] >= goal) {
			g_array_append_val(s->arrivals, step);
			continue;
		}
		step_add(s, node->next, met);
		step_add(s, node->target, met);
		if (node->instruction.kind == INSTRUCTION_INDIRECT)
			orphans_add(s, met);
		s->escaped |= node->next == NO_NODE && node->target == NO_NODE;
	}
}

static void *column_key(const struct search *s, int node)
{
	return GINT_TO_POINTER(graph_node(s->graph, node)->column);
}

static void arrivals_mark_first(struct search *s)
{
	array_each(const struct path_step, arrival, s->arrivals) {
		s->parts[arrival->node] = PART_START;
		g_hash_table_add(s->columns, column_key(s, arrival->node));
	}
}

static void firsts_mark(struct search *s)
{
	paths_begin(s);
	step_add(s, s->graph->entry, MET_ALL);
	paths_follow(s, PART_INNER);
	if (!s->arrivals->len) {
		orphans_add(s, MET_ALL);
		paths_follow(s, PART_INNER);
	}
	arrivals_mark_first(s);
}

/* An orphan may be a part of the line that is patched in, as behind a kernel's static key. */
static void returns_find(struct search *s)
{
	paths_begin(s);
	orphans_add(s, 0);
	for (int i = 0; i < (int)s->graph->nodes->len; i++)
		if (s->parts[i] >= PART_INNER)
			step_add(s, graph_node(s->graph, i)->next, 0);
	paths_follow(s, PART_INNER);
}

/* False if some path from the statement comes to no such node. */
static bool successors_find(struct search *s, int from, enum part goal)
{
	paths_begin(s);
	step_add(s, graph_node(s->graph, from)->next, 0);
	paths_follow(s, goal);
	return s->arrivals->len && !s->escaped;
}

static bool leads_to_test(struct search *s, int start, GHashTable *again)
{
	if (!successors_find(s, start, PART_INNER))
		return false;
	array_each(const struct path_step, arrival, s->arrivals)
		if (arrival->met & MET_OTHER ||
		    column_key(s, arrival->node) == column_key(s, start) ||
		    !g_hash_table_contains(again, column_key(s, arrival->node)))
			return false;
	return true;
}

/* The word `while` is a statement that runs once. It leads straight to the test, which counts. */
static void tests_mark(struct search *s)
{
	g_autoptr(GHashTable) again = g_hash_table_new(NULL, NULL);

	returns_find(s);
	array_each(const struct path_step, arrival, s->arrivals)
		if (arrival->met & MET_OTHER)
			g_hash_table_add(again, column_key(s, arrival->node));
	for (int at = 0; at < (int)s->graph->nodes->len; at++) {
		if (s->parts[at] == PART_START && leads_to_test(s, at, again)) {
			s->parts[at] = PART_INNER;
			arrivals_mark_first(s);
		}
	}
}

static void repeats_mark(struct search *s)
{
	returns_find(s);
	array_each(const struct path_step, arrival, s->arrivals)
		if (arrival->met == MET_ALL &&
		    g_hash_table_contains(s->columns, column_key(s, arrival->node)))
			s->parts[arrival->node] = PART_START;
}

/* Where GCC merges the code of two copies, it leaves one's statement on a jump to the other's. */
static bool start_only_jumps(const struct search *s, int start)
{
	const struct node *node = graph_node(s->graph, start);

	while (node->line)
		node++;
	if (node->instruction.kind != INSTRUCTION_JUMP || node->target == NO_NODE)
		return false;
	for (int at = node->target; graph_node(s->graph, at)->line; at++)
		if (s->parts[at] == PART_START && at != start)
			return true;
	return false;
}

/* Whether every path from it comes to another start in the same execution, which then counts. */
static bool start_is_spare(struct search *s, int start)
{
	if (!successors_find(s, start, PART_START))
		return false;
	array_each(const struct path_step, arrival, s->arrivals)
		if (arrival->met == MET_ALL || arrival->node == start)
			return false;
	return true;
}

static void start_add(const struct code_point *function, uint64_t address, int line,
		      struct code_points *out)
{
	struct code_point *point = point_make(function->debug, function->die, address);

	if (point)
		point->line = line;
	point_add(out, point);
}

bool line_starts(const struct code_point *function, const struct code_points *instances, int line,
		 struct code_points *out)
{
	const struct graph *graph = graph_get(function);

	if (!graph)
		return false;

	g_autofree uint8_t *parts = g_malloc(graph->nodes->len);
	g_autofree uint8_t *seen = g_malloc(graph->nodes->len);
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct path_step));
	g_autoptr(GArray) arrivals = g_array_new(false, false, sizeof(struct path_step));
	g_autoptr(GHashTable) columns = g_hash_table_new(NULL, NULL);
	struct search s = { .function = function,
			    .instances = instances,
			    .graph = graph,
			    .parts = parts,
			    .seen = seen,
			    .pending = pending,
			    .arrivals = arrivals,
			    .columns = columns };

	parts_assign(&s, line);
	/* Clang marks no statement where one inlined call goes on from another, on the same line.
	 */
	if (!graph->is_gccs && !memchr(parts, PART_INNER, graph->nodes->len) &&
	    entry_line(function) == line)
		start_add(function, function->address, line, out);
	tails_drop(&s);
	firsts_mark(&s);
	repeats_mark(&s);
	tests_mark(&s);
	repeats_mark(&s);
	for (int i = 0; i < (int)graph->nodes->len; i++) {
		if (parts[i] == PART_START && (start_only_jumps(&s, i) || start_is_spare(&s, i)))
			parts[i] = PART_INNER;
		if (parts[i] == PART_START && owner_find(&s, i) == function)
			start_add(function, graph_node(graph, i)->address, line, out);
	}
	return true;
}
