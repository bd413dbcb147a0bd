/*
 * Decoding a function. A breakpoint in data would corrupt the program, so code counts only if all
 * of its extent decodes, and a jump leads to it or an unseen way may.
 */
#include "translator/program/route.h"

#include "translator/program/extent.h"

#include <string.h>

enum {
	/* In instructions. */
	TABLE_REACH = 6,
	STACK_CHECK_REACH = 8,
	MOST_EXTENT_BYTES = 1 << 24,
};

struct routes {
	struct extents *extents;
	GHashTable *found;
	bool has_handlers; /* of exceptions, which only the unwinder jumps to */
};

struct placed {
	uint64_t address;
	struct instruction instruction;
	bool is_reached;
};

/* One decoded extent. */
struct body {
	struct extent extent;
	GArray *steps;
	bool is_open; /* any of its code may run */
};

struct search {
	struct unit *u;
	const struct program *program;
	const struct routes *routes;
	uint64_t entry, start; /* the latter is past any check of the stack */
	struct route *route;
	GPtrArray *bodies;
	GArray *pending; /* addresses */
};

static const char *code_at(const struct search *s, uint64_t address, size_t *size)
{
	return binary_bytes(s->program->binary, binary_spot(s->program->binary, address), size);
}

static struct placed *steps_begin(const struct body *body)
{
	return (struct placed *)body->steps->data;
}

static struct placed *steps_end(const struct body *body)
{
	return steps_begin(body) + body->steps->len;
}

static struct placed *step_find(const struct body *body, uint64_t address)
{
	struct placed *step = steps_begin(body) + array_search(body->steps, address);

	return step < steps_end(body) && step->address == address ? step : NULL;
}

static bool extent_has(struct extent extent, uint64_t address)
{
	return address >= extent.start && address < extent.end;
}

static bool body_decode(const struct search *s, struct body *body)
{
	struct extent extent = body->extent;
	size_t size;
	const char *code = code_at(s, extent.start, &size);

	if (extent.end - extent.start > MIN(size, MOST_EXTENT_BYTES))
		return false;
	for (uint64_t at = extent.start; at < extent.end;) {
		struct placed step = { at,
				       s->u->arch->code->decode(code + (at - extent.start),
								extent.end - at, at,
								s->program->is_32_bit),
				       false };

		if (step.instruction.is_unlikely)
			return false;
		g_array_append_val(body->steps, step);
		at += step.instruction.length;
	}
	return true;
}

static void body_free(void *body)
{
	g_array_unref(((struct body *)body)->steps);
	g_free(body);
}

static struct body *body_find(const struct search *s, uint64_t address)
{
	for (guint i = 0; i < s->bodies->len; i++)
		if (extent_has(((struct body *)s->bodies->pdata[i])->extent, address))
			return s->bodies->pdata[i];
	return NULL;
}

/* One that cannot be decoded has no steps. */
static struct body *body_get(const struct search *s, uint64_t address)
{
	struct body *body = body_find(s, address);

	if (body)
		return body;
	body = g_new0(struct body, 1);
	body->extent = extent_at(s->routes->extents, address);
	body->steps = g_array_new(false, false, sizeof(struct placed));
	if (!body_decode(s, body))
		g_array_set_size(body->steps, 0);
	g_ptr_array_add(s->bodies, body);
	return body;
}

/* A switch or an unwinder may lead anywhere in it, and to the parts that were split from it. */
static void body_open(const struct search *s, struct body *body)
{
	if (body->is_open)
		return;
	body->is_open = true;
	array_each(const struct placed, step, body->steps)
		if (step->instruction.kind != INSTRUCTION_PADDING)
			g_array_append_val(s->pending, step->address);
	for (const GSList *part = extent_parts(s->routes->extents, body->extent); part;
	     part = part->next)
		body_open(s, body_get(s, GPOINTER_TO_SIZE(part->data)));
}

static void waypoint_add(const struct search *s, const struct placed *step, enum tl_waypoint kind)
{
	const struct instruction *instruction = &step->instruction;
	struct waypoint *waypoint;

	if (!instruction->is_traceable || (instruction->kind == INSTRUCTION_BRANCH &&
					   instruction->operand == CONDITION_UNKNOWN)) {
		s->route->is_whole = false;
		s->route->is_traceable &= kind != TL_WAYPOINT_LOOP;
		return;
	}
	waypoint = arena_make(s->u->arena, struct waypoint, step->address, kind,
			      instruction->operand, .target = instruction->target);
	list_add(s->u->arena, &s->route->waypoints, waypoint);
}

