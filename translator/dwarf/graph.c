#include "translator/dwarf/graph.h"

struct reader {
	struct debug *debug;
	struct graph *graph;
	Dwarf_Lines *rows;
	size_t row_count;
	bool is_32_bit;
	bool shares_addresses; /* among its rows */
};

static void row_add(struct reader *r, Dwarf_Line *row, uint64_t address)
{
	struct node node = { .address = address, .file = dwarf_linesrc(row, NULL, NULL) };

	node.line = row_statement(row, node.file);
	dwarf_linecol(row, &node.column);
	if (node.line)
		g_array_append_val(r->graph->nodes, node);
}

/* No instruction runs over the start of a row, which puts decoding right again after any data. */
static bool range_read(struct reader *r, uint64_t low, uint64_t high)
{
	const char *code = debug_code(r->debug, low, high - low);
	size_t row = row_search(r->rows, r->row_count, low);

	for (uint64_t at = low; code && at < high;) {
		struct node node = { .address = at };
		uint64_t end = high;
		size_t first = row;

		for (; row < r->row_count && row_address(r->rows, row) == at; row++)
			row_add(r, dwarf_onesrcline(r->rows, row), at);
		r->shares_addresses |= row > first + 1 + (at == low);
		if (row < r->row_count)
			end = MIN(end, row_address(r->rows, row));
		node.instruction =
			r->debug->arch->code->decode(code + (at - low), end - at, at, r->is_32_bit);
		g_array_append_val(r->graph->nodes, node);
		at += node.instruction.length;
	}
	return code;
}

static bool nodes_read(struct reader *r)
{
	const struct graph *graph = r->graph;
	Dwarf_Addr base, low, high;

	if (!graph->function)
		return range_read(r, graph->symbol->address,
				  graph->symbol->address + graph->symbol->size);
	for (ptrdiff_t next = 0;
	     (next = dwarf_ranges(graph->function->die, next, &base, &low, &high)) > 0;)
		if (low < high && !range_read(r, low, high))
			return false;
	return graph->nodes->len;
}

/* The first at this address. */
static int node_find(const struct graph *graph, uint64_t address)
{
	int index = (int)array_search(graph->nodes, address);

	return index < (int)graph->nodes->len && graph_node(graph, index)->address == address
		       ? index
		       : NO_NODE;
}

/*
 * After a call that never returns comes any block at all, which a branch leads to. Where the call
 * does return to such a block, that branch keeps the block in reach.
 */
static void calls_cut(struct graph *graph, const bool *branched_to)
{
	for (int i = 0; i < (int)graph->nodes->len; i++) {
		struct node *node = graph_node(graph, i);
		int after = node->next;

		if (node->instruction.kind != INSTRUCTION_CALL)
			continue;
		while (after != NO_NODE && !branched_to[after] &&
		       graph_node(graph, after)->instruction.kind == INSTRUCTION_PADDING)
			after = graph_node(graph, after)->next;
		if (after != NO_NODE && branched_to[after])
			node->next = NO_NODE;
	}
}

static void nodes_link(struct graph *graph)
{
	int count = (int)graph->nodes->len;
	g_autofree bool *branched_to = g_new0(bool, count); /* from before it */

	for (int i = 0; i < count; i++) {
		struct node *node = graph_node(graph, i);
		const struct instruction *instruction = &node->instruction;
		bool goes_on = instruction->kind < INSTRUCTION_JUMP && i + 1 < count &&
			       node[1].address == node->address + instruction->length;

		node->next = goes_on ? i + 1 : NO_NODE;
		node->target =
			instruction->target ? node_find(graph, instruction->target) : NO_NODE;
		if (node->target == NO_NODE)
			continue;
		graph_node(graph, node->target)->is_target = true;
		branched_to[node->target] |=
			node->target > i && instruction->kind == INSTRUCTION_BRANCH;
	}
	calls_cut(graph, branched_to);
}

static void nodes_reach(const struct graph *graph, int from, bool *reached)
{
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(int));

	g_array_append_val(pending, from);
	for (guint i = 0; i < pending->len; i++) {
		for (int at = g_array_index(pending, int, i); at != NO_NODE && !reached[at];
		     at = graph_node(graph, at)->next) {
			reached[at] = true;
			if (graph_node(graph, at)->target != NO_NODE)
				g_array_append_val(pending, graph_node(graph, at)->target);
		}
	}
}

/* Those that another leads to are no orphans, even if it comes later. */
static void orphans_find(struct graph *graph)
{
	g_autofree bool *reached = g_new0(bool, graph->nodes->len);

	nodes_reach(graph, graph->entry, reached);
	for (int round = 0; round < 2; round++) {
		bool in_target = false;

		for (int i = 0; i < (int)graph->nodes->len; i++) {
			const struct node *node = graph_node(graph, i);

			in_target = node->is_target || (in_target && node[-1].next == i);
			if (reached[i] || node->instruction.kind == INSTRUCTION_PADDING ||
			    (in_target && !round))
				continue;
			g_array_append_val(graph->orphans, i);
			nodes_reach(graph, i, reached);
		}
	}
}

static bool graph_fill(struct graph *graph, const struct code_point *point)
{
	struct reader r = { point->debug, graph, .is_32_bit = point->compiler.is_32_bit };
	Dwarf_Die function = *point->die, unit;

	if (!dwarf_diecu(&function, &unit, NULL, NULL) ||
	    dwarf_getsrclines(&unit, &r.rows, &r.row_count))
		return false;
	if (!point->inlined || subprogram_find(&unit, point->address, &function))
		graph->function = point_make(point->debug, &function, die_entry(&function));
	if (!nodes_read(&r))
		return false;
	/* The sort is stable. */
	g_array_sort(graph->nodes, address_compare);
	graph->entry = node_find(
		graph, (graph->function ? graph->function->address : graph->symbol->address));
	if (graph->entry == NO_NODE)
		return false;
	graph->is_gccs = point->compiler.maker == MAKER_GCC;
	/* GCC keeps the order where it optimizes, and then some statements start where others do.
	 */
	graph->is_ordered = graph->is_gccs && r.shares_addresses;
	nodes_link(graph);
	orphans_find(graph);
	return true;
}

const struct graph *graph_get(const struct code_point *point)
{
	struct debug *debug = point->debug;

	if (debug->graph && debug->graph->symbol == point->symbol)
		return debug->graph;
	graph_destroy(debug->graph);
	debug->graph = g_new0(struct graph, 1);
	debug->graph->symbol = point->symbol;
	debug->graph->nodes = g_array_new(false, false, sizeof(struct node));
	debug->graph->orphans = g_array_new(false, false, sizeof(int));
	if (!graph_fill(debug->graph, point))
		g_clear_pointer(&debug->graph, graph_destroy);
	return debug->graph;
}

void graph_destroy(struct graph *graph)
{
	if (!graph)
		return;
	g_array_unref(graph->nodes);
	g_array_unref(graph->orphans);
	g_free(graph);
}
