#include "translator/pass/expand.h"
#include "translator/pass/catalog.h"
#include "translator/pass/names.h"
#include "translator/tree/tree.h"

#include <string.h>

enum {
	MAX_ALIAS_DEPTH = 100,
	/* Aliases that each name the next twice would otherwise take for ever. */
	MAX_STEPS = 1000000,
};

struct expansion {
	struct unit *u;
	bool listing;
	int steps;
	int number;		/* of the probe, which no other has */
	GHashTable *identities; /* of the sites so far */
};

static int points_expand(struct expansion *x, struct route route, const struct match *match);

static bool route_holds(const struct route *route, const struct probe_decl *alias)
{
	for (; route; route = route->outer)
		if (route->decl == alias)
			return true;
	return false;
}

static struct range route_range(const struct route *route)
{
	struct range range = route->point->range;

	if (route->origin)
		range.origin = route->origin;
	return range;
}

static int alias_follow(struct expansion *x, const struct route *route, const struct match *match)
{
	struct unit *u = x->u;
	struct route inner = *route;

	inner.outer = route;
	inner.decl = match->meaning->alias;
	inner.origin = arena_make(u->arena, struct origin, "alias",
				  point_text(u, match->meaning->name), route_range(route));
	inner.name = route->name ? route->name : point_text(u, &match->point);
	inner.depth++;
	return points_expand(x, inner, match);
}

/* With @__probe_number(), an alias keeps state for each probe that uses it, at all of its sites. */
static bool number_answer(struct expr *e, void *data)
{
	const struct expansion *x = data;

	if (e->kind == EXPR_OPERATOR && !strcmp(e->text, "__probe_number"))
		*e = *expr_number(x->u, e->range, x->number);
	return true;
}

static int provider_follow(struct expansion *x, const struct route *route,
			   const struct match *match, const char **failure)
{
	struct unit *u = x->u;
	struct resolution resolution = { 0 };

	match->meaning->provider->resolve(u, &match->point, &resolution);
	if (resolution.failure)
		*failure = resolution.failure;
	if (resolution.explain && !route->quiet)
		*failure = resolution.explain(u, &match->point) ?: *failure;
	list_each(site, &resolution.sites) {
		if (site->identity && !x->listing &&
		    !g_hash_table_add(x->identities, (void *)site->identity))
			continue;

		struct probe *probe = handler_assemble(u, route, site, x->listing);

		stmt_walk(probe->body,
			  &(struct visitor){ .before_expr = number_answer, .data = x });
		site->optional |= route->optional;
		list_add(u->arena, &u->probes, probe);
	}
	return resolution.sites.count;
}

static void point_report(const struct expansion *x, const struct route *route,
			 const struct point *point, bool matched, const char *failure)
{
	struct unit *u = x->u;
	const char *text = point_text(u, point);
	/* A listing's own point is in no script. */
	struct range range = x->listing && !route->outer ? (struct range){ 0 } : route_range(route);

	if (!failure && !matched)
		failure = point_refusal(point);
	if (failure)
		diag_error(u, range, "cannot probe %s: %s", text, failure);
	else if (matched || point_has_wildcard(point))
		diag_error(u, range, "nothing that can be probed matches %s%s", text,
			   x->listing ? "; stap -l '*WORD*' searches every kind of point"
				      : "; a '?' after the point makes it optional");
	else if (!diag_is_full(u))
		diag_error(u, range, "unknown probe point '%s'%s", text,
			   catalog_advice(u->names->catalog, point));
}

static bool expansion_step(struct expansion *x, const struct route *route)
{
	if (x->steps > MAX_STEPS)
		return false;
	if (++x->steps <= MAX_STEPS && route->depth <= MAX_ALIAS_DEPTH)
		return true;
	diag_error(x->u, route_range(route),
		   "aliases may nest %d deep, and lead one probe to %d points; these go further",
		   MAX_ALIAS_DEPTH, MAX_STEPS);
	x->steps = MAX_STEPS + 1;
	return false;
}

/* An alias with the very name of a provider's point stands in for it. */
static int point_expand(struct expansion *x, const struct route *route, const struct point *point)
{
	struct unit *u = x->u;
	struct matches matches = catalog_match(u->names->catalog, point);
	bool wild = point_has_wildcard(point), aliased = false;
	struct route inner = *route;
	unsigned errors = u->errors;
	const char *failure = NULL;
	int count = 0;

	inner.quiet |= wild;
	list_each(match, &matches.list) {
		const struct meaning *meaning = match->meaning;

		if (!expansion_step(x, route))
			break;
		if (meaning->provider) {
			if (wild || !aliased)
				count += provider_follow(x, &inner, match, &failure);
		} else if (route_holds(route, meaning->alias)) {
			failure = "this alias is defined in terms of itself";
		} else {
			names_index(u, meaning->file);

			int found = alias_follow(x, &inner, match);

			if (found)
				names_include(u, meaning->file);
			aliased = true;
			count += found;
		}
	}
	if (!count && !route->quiet && u->errors == errors && x->steps <= MAX_STEPS)
		point_report(x, route, point, matches.list.count, failure);
	return count;
}

static bool component_is(const struct point *point, int at, const char *name)
{
	return at < point->components.count && !strcmp(point->components.items[at]->name, name);
}

/*
 * Our aliases end in .call so as to need no DWARF. Scripts cannot know that, and add a .call or a
 * .return of their own.
 */
static bool suffix_replaces_call(const struct point *point, const struct match *match)
{
	int suffix = match->meaning->name->components.count;

	return match->meaning->file->source->trusted &&
	       component_is(point, point->components.count - 1, "call") &&
	       (component_is(&match->point, suffix, "call") ||
		component_is(&match->point, suffix, "return"));
}

/* An alias's point, followed by whatever came after the alias's name. */
static struct point point_extend(struct unit *u, const struct point *point,
				 const struct match *match)
{
	struct point whole = *point;

	if (!match)
		return whole;
	whole.components = (typeof(whole.components)){ 0 };
	list_each(component, &point->components)
		list_add(u->arena, &whole.components, component);
	if (suffix_replaces_call(point, match))
		whole.components.count--;
	for (int i = match->meaning->name->components.count; i < match->point.components.count; i++)
		list_add(u->arena, &whole.components, match->point.components.items[i]);
	return whole;
}

static int points_expand(struct expansion *x, struct route route, const struct match *match)
{
	int count = 0;

	list_each(point, &route.decl->points) {
		struct point whole = point_extend(x->u, point, match);
		struct route step = route;

		step.point = point;
		step.optional |= point->optional;
		step.quiet |= point->optional;

		int found = point_expand(x, &step, &whole);

		count += found;
		if (found && point->sufficient)
			break;
	}
	return count;
}

void probe_expand(struct unit *u, const struct probe_decl *decl, bool listing)
{
	g_autoptr(GHashTable) identities = g_hash_table_new(g_str_hash, g_str_equal);
	struct expansion x = {
		.u = u, .listing = listing, .number = u->probes.count, .identities = identities
	};
	unsigned errors = u->errors;

	/* A listing shows what there is, and gives reasons only if that is nothing. */
	if (!points_expand(&x, (struct route){ .decl = decl, .quiet = listing }, NULL) && listing &&
	    u->errors == errors)
		points_expand(&x, (struct route){ .decl = decl }, NULL);
}
