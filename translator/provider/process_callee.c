/*
 * .callee and .callees in a user program. The direct calls and jumps in its code show the ways from
 * the caller to each callee, whose probe checks that the stack has one of them: abi/user_probe.h.
 */
#include "translator/program/linkage.h"
#include "translator/program/route.h"
#include "translator/program/spelling.h"
#include "translator/provider/callee.h"
#include "translator/provider/process_request.h"

#include <string.h>

/* A function that the caller leads to. */
struct node {
	uint64_t address;
	int depth;    /* at the least */
	int jumps;    /* from the caller, by nothing else; or TL_HOP_FAR */
	int distance; /* to the callee in hand */
	bool has_site;
	LIST(struct edge) arrivals;
};

struct edge {
	struct node *from;
	const struct waypoint *by; /* a call is of no kind */
	int length;		   /* 0 if it leads to another piece of the same function */
};

struct graph {
	struct request request; /* for the callees' names */
	int depth;
	GHashTable *nodes; /* by address */
	LIST(struct node) all;
};

/* A library calls its own exported functions through its linkage table. 0 for another file's. */
static uint64_t target_find(struct request *r, uint64_t target)
{
	struct program *program = r->subject->file;
	uint64_t slot = route_is_stub(program, target)
				? program->arch->linkage->stub_slot(program, target)
				: 0;
	const char *name = g_hash_table_lookup(r->slots, GSIZE_TO_POINTER(slot));
	const struct program_symbol *symbol = name ? program_symbol(r->u, program, name) : NULL;

	if (!route_is_stub(program, target))
		return target;
	return symbol && symbol->type == STT_FUNC ? symbol->address : 0;
}

static bool is_piece_of(const struct request *r, uint64_t piece, uint64_t whole)
{
	const char *name = route_name(r->u, r->subject->file, piece);
	const char *other = route_name(r->u, r->subject->file, whole);
	size_t length = other ? strcspn(other, ".") : 0;

	return name && other && piece != whole && !strncmp(name, other, length) &&
	       g_str_has_prefix(name + length, ".part.");
}

static struct node *node_get(struct graph *g, uint64_t address)
{
	struct node *node = g_hash_table_lookup(g->nodes, GSIZE_TO_POINTER(address));

	if (!node) {
		node = arena_make(g->request.u->arena, struct node, address, .depth = TL_HOP_FAR,
				  .jumps = TL_HOP_FAR);
		g_hash_table_insert(g->nodes, GSIZE_TO_POINTER(address), node);
		list_add(g->request.u->arena, &g->all, node);
	}
	return node;
}

static void node_reach(struct graph *g, struct node *node, int depth, int jumps);

static void edge_follow(struct graph *g, struct node *from, const struct waypoint *by, bool is_new)
{
	uint64_t target = by->target ? target_find(&g->request, by->target) : 0;
	struct edge edge = { from, by, target && !is_piece_of(&g->request, target, from->address) };
	struct node *to;

	if (!target || by->kind == TL_WAYPOINT_LOOP)
		return;
	to = node_get(g, target);
	if (is_new)
		list_add(g->request.u->arena, &to->arrivals,
			 arena_copy(g->request.u->arena, &edge));
	node_reach(g, to, from->depth + edge.length,
		   by->kind || !(from->jumps + edge.length) ? from->jumps + edge.length
							    : TL_HOP_FAR);
}

/* A function is gone through again whenever a shorter way to it is found. */
static void node_reach(struct graph *g, struct node *node, int depth, int jumps)
{
	bool is_new = node->depth >= g->depth;
	const struct route *route;

	if (depth >= node->depth && jumps >= node->jumps)
		return;
	node->depth = MIN(node->depth, depth);
	node->jumps = MIN(node->jumps, jumps);
	if (node->depth >= g->depth)
		return;
	route = route_find(g->request.u, g->request.subject->file, node->address);
	list_each(call, &route->calls)
		edge_follow(g, node, call, is_new);
	list_each(jump, &route->waypoints)
		edge_follow(g, node, jump, is_new);
}

static void node_measure(const struct graph *g, struct node *node, int distance)
{
	if (distance >= node->distance || node->depth + distance > g->depth)
		return;
	node->distance = distance;
	list_each(edge, &node->arrivals)
		node_measure(g, edge->from, distance + edge->length);
}

static void hop_add(const struct graph *g, const struct edge *edge, int distance, uint64_t place,
		    GArray *hops)
{
	const struct request *r = &g->request;
	struct tl_hop hop = { .address = (int64_t)(edge->by->next - place),
			      .distance = distance,
			      .jumps = edge->from->jumps };

	route_frame_describe(r->u, r->subject->file, edge->by->address, &hop);
	hop.flags |= edge->length ? 0 : TL_HOP_TO_PIECE;
	g_array_append_val(hops, hop);
}