static void call_add(const struct search *s, const struct placed *step)
{
	struct waypoint *call = arena_make(
		s->u->arena, struct waypoint, step->address, TL_WAYPOINT_NONE, TL_JUMP_CALLS,
		step->instruction.callee, step->address + step->instruction.length);

	list_add(s->u->arena, &s->route->calls, call);
}

/* The stubs of a linkage table share one extent. */
bool route_is_stub(const struct program *program, uint64_t address)
{
	const struct binary *binary = program->binary;
	const char *section = section_name(binary->elf, binary_spot(binary, address).section);

	return g_str_has_prefix(section, ".plt") || !strcmp(section, ".iplt");
}

static void jump_follow(const struct search *s, const struct body *body, const struct placed *step)
{
	const struct extents *extents = s->routes->extents;
	uint64_t target = step->instruction.target;
	struct extent extent;

	if (target >= s->start && target <= s->route->head) {
		waypoint_add(s, step, TL_WAYPOINT_LOOP);
		return;
	}
	if (extent_has(body->extent, target)) {
		g_array_append_val(s->pending, target);
		return;
	}
	extent = route_is_stub(s->program, target) ? (struct extent){ 0 }
						   : extent_at(extents, target);
	/* A jump to the very end is one that the compiler knew would never be taken. */
	if (target == body->extent.end && !extent.end &&
	    step->instruction.kind == INSTRUCTION_BRANCH)
		return;
	if ((extent.end && (target != extent.start || extent_is_part(extent))) ||
	    extents_frame_is_up(extents, step->address))
		g_array_append_val(s->pending, target);
	else
		waypoint_add(s, step, extent.end ? TL_WAYPOINT_TAIL : TL_WAYPOINT_ESCAPE);
}

/* Position-independent code adds an element of its table to the table's address. */
static bool jump_adds_distance(const struct body *body, const struct placed *jump)
{
	enum instruction_table wanted = TABLE_SUM;

	for (int back = 1; jump->instruction.table == TABLE_REGISTER && back <= TABLE_REACH &&
			   back <= jump - steps_begin(body);
	     back++) {
		const struct instruction *earlier = &jump[-back].instruction;

		if (earlier->kind != INSTRUCTION_PLAIN)
			break;
		if (earlier->table == wanted && wanted == TABLE_DISTANCE)
			return true;
		if (earlier->table == wanted && earlier->base == jump->instruction.base)
			wanted = TABLE_DISTANCE;
	}
	return false;
}

/* To take a switch for a tail call costs a trap at each turn, but is not wrong. */
static bool jump_is_switch(const struct search *s, const struct body *body,
			   const struct placed *step)
{
	const struct instruction *instruction = &step->instruction;
	size_t word = s->program->is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t), size = 0;
	const char *array = instruction->array ? code_at(s, instruction->array, &size) : NULL;
	uint64_t first = 0;

	if (size >= word)
		memcpy(&first, array, word);
	return instruction->table == TABLE_CERTAIN || jump_adds_distance(body, step) ||
	       (instruction->table == TABLE_ADDRESS && s->program->is_go) ||
	       (first != s->entry && extent_has(body->extent, first)) ||
	       extents_frame_is_up(s->routes->extents, step->address);
}

static void step_take(const struct search *s, struct body *body, const struct placed *step)
{
	const struct instruction *instruction = &step->instruction;

	switch (instruction->kind) {
	case INSTRUCTION_CALL:
		s->route->is_leaf = false;
		/* Such a call is a way to jump by a return. */
		if (instruction->callee != s->entry &&
		    extent_has(body->extent, instruction->callee))
			s->route->is_whole = false;
		if (instruction->callee)
			call_add(s, step);
		if (s->routes->has_handlers)
			body_open(s, body);
		break;
	case INSTRUCTION_BRANCH:
	case INSTRUCTION_JUMP:
		jump_follow(s, body, step);
		break;
	case INSTRUCTION_INDIRECT:
		body_open(s, body);
		if (!jump_is_switch(s, body, step))
			waypoint_add(s, step, TL_WAYPOINT_ESCAPE);
		break;
	case INSTRUCTION_RETURN:
		waypoint_add(s, step, TL_WAYPOINT_RETURN);
		break;
	default:
		break;
	}
}

/* Only a call, with any padding after it, may end an extent and not jump. */
static void run_take(const struct search *s, uint64_t address)
{
	struct body *body = body_get(s, address);
	struct placed *step = step_find(body, address);
	bool may_end = true;

	if (!step) {
		s->route->is_whole = false;
		return;
	}
	for (; step < steps_end(body); step++) {
		enum instruction_kind kind = step->instruction.kind;

		if (step->is_reached)
			return;
		step->is_reached = true;
		step_take(s, body, step);
		if (kind >= INSTRUCTION_JUMP)
			return;
		may_end = kind == INSTRUCTION_CALL || (kind == INSTRUCTION_PADDING && may_end);
	}
	s->route->is_whole &= may_end;
}

