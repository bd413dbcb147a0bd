/*
 * .callee and .callees in the kernel. Most of the calls that matter there go through pointers, so
 * the runtime follows them as they are made, and none of the kernel's code is read.
 */
#include "translator/base/pattern.h"
#include "translator/kernel/kernel.h"
#include "translator/provider/callee.h"
#include "translator/provider/kernel_site.h"

#include <string.h>

/* The runtime hears of calls only from ftrace. */
static void sites_keep_offered(struct unit *u, struct resolution *found)
{
	const char *first = found->sites.count ? found->sites.items[0]->kernel_code.function : NULL;

	list_keep(site, &found->sites, site->kernel_code.symbol->tracing <= TRACING_OFFERED);
	if (first && !found->sites.count)
		found->failure = arena_printf(u->arena,
					      "the kernel does not offer '%s' for tracing, so its "
					      "calls cannot be followed; probe it on its own",
					      first);
}

static struct resolution functions_find(struct unit *u, const struct point *like,
					const char *module, const char *pattern, bool returns)
{
	struct point point = { .range = like->range, .optional = like->optional };
	struct resolution found = { 0 };

	point_append(u, &point, *module ? "module" : "kernel", *module ? module : NULL);
	point_append(u, &point, "function", pattern);
	point_append(u, &point, returns ? "return" : "call", NULL);
	kernel_function_resolve(u, &point, &found);
	sites_keep_offered(u, &found);
	return found;
}

/* "MODULE:FUNCTION", or else in the caller's module and then in the kernel. */
static struct resolution callees_find(struct unit *u, const struct callee_request *request,
				      const struct image *home)
{
	const char *pattern = request->pattern;
	size_t length = strcspn(pattern, ":@");
	struct resolution found, more;

	if (pattern[length] == ':')
		return functions_find(u, &request->caller, arena_strndup(u->arena, pattern, length),
				      pattern + length + 1, request->returns);
	found = functions_find(u, &request->caller, *home->module ? home->path : "", pattern,
			       request->returns);
	if (!*home->module || (found.sites.count && !pattern_is_wild(pattern)))
		return found;
	more = functions_find(u, &request->caller, "", pattern, request->returns);
	list_each(site, &more.sites)
		list_add(u->arena, &found.sites, site);
	return found;
}

static void unknown_list(struct unit *u G_GNUC_UNUSED, const struct scope *scope G_GNUC_UNUSED,
			 enum effort effort G_GNUC_UNUSED, struct scope_variables *out)
{
	out->lacking = "it stands for any function, so try int_arg() or returnval(), or name one "
		       "with .callee(\"NAME\")";
}

static struct site *any_add(struct unit *u, const struct callee_request *request,
			    const struct site *caller, struct resolution *out)
{
	struct kernel_place place = {
		.at = { .module = "", .function = "*", .returns = request->returns }
	};
	struct site *site = kernel_site_add(u, out, "", &place);
	struct scope *scope = arena_copy(u->arena, site->scope);

	scope->name = arena_printf(u->arena, "a callee of %s", caller->kernel_code.function);
	scope->list = unknown_list;
	site->scope = scope;
	site->kernel_code.depth = request->depth;
	return site;
}

static void site_join(struct unit *u, const struct callee_request *request,
		      const struct site *caller, struct site *site)
{
	struct kernel_code_site *code = &site->kernel_code;
	const char *name = code->depth ? NULL : code->function;

	if (*code->module && code->image != caller->kernel_code.image)
		name = arena_printf(u->arena, "%s:%s", code->module, name);
	site->point = callee_point_text(u, request, caller, name);
	site->optional |= caller->optional;
	if (code->depth || !request->matches_all)
		code->caller = &caller->kernel_code;
}

/* With no configuration at hand, there are no headers to build with either. */
static bool kernel_can_follow(struct unit *u)
{
	return !kernel_config(u, "CONFIG_KPROBES") ||
	       (kernel_has(u, "CONFIG_KPROBES_ON_FTRACE") &&
		kernel_has(u, "CONFIG_KRETPROBE_ON_RETHOOK"));
}

static void callee_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	struct resolution callers = { 0 }, named = { 0 };
	struct callee_request request;
	const struct image *searched = NULL;

	out->failure = callee_request_read(u, point, &request);
	if (!out->failure && !kernel_can_follow(u))
		out->failure = "to follow calls, the kernel needs CONFIG_KPROBES_ON_FTRACE and "
			       "CONFIG_KRETPROBE_ON_RETHOOK; probe the callee, and test caller()";
	if (out->failure)
		return;
	kernel_function_resolve(u, &request.caller, &callers);
	sites_keep_offered(u, &callers);
	list_each(caller, &callers.sites) {
		if (!strcmp(request.pattern, "*"))
			site_join(u, &request, caller, any_add(u, &request, caller, out));
		else if (searched != caller->kernel_code.image)
			named = callees_find(u, &request, searched = caller->kernel_code.image);
		list_each(found, &named.sites) {
			struct site *site = arena_copy(u->arena, found);

			site_join(u, &request, caller, site);
			list_add(u->arena, &out->sites, site);
		}
		if (!callee_sites_check(u, out))
			return;
	}
	out->failure = named.failure ?: callers.failure;
}

#define KERNEL_ROWS(rest, resolve)          \
	{ "kernel" rest, resolve },         \
	{                                   \
		"module(STR)" rest, resolve \
	}

const struct provider kernel_callee_providers[] = {
	CALLEE_ROWS(KERNEL_ROWS, callee_resolve),
	{ 0 },
};
