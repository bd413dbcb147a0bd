#include "translator/provider/callee.h"

#include <string.h>

enum {
	MOST_DEPTH = 64
};

const char *callee_request_read(struct unit *u, const struct point *point,
				struct callee_request *out)
{
	int64_t depth = point_number(point, "callees", 1);

	*out = (struct callee_request){ .pattern = point_string(point, "callee") ?: "*",
					.depth = (int)depth,
					.returns = point_find(point, "return"),
					.says_call = point_find(point, "call"),
					.caller = *point };
	out->caller.components = (typeof(point->components)){ 0 };
	list_each(component, &point->components) {
		if (g_str_has_prefix(component->name, "callee"))
			break;
		list_add(u->arena, &out->caller.components, component);
	}
	point_append(u, &out->caller, "call", NULL);
	for (unsigned i = 0; i < u->options->defines->len; i++)
		out->matches_all |=
			g_str_has_prefix(u->options->defines->pdata[i], "STAP_CALLEE_MATCHALL");
	if (depth < 1 || depth > MOST_DEPTH)
		return arena_printf(u->arena, "the depth must be from 1 to %d", MOST_DEPTH);
	return NULL;
}

const char *callee_point_text(struct unit *u, const struct callee_request *request,
			      const struct site *caller, const char *name)
{
	struct point rest = { 0 };

	if (name)
		point_append(u, &rest, "callee", name);
	else
		point_append(u, &rest, arena_printf(u->arena, "callees(%d)", request->depth), NULL);
	if (request->returns || request->says_call)
		point_append(u, &rest, request->returns ? "return" : "call", NULL);
	return arena_printf(u->arena, "%.*s%s", (int)(strlen(caller->point) - strlen("call")),
			    caller->point, point_text(u, &rest));
}

bool callee_sites_check(struct unit *u, struct resolution *out)
{
	if (out->sites.count <= MOST_CALLEE_SITES)
		return true;
	out->sites.count = 0;
	out->failure = arena_printf(u->arena,
				    "it means over %d pairs of a caller and a callee; narrow its "
				    "wildcards, or lessen its depth",
				    MOST_CALLEE_SITES);
	return false;
}
