/* A site in the code of a user program, and the waypoints by which the runtime follows its calls.
 */
#include "translator/base/pattern.h"
#include "translator/program/linkage.h"
#include "translator/program/variants.h"
#include "translator/provider/process.h"

#include <string.h>

/* Each breakpoint slows every call of its function, whoever makes that. */
enum {
	MOST_FOLLOWED = 8
};

struct itinerary {
	struct unit *u;
	struct program *program;
	GArray *table;
	const struct route *routes[MOST_FOLLOWED];
	int route_count;
};

static void word_add(struct itinerary *it, uint64_t address, enum tl_waypoint kind,
		     unsigned operand)
{
	uint64_t word = TL_WAYPOINT(program_offset(it->program, address, PF_X), kind, operand);

	g_array_append_val(it->table, word);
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
		word_add(it, it->routes[i]->head, TL_WAYPOINT_HEAD, 0);
		list_each(waypoint, &it->routes[i]->waypoints) {
			bool escapes = waypoint->kind == TL_WAYPOINT_TAIL &&
				       !tail_follow(it, waypoint->target);

			word_add(it, waypoint->address,
				 escapes ? TL_WAYPOINT_ESCAPE : waypoint->kind, waypoint->operand);
		}
	}
}

static void loops_add(struct itinerary *it, const struct route *route)
{
	list_each(waypoint, &route->waypoints)
		if (waypoint->kind == TL_WAYPOINT_LOOP)
			word_add(it, waypoint->address, waypoint->kind, waypoint->operand);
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
static const uint64_t *table_make(struct unit *u, struct program *program,
				  const struct route *route, bool returns,
				  const struct waypoints *relays)
{
	g_autoptr(GArray) table = g_array_new(true, false, sizeof(uint64_t));
	struct itinerary it = { u, program, table, { route }, 1 };
	size_t bytes;

	list_each(relay, relays)
		word_add(&it, relay->address, relay->kind, relay->operand);
	if (returns && route->is_whole && !route_only_escapes(route)) {
		exits_add(&it);
	} else {
		loops_add(&it, route);
		if (returns)
			word_add(&it, route->head, TL_WAYPOINT_ESCAPE, TL_JUMP_ALWAYS);
		if (!table->len)
			return NULL;
		word_add(&it, route->head, TL_WAYPOINT_HEAD, 0);
	}
	bytes = (table->len + 1) * sizeof(uint64_t);
	return memcpy(arena_alloc(u->arena, bytes), table->data, bytes);
}

/* Returns the address for the breakpoint, or 0. */
static uint64_t breakpoint_place(struct unit *u, struct program *program,
				 const struct user_place *place, struct site *site)
{
	struct waypoints relays = { 0 };
	const struct route *route;

	if (!place->is_call && !place->returns)
		return route_foothold(u, program, place->address);
	route = route_find(u, program, place->address);
	if (!route->is_traceable)
		return 0;
	if (place->variants)
		variants_relays(u, program, place->variants, place->address, &relays);
	site->table = table_make(u, program, route, place->returns, &relays);
	site->parameters[TL_UPROBE_FLAGS] |= TL_UPROBE_CALLS |
					     (place->returns ? TL_UPROBE_RETURNS : 0) |
					     (relays.count ? TL_UPROBE_VARIANT : 0);
	return route->head;
}

static void semaphore_add(struct unit *u, struct program *program, uint64_t semaphore,
			  struct site *site)
{
	uint64_t start, *table;

	site->parameters[TL_UPROBE_SEMAPHORE] = (int64_t)program_offset(program, semaphore, PF_W);
	if (!linkage_is_mapped_twice(program, semaphore))
		return;
	start = linkage_start(program);
	table = arena_alloc(u->arena, (TL_SEMAPHORE_WORDS + 1) * sizeof(*table));
	table[TL_SEMAPHORE_START] = program_offset(program, start, PF_X);
	table[TL_SEMAPHORE_DISTANCE] = semaphore - start;
	table[TL_SEMAPHORE_WORDS] = 0;
	if (table[TL_SEMAPHORE_START])
		site->table = table;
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
	const struct marker *marker = place->marker;
	uint64_t offset = program_offset(subject->file, place->address, PF_X), address;
	struct user_place scoped = *place;
	struct scope *scope;
	struct site *site, *entry;

	if (!offset)
		return NULL;
	site = subject_site_add(u, out, point, subject, "uprobe", place->name);
	site->retry_argument = TL_USER_ATTEMPT;
	site->parameters[TL_UPROBE_FLAGS] = subject->file->is_go ? TL_UPROBE_IN_GO : 0;
	if (marker && marker->semaphore)
		semaphore_add(u, subject->file, marker->semaphore, site);
	address = breakpoint_place(u, subject->file, place, site);
	if (address) {
		site->parameters[TL_UPROBE_LEAD] = (int64_t)(address - place->address);
		site->parameters[TL_UPROBE_OFFSET] = (int64_t)(offset + address - place->address);
	}
	scoped.has_spoiled_vectors = address != place->address && !subject->file->is_go;
	site->scope = scope = user_scope_make(u, subject->file, &scoped);
	if (place->returns) {
		entry = arena_new(u->arena, struct site);
		*entry = *site;
		entry->table = NULL;
		scope->entry = entry;
	}
	return site;
}

const char *user_return_refusal(struct unit *u, struct program *program, const char *symbol,
				uint64_t address)
{
	static const char *const uncalled[] = { "_start", "__restore*", "_dl_runtime_*", "*.cold",
						"*.cold.*" };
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
		if (address == program->entry || pattern_matches(uncalled[i], symbol))
			return "it is not called as functions are, so it has no return to probe";
	for (unsigned i = 0; i < G_N_ELEMENTS(leapers); i++)
		if (pattern_matches(leapers[i], symbol))
			return "it does not go back to its caller as functions do";
	return NULL;
}
