/* A site in the code of a user program, and the waypoints by which the runtime follows its calls.
 */
#include "translator/base/pattern.h"
#include "translator/program/linkage.h"
#include "translator/program/route.h"
#include "translator/provider/process.h"

/* Each breakpoint slows every call of its function, whoever makes that. */
enum {
	MOST_FOLLOWED = 8
};

struct itinerary {
	struct unit *u;
	struct program *program;
	struct waypoints *waypoints;
	const struct route *routes[MOST_FOLLOWED];
	int route_count;
};

static void waypoint_add(struct itinerary *it, uint64_t address, enum tl_waypoint kind,
			 unsigned operand)
{
	list_add(it->u->arena, it->waypoints,
		 arena_make(it->u->arena, struct waypoint, .address = address, .kind = kind,
			    .operand = operand));
}

static bool tail_follow(struct itinerary *it, uint64_t target)
{
	const struct route *route = route_find(it->u, it->program, target);

	for (int i = 0; i < it->route_count; i++)
		if (it->routes[i] == route)
			return true;
	if (!route->is_whole || !route->is_traceable || it->route_count == MOST_FOLLOWED)
		return false;
	it->routes[it->route_count++] = route;
	return true;
}

static void exits_add(struct itinerary *it)
{
	for (int i = 0; i < it->route_count; i++) {
		waypoint_add(it, it->routes[i]->head, TL_WAYPOINT_HEAD, 0);
		list_each(waypoint, &it->routes[i]->waypoints) {
			bool escapes = waypoint->kind == TL_WAYPOINT_TAIL &&
				       !tail_follow(it, waypoint->target);

			waypoint_add(it, waypoint->address,
				     escapes ? TL_WAYPOINT_ESCAPE : waypoint->kind,
				     waypoint->operand);
		}
	}
}

static void loops_add(struct itinerary *it, const struct route *route)
{
	list_each(waypoint, &route->waypoints)
		if (waypoint->kind == TL_WAYPOINT_LOOP)
			waypoint_add(it, waypoint->address, waypoint->kind, waypoint->operand);
}

/* Then a trap at its jump would show nothing that is not known at its head. */
static bool route_only_escapes(const struct route *route)
{
	list_each(waypoint, &route->waypoints)
		if (waypoint->kind != TL_WAYPOINT_ESCAPE)
			return false;
	return route->is_leaf && route->waypoints.count;
}

/* A call of what cannot be followed escapes at once. NULL if there is nothing to list. */
static const struct waypoints *waypoints_list(struct unit *u, struct program *program,
					      const struct route *route, bool returns,
					      struct waypoints relays)
{
	struct itinerary it = { u, program, arena_new(u->arena, struct waypoints), { route }, 1 };

	*it.waypoints = relays;
	if (returns && route->is_whole && !route_only_escapes(route)) {
		exits_add(&it);
	} else {
		loops_add(&it, route);
		if (returns)
			waypoint_add(&it, route->head, TL_WAYPOINT_ESCAPE, TL_JUMP_ALWAYS);
		if (!it.waypoints->count)
			return NULL;
		waypoint_add(&it, route->head, TL_WAYPOINT_HEAD, 0);
	}
	return it.waypoints;
}

static void calls_follow(struct unit *u, struct program *program, const GArray *variants,
			 struct user_code_site *code)
{
	const struct route *route = route_find(u, program, code->address);
	struct waypoints relays = { 0 };

	if (!route->is_traceable)
		return;
	if (variants)
		variants_relays(u, program, variants, code->address, &relays);
	code->breakpoint = route->head;
	code->is_relayed = relays.count;
	code->waypoints = waypoints_list(u, program, route, code->returns, relays);
}

void user_caller_follow(struct unit *u, struct program *program, uint64_t caller,
			struct user_code_site *code)
{
	const struct route *route = route_find(u, program, caller);
	struct waypoints own = code->waypoints ? *code->waypoints : (struct waypoints){ 0 };

	list_add(u->arena, &own,
		 arena_make(u->arena, struct waypoint, route->head, .kind = TL_WAYPOINT_CALLER));
	if (route->is_traceable)
		code->waypoints = waypoints_list(u, program, route, true, own);
}

static void semaphore_add(struct unit *u, struct program *program, uint64_t semaphore,
			  struct user_code_site *code)
{
	uint64_t start;

	code->semaphore = semaphore;
	if (!linkage_is_mapped_twice(program, semaphore))
		return;
	start = linkage_start(program);
	if (program_offset(program, start, PF_X))
		code->start = start;
	else
		diag_warning(
			u, (struct range){ 0 },
			"%s has no code that starts it, so its semaphores are raised only in "
			"processes that have it already; link it with -z separate-loadable-segments",
			program->path);
}

struct site *user_site_add(struct unit *u, struct resolution *out, const char *point,
			   const struct subject *subject, const struct user_place *place)
{
	struct program *program = subject->file;
	struct user_code_site code = { .function = place->name,
				       .address = place->address,
				       .is_call = place->is_call || place->returns,
				       .returns = place->returns };
	struct user_place scoped = *place;
	struct site *site;

	if (!program_offset(program, code.address, PF_X))
		return NULL;
	if (place->marker && place->marker->semaphore)
		semaphore_add(u, program, place->marker->semaphore, &code);
	if (code.is_call)
		calls_follow(u, program, place->variants, &code);
	else
		code.breakpoint = route_foothold(u, program, code.address);
	scoped.has_spoiled_vectors = code.breakpoint != code.address && !program->is_go;
	site = subject_site_add(u, out, SITE_USER_CODE, point, subject);
	site->user_code = code;
	site->scope = user_scope_make(u, program, &scoped);
	return site;
}

const char *user_return_refusal(struct unit *u, struct program *program, const char *symbol,
				uint64_t address)
{
	static const char *const uncalled[] = { "_start", "__restore*", "_dl_runtime_*" };
	static const char *const leapers[] = { "longjmp",      "_longjmp",	 "siglongjmp",
					       "__longjmp*",   "*setcontext",	 "*swapcontext",
					       "__cxa_*throw", "_Unwind_Resume*" };

	if (program->is_go && program->is_32_bit)
		return "returns are followed only in 64-bit Go programs";
	if (program->is_go)
		return route_find(u, program, address)->is_whole
			       ? NULL
			       : "its assembly cannot be followed to its returns";
	for (unsigned i = 0; i < G_N_ELEMENTS(uncalled); i++)
		if (address == program->entry || symbol_fragment(symbol) ||
		    pattern_matches(uncalled[i], symbol))
			return "it is not called as functions are, so it has no return to probe";
	for (unsigned i = 0; i < G_N_ELEMENTS(leapers); i++)
		if (pattern_matches(leapers[i], symbol))
			return "it does not go back to its caller as functions do";
	return NULL;
}