static int hop_compare(const void *a, const void *b)
{
	const struct tl_hop *x = a, *y = b;

	return (x->address > y->address) - (x->address < y->address);
}

static void hops_add(struct graph *g, struct node *callee, struct user_code_site *code)
{
	struct unit *u = g->request.u;
	struct node *caller = g->all.items[0];
	uint64_t head = route_find(u, g->request.subject->file, caller->address)->head;
	GArray *hops = arena_vector(u->arena, sizeof(struct tl_hop));
	struct tl_hop first = { .address = (int64_t)(head - callee->address),
				.distance = g->depth,
				.jumps = callee->jumps ?: TL_HOP_FAR };
	bool needs_mark = first.jumps <= g->depth;

	list_each(node, &g->all)
		node->distance = TL_HOP_FAR;
	node_measure(g, callee, 0);
	list_each(node, &g->all) {
		list_each(edge, &node->arrivals) {
			int distance = node->distance + edge->length;

			if (edge->by->kind || edge->from->depth + distance > g->depth)
				continue;
			hop_add(g, edge, distance, callee->address, hops);
			needs_mark |= edge->from->jumps && edge->from->jumps + distance <= g->depth;
		}
	}
	g_array_sort(hops, hop_compare);
	code->hops = g_array_prepend_val(hops, first);
	if (needs_mark && !g->request.subject->file->is_go)
		user_caller_follow(u, g->request.subject->file, caller->address, code);
}

static bool node_is_called(const struct graph *g, const struct node *node)
{
	list_each(edge, &node->arrivals)
		if (edge->length && edge->from->depth < g->depth)
			return true;
	return false;
}

static void callee_add(struct graph *g, const struct callee_request *wanted,
		       const struct site *caller, const struct program_symbol *symbol)
{
	struct request *r = &g->request;
	struct node *node = g_hash_table_lookup(g->nodes, GSIZE_TO_POINTER(symbol->address));
	struct user_place place = { .address = symbol->address,
				    .is_call = true,
				    .returns = wanted->returns };
	const char *name, *danger;
	struct site *site;

	if (!node || node->has_site || !node_is_called(g, node) || !symbol_matches(r, symbol))
		return;
	node->has_site = true;
	danger = place.returns ? user_return_refusal(r->u, r->subject->file, symbol->name,
						     symbol->address)
			       : NULL;
	r->refusal = danger ?: r->refusal;
	name = symbol_spelling(r, symbol->name);
	place.name = spelling_last(name);
	site = danger ? NULL
		      : user_site_add(r->u, r->out, callee_point_text(r->u, wanted, caller, name),
				      r->subject, &place);
	if (site && !wanted->matches_all && r->out->sites.count <= MOST_CALLEE_SITES)
		hops_add(g, node, &site->user_code);
}

/* Of several names for one function, the exported ones are last in the table. */
static const char *callees_add(struct unit *u, const struct callee_request *wanted,
			       const struct site *caller, struct resolution *out)
{
	const struct process_choice *choice = &caller->processes;
	const struct subject subject = { &wanted->caller, choice->pid, choice->owner,
					 choice->file };
	const GArray *symbols = program_symbols(u, choice->file);
	g_autoptr(GHashTable) slots = linkage_slot_names(choice->file);
	g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
	struct graph g = { .request = { .u = u, .subject = &subject, .out = out, .slots = slots },
			   .depth = wanted->depth,
			   .nodes = nodes };
	const char *failure = request_parse(&g.request, wanted->pattern);

	if (failure || g.request.pattern.file)
		return failure ?: "a callee goes by its name alone; leave out the '@' and the file";
	node_reach(&g, node_get(&g, caller->user_code.address), 0, 0);
	for (unsigned i = symbols->len; i--;)
		callee_add(&g, wanted, caller, &g_array_index(symbols, struct program_symbol, i));
	return g.request.refusal
		       ?: arena_printf(
				  u->arena,
				  "%s makes no direct call of a function '%s' of its own file; "
				  "if that is inlined, called through a pointer or a library's, "
				  "probe it on its own",
				  caller->user_code.function, wanted->pattern);
}

static void callee_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	struct resolution callers = { 0 };
	struct callee_request wanted;

	out->failure = callee_request_read(u, point, &wanted);
	if (out->failure)
		return;
	process_function_resolve(u, &wanted.caller, &callers);
	out->failure = callers.failure;
	list_each(caller, &callers.sites) {
		out->failure = callees_add(u, &wanted, caller, out);
		if (!callee_sites_check(u, out))
			return;
	}
	list_each(site, &out->sites)
		site->optional = out->sites.count > 1;
}

#define PROGRAM_ROWS(rest, resolve) PROCESS_ROWS("[.library(STR)]" rest, resolve)

const struct provider process_callee_providers[] = {
	CALLEE_ROWS(PROGRAM_ROWS, callee_resolve),
	{ 0 },
};
