/* The paths through one compiled function: its instructions, and the statements among them. */
#ifndef TRANSLATOR_DWARF_GRAPH_H
#define TRANSLATOR_DWARF_GRAPH_H

#include "translator/arch/instruction.h"
#include "translator/dwarf/die.h"

enum {
	NO_NODE = -1
};

/* An instruction, or a statement that starts before the instruction at its address. */
struct node {
	uint64_t address;
	struct instruction instruction; /* a statement's is plain, and has no length */
	const char *file;
	int line, column; /* of a statement, else 0 */
	int next, target;
	bool is_target;
};

struct graph {
	const struct debug_symbol *symbol;
	struct code_point *function; /* as it was compiled, so never an inlined call; may be NULL */
	GArray *nodes;		     /* by address */
	int entry;
	/* Nodes that no jump shows the way to: a table's cases, or code that is patched in. */
	GArray *orphans;
	/* Statements are marked in the source's order, however their instructions are mingled. */
	bool is_ordered;
	bool is_gccs;
};

/* That of the code which holds the point, until the next call. NULL if it cannot be read. */
const struct graph *graph_get(const struct code_point *point);
void graph_destroy(struct graph *graph);

static inline struct node *graph_node(const struct graph *graph, int index)
{
	return &g_array_index(graph->nodes, struct node, index);
}

#endif