/* Whether the code there makes one call, and then starts the function over. */
static bool code_grows_stack(const struct search *s, const struct body *body, uint64_t address)
{
	const struct placed *step = step_find(body, address);
	int calls = 0;

	for (; step && step < steps_end(body) && step->instruction.kind <= INSTRUCTION_CALL; step++)
		calls += step->instruction.kind == INSTRUCTION_CALL;
	return calls == 1 && step < steps_end(body) && step->instruction.kind == INSTRUCTION_JUMP &&
	       step->instruction.target == s->entry;
}

/* A large frame has two branches, the first for an overflow. */
static uint64_t go_start_find(const struct search *s)
{
	const struct body *body = body_get(s, s->entry);
	const struct placed *first = step_find(body, s->entry);
	uint64_t head = s->entry;

	for (const struct placed *step = first;
	     step && step < MIN(steps_end(body), first + STACK_CHECK_REACH); step++) {
		const struct instruction *instruction = &step->instruction;

		if (instruction->kind <= INSTRUCTION_PADDING)
			continue;
		if (instruction->kind != INSTRUCTION_BRANCH ||
		    !code_grows_stack(s, body, instruction->target))
			break;
		head = step->address + instruction->length;
	}
	return head;
}

/* The first instruction from there on that can be probed, with nothing of note before it; or 0. */
static uint64_t traceable_find(const struct search *s, uint64_t address)
{
	size_t size;
	const char *code = code_at(s, address, &size);

	for (size_t at = 0; at < size;) {
		struct instruction instruction = s->u->arch->code->decode(
			code + at, size - at, address + at, s->program->is_32_bit);

		if (!instruction.is_skippable)
			return instruction.is_traceable ? address + at : 0;
		at += instruction.length;
	}
	return 0;
}

static struct route *route_search(struct unit *u, const struct program *program, uint64_t entry)
{
	g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(body_free);
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint64_t));
	struct route *route = arena_new(u->arena, struct route);
	struct search s = { u, program, program->routes, entry, entry, route, bodies, pending };

	if (program->is_go)
		s.start = go_start_find(&s);
	route->head = traceable_find(&s, s.start);
	route->is_traceable = route->head;
	route->is_leaf = true;
	route->is_whole = route->is_traceable && !route_is_stub(program, entry);
	if (route->is_whole)
		g_array_append_val(pending, entry);
	for (guint i = 0; i < pending->len; i++)
		run_take(&s, g_array_index(pending, uint64_t, i));
	return route;
}

static struct routes *routes_get(struct unit *u, struct program *program)
{
	struct routes *routes = program->routes;

	if (routes)
		return routes;
	routes = program->routes = arena_new(u->arena, struct routes);
	routes->extents = extents_read(u, program);
	routes->found = arena_table(u->arena);
	routes->has_handlers =
		program->is_go || section_find(program->binary->elf, ".gcc_except_table", NULL);
	return routes;
}

const struct route *route_find(struct unit *u, struct program *program, uint64_t address)
{
	GHashTable *found = routes_get(u, program)->found;
	struct route *route = g_hash_table_lookup(found, GSIZE_TO_POINTER(address));

	if (!route) {
		route = route_search(u, program, address);
		g_hash_table_insert(found, GSIZE_TO_POINTER(address), route);
	}
	return route;
}

/* Whatever reaches a later instruction has to have come through this one. */
uint64_t route_foothold(struct unit *u, struct program *program, uint64_t address)
{
	g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(body_free);
	struct search s = { .u = u, .program = program, .bodies = bodies };
	uint64_t found = traceable_find(&s, address);
	const struct body *body;

	if (!found || found == address)
		return found;
	s.routes = routes_get(u, program);
	body = body_get(&s, address);
	array_each(const struct placed, step, body->steps)
		if (step->instruction.kind == INSTRUCTION_INDIRECT ||
		    (step->instruction.target > address && step->instruction.target <= found))
			return 0;
	return step_find(body, found) ? found : 0;
}

const char *route_name(struct unit *u, struct program *program, uint64_t address)
{
	struct extent extent = extent_at(routes_get(u, program)->extents, address);

	return extent.start == address ? extent.name : NULL;
}

void route_frame_describe(struct unit *u, struct program *program, uint64_t address,
			  struct tl_hop *hop)
{
	extents_frame_describe(routes_get(u, program)->extents, address, hop);
}
