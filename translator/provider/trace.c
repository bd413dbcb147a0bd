/* kernel.trace("[SYSTEM:]NAME"): tracepoints, whose arguments are the handler's. */
#include "translator/base/pattern.h"
#include "translator/image/tracepoints.h"
#include "translator/location/scope.h"
#include "translator/provider/provider.h"
#include "translator/provider/syscall_table.h"

#include <string.h>

struct trace_scope {
	struct scope scope;
	const struct ctype_body *prototype;
};

struct request {
	const char *word;	   /* "trace" or "tracepoint" */
	const char *system, *name; /* patterns; the first may be NULL */
	struct resolution *out;
};

static void arguments_list(struct unit *u, const struct scope *scope,
			   enum effort effort G_GNUC_UNUSED, struct scope_variables *out)
{
	const struct ctype_body *prototype = ((const struct trace_scope *)scope)->prototype;

	/* The first is the callback's own data. The kernel's BPF glue keeps the rest to a word. */
	for (int i = 1; i < prototype->parts.count; i++) {
		const struct ctype_part *argument = prototype->parts.items[i];

		scope_add(u, out, argument->name, ROLE_PARAMETER, argument->type,
			  location_value(argument->type, expr_argument(u, i - 1)));
	}
}

static void tracepoint_add(struct unit *u, struct request *request,
			   const struct tracepoint *tracepoint)
{
	struct image *image =
		*tracepoint->module ? image_module(u, tracepoint->module) : image_kernel(u);
	const struct ctype *prototype = tracepoint_prototype(u, image, tracepoint->name);
	struct trace_scope *scope = arena_new(u->arena, struct trace_scope);
	struct site *site;

	if (!prototype) {
		request->out->failure =
			image->btf_failure
				? image->btf_failure
				: arena_printf(u->arena, "the BTF of %s lacks the tracepoint '%s'",
					       image->title, tracepoint->name);
		return;
	}
	scope->scope = (struct scope){ .name = tracepoint->name,
				       .system = tracepoint->system,
				       .places = tracepoint->module,
				       .list = arguments_list };
	scope->prototype = ctype_parts(prototype);
	site = site_add(u, request->out, SITE_TRACEPOINT,
			arena_printf(u->arena, "kernel.%s(\"%s%s%s\")", request->word,
				     tracepoint->system, *tracepoint->system ? ":" : "",
				     tracepoint->name));
	site->tracepoint = (struct tracepoint_site){ tracepoint->module, tracepoint->name,
						     scope->prototype->parts.count - 1 };
	site->optional = pattern_is_wild(request->name);
	site->scope = &scope->scope;
}

static void tracepoints_search(struct unit *u, struct request *request, const GArray *index)
{
	for (unsigned i = 0; i < index->len; i++) {
		const struct tracepoint *tracepoint = &g_array_index(index, struct tracepoint, i);

		if (pattern_matches(request->name, tracepoint->name) &&
		    (!request->system || pattern_matches(request->system, tracepoint->system)))
			tracepoint_add(u, request, tracepoint);
	}
}

static const char *tracepoints_hint(struct unit *u, struct request *request)
{
	const GArray *indexes[] = { tracepoints_of_kernel(u), tracepoints_of_modules(u) };
	struct suggestion nearest = { .wanted = request->name };

	for (unsigned i = 0; i < G_N_ELEMENTS(indexes); i++) {
		for (unsigned j = 0; j < indexes[i]->len; j++) {
			const struct tracepoint *known =
				&g_array_index(indexes[i], struct tracepoint, j);

			if (!strcmp(known->name, request->name))
				return arena_printf(u->arena, "; did you mean '%s%s%s'?",
						    known->system, *known->system ? ":" : "",
						    known->name);
			suggestion_offer(&nearest, known->name);
		}
	}
	return nearest.best ? suggestion_hint(u, &nearest, "")
			    : "; list them with stap -l 'kernel.trace(\"*\")'";
}

/* tracefs shows two events for each system call, but they share two tracepoints. */
static const char *syscall_meant(struct unit *u, const char *name)
{
	bool returns = g_str_has_prefix(name, "sys_exit_");
	const char *call;

	if (!returns && !g_str_has_prefix(name, "sys_enter_"))
		return NULL;
	call = name + strlen(returns ? "sys_exit_" : "sys_enter_");
	if (!pattern_is_wild(call) && !syscall_row_find(u, call))
		return "system calls are probed as syscall.NAME; stap -l 'syscall.*' lists them";
	return arena_printf(u->arena,
			    "system calls have no tracepoints of their own; probe syscall.%s%s",
			    call, returns ? ".return" : "");
}

static void trace_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const struct component *component = point->components.items[1];
	const char *pattern = component->parameter->text, *colon = strchr(pattern, ':');
	struct request request = { .word = component->name, .name = pattern, .out = out };
	struct image *kernel = image_kernel(u);

	if (colon) {
		request.system = arena_strndup(u->arena, pattern, colon - pattern);
		request.name = colon + 1;
	}
	tracepoints_search(u, &request, tracepoints_of_kernel(u));
	if (kernel->symbols_failure || kernel->btf_failure) {
		out->failure =
			kernel->symbols_failure ? kernel->symbols_failure : kernel->btf_failure;
		return;
	}
	if (!out->sites.count && !out->failure && (out->failure = syscall_meant(u, request.name)))
		return;
	/* The modules take seconds to index the first time, so they are spared where they can be.
	 */
	if (!out->sites.count || pattern_is_wild(request.system ? request.system : request.name))
		tracepoints_search(u, &request, tracepoints_of_modules(u));
	if (!out->sites.count && !out->failure)
		out->failure = arena_printf(u->arena, "%s has no tracepoint '%s'%s", kernel->title,
					    pattern, tracepoints_hint(u, &request));
}

const struct provider trace_providers[] = {
	{ "kernel.trace(STR)", trace_resolve },
	{ "kernel.tracepoint(STR)", trace_resolve },
	{ 0 },
};
