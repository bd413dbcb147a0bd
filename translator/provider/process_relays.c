/* The functions that compilers and linkers give more than one entry. */
#include "translator/base/pattern.h"
#include "translator/program/linkage.h"
#include "translator/program/route.h"
#include "translator/program/spelling.h"
#include "translator/provider/process_request.h"

#include <string.h>

/* How the symbol ends of a destructor that then frees its object. */
#define DELETING "D0Ev"

/*
 * Go has a wrapper for callers of its other convention, and for each type that a generic function
 * is called with. Those have the name of the function that they call.
 */
void go_relays_find(struct request *r, struct debug *debug)
{
	g_autoptr(GHashTable) bodies = g_hash_table_new(g_str_hash, g_str_equal);
	const GArray *symbols = program_symbols(r->u, r->subject->file);
	struct code_points found = { 0 };

	if (debug && r->wants_inlined)
		debug_functions(debug, &r->pattern, &found);
	list_each(code, &found.points)
		if (code->inlined)
			g_hash_table_add(bodies, (char *)spelling_generic(
							 r->u, spelling_go(r->u, code->name)));
	for (int wrappers = 0; wrappers < 2; wrappers++) {
		for (unsigned i = 0; i < symbols->len; i++) {
			const struct program_symbol *symbol =
				&g_array_index(symbols, struct program_symbol, i);
			const char *name;

			if (symbol->is_wrapper != wrappers || !symbol_matches(r, symbol))
				continue;
			name = spelling_generic(r->u, symbol_spelling(r, symbol->name));
			if (!wrappers)
				g_hash_table_add(bodies, (char *)name);
			else if (g_hash_table_contains(bodies, name))
				g_hash_table_add(r->relays, GSIZE_TO_POINTER(symbol->address));
		}
	}
}

const char *variants_find(struct request *r)
{
	g_autoptr(GHashTable) names =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
	const GArray *symbols = program_symbols(r->u, r->subject->file);

	for (unsigned i = 0; i < symbols->len; i++) {
		const struct program_symbol *symbol =
			&g_array_index(symbols, struct program_symbol, i);
		bool chooses = symbol->type == STT_GNU_IFUNC;
		GArray *all;

		if ((!chooses && !symbol->exported) || !symbol_matches(r, symbol))
			continue;
		all = g_hash_table_lookup(names, symbol->name);
		if (!all)
			g_hash_table_insert(names, (char *)symbol->name,
					    all = g_array_new(false, false, sizeof(uint64_t)));
		if (chooses)
			g_hash_table_add(r->relays, GSIZE_TO_POINTER(symbol->address));
		if (!variants_add(r->subject->file, symbol, all))
			r->refusal = arena_printf(
				r->u->arena,
				"the loader asks it which code to use, and it may choose some that is "
				"not known to be in this file; probe its calls with .plt(\"%s\")",
				symbol->name);
		for (unsigned j = 0; all->len > 1 && j < all->len; j++)
			g_hash_table_insert(r->variants,
					    GSIZE_TO_POINTER(g_array_index(all, uint64_t, j)),
					    g_array_ref(all));
	}
	return pattern_is_wild(r->pattern.function) ? NULL : r->refusal;
}

/* "_ZThn8_NAME" subtracts 8, and "_ZTv0_n24_NAME" adds what it finds in the vtable. */
const char *cxx_thunk_target(struct unit *u, const char *symbol, struct user_place *place)
{
	const char *at = symbol + strlen("_ZTh"), *end;

	place->has_unknown_this = g_str_has_prefix(symbol, "_ZTv");
	if (!place->has_unknown_this && !g_str_has_prefix(symbol, "_ZTh"))
		return NULL;
	place->this_offset = g_ascii_strtoll(at + (*at == 'n'), NULL, 10) * (*at == 'n' ? -1 : 1);
	end = strchr(at, '_');
	if (end && place->has_unknown_this)
		end = strchr(end + 1, '_');
	return end ? arena_printf(u->arena, "_Z%s", end + 1) : NULL;
}

/* The symbols of one constructor or destructor differ in a digit, and a later is called first. */
static bool symbols_are_kin(const struct request *r, const char *first, const char *later)
{
	size_t same = 0;

	while (first[same] && first[same] == later[same])
		same++;
	if (!first[same] || !later[same])
		return first[same] == later[same];
	return same && strchr("CD", first[same - 1]) && first[same] >= '0' &&
	       first[same] < later[same] && later[same] <= '2' &&
	       !strcmp(first + same + 1, later + same + 1) &&
	       !strcmp(symbol_spelling(r, first), symbol_spelling(r, later));
}

/* The symbol of the function that it leads to, or of which that is a clone; or NULL. */
static const char *waypoint_callee(struct request *r, const struct waypoint *waypoint)
{
	struct program *program = r->subject->file;
	const char *name = route_name(r->u, program, waypoint->target);

	if (name)
		return strstr(name, ".part.")
			       ? NULL
			       : arena_strndup(r->u->arena, name, strcspn(name, "."));
	if (!r->slots)
		r->slots = linkage_slot_names(program);
	return g_hash_table_lookup(r->slots, GSIZE_TO_POINTER(program->arch->linkage->stub_slot(
						     program, waypoint->target)));
}

bool cxx_is_own_copy(const struct request *r, const struct code_point *inlined)
{
	const char *symbol = inlined->symbol->name;
	const char *target = cxx_thunk_target(r->u, symbol, &(struct user_place){ 0 });

	return r->wants_called && (target || g_str_has_suffix(symbol, DELETING)) &&
	       !strcmp(spelling_last(symbol_spelling(r, target ? target : symbol)), inlined->name);
}

/* Each either calls the next, or has a copy of its code. */
bool cxx_is_relay(struct request *r, const char *symbol, uint64_t address)
{
	const char *target = cxx_thunk_target(r->u, symbol, &(struct user_place){ 0 });
	const struct waypoint *first = NULL;
	const struct program_symbol *next;
	const struct route *route;
	const char *callee;

	if (!target && !strstr(symbol, DELETING) && !strstr(symbol, "D1Ev") &&
	    !strstr(symbol, "C1"))
		return false;
	route = route_find(r->u, r->subject->file, address);
	list_each(call, &route->calls)
		if (!first || call->address < first->address)
			first = call;
	list_each(jump, &route->waypoints)
		if (jump->kind > TL_WAYPOINT_LOOP && !first)
			first = jump;
	callee = first && first->target ? waypoint_callee(r, first) : NULL;
	if (!callee || !symbols_are_kin(r, target ? target : symbol, callee))
		return false;
	/* A destructor may begin by destroying another object of its class. */
	next = program_symbol(r->u, r->subject->file, callee);
	return first->target != address && (!next || next->address != address);
}
