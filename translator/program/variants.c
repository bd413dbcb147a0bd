/*
 * Each process chooses for itself, by its processor and its environment, and one that is running
 * has chosen long ago. So all are probed that could be chosen.
 */
#include "translator/program/linkage.h"
#include "translator/program/route.h"

static void address_add(GArray *addresses, uint64_t address)
{
	array_each(uint64_t, known, addresses)
		if (*known == address)
			return;
	g_array_append_val(addresses, address);
}

bool variants_add(struct program *program, const struct program_symbol *symbol, GArray *out)
{
	g_autoptr(GArray) results = NULL;

	if (symbol->type != STT_GNU_IFUNC) {
		address_add(out, symbol->address);
		return true;
	}
	results = program->arch->code->results(program, symbol->address, symbol->size);
	array_each(const struct result, result, results) {
		uint64_t base = result->slot ? linkage_pointer(program, result->slot) : 0;

		if (result->from_thread_pointer || (result->slot && !base) ||
		    !program_offset(program, base + result->constant, PF_X))
			return false;
		address_add(out, base + result->constant);
	}
	return results;
}

static void relays_pick(struct unit *u, const struct waypoints *all, uint64_t target,
			struct waypoints *out)
{
	list_each(waypoint, all) {
		struct waypoint *relay;

		if (waypoint->target != target)
			continue;
		relay = arena_copy(u->arena, waypoint);
		relay->kind = TL_WAYPOINT_RELAY;
		list_add(u->arena, out, relay);
	}
}

void variants_relays(struct unit *u, struct program *program, const GArray *variants,
		     uint64_t target, struct waypoints *out)
{
	array_each(const uint64_t, address, variants) {
		const struct route *route =
			*address == target ? NULL : route_find(u, program, *address);

		if (route) {
			relays_pick(u, &route->waypoints, target, out);
			relays_pick(u, &route->calls, target, out);
		}
	}
}
