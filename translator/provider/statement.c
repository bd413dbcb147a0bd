/* kernel.statement, module().statement and labels: places inside a function. */
#include "translator/image/image_debug.h"
#include "translator/provider/kernel_site.h"

#include <inttypes.h>

const char *statements_pattern(const struct point *point)
{
	return point_string(point, "statement") ?: point_string(point, "function");
}

const char *statements_find(struct debug *debug, const struct point *point,
			    const struct code_pattern *pattern, struct code_points *found)
{
	const char *label = point_string(point, "label");
	struct code_points functions = { 0 };

	if (!label)
		return debug_statements(debug, pattern, point_find(point, "nearest"), found);
	debug_functions(debug, pattern, &functions);
	list_each(function, &functions.points)
		debug_labels(function, label, found);
	return "";
}

static void statement_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	struct image_list list = { 0 };
	struct code_pattern pattern;

	out->failure = code_pattern_parse(u, statements_pattern(point), &pattern);
	if (!out->failure)
		out->failure = kernel_point_images(u, point, &list);
	list_each(image, &list.images) {
		struct debug *debug = image_debug(u, image, EFFORT_EVERYTHING);
		struct code_points found = { 0 };
		const char *hint = debug ? statements_find(debug, point, &pattern, &found) : NULL;

		list_each(code, &found.points)
			kernel_site_add_code(u, out,
					     kernel_point_text(u, point, image->module,
							       code_point_text(u, code),
							       code->label),
					     image, code, code_choice_of(pattern.function));
		if (out->failure)
			continue;
		out->failure = debug ? arena_printf(u->arena, "%s has no code at %s%s",
						    image->title, point_text(u, point), hint)
				     : image_debug_lacking(u, image, "statements need");
	}
	kernel_sites_check(out);
	/* Some instructions cannot be probed, and one of many should not spoil the rest. */
	list_each(site, &out->sites)
		site->optional = out->sites.count > 1;
}

/* The address is one that the kernel was linked at, as in its debug file. */
static void address_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	uint64_t address = point->components.items[1]->parameter->number;
	struct image *image = image_kernel(u);
	struct debug *debug = image_debug(u, image, EFFORT_EVERYTHING);
	struct code_point *code;

	if (!debug) {
		out->failure = image_debug_lacking(u, image, "checking an address needs");
		return;
	}
	code = point_find(point, "function") ? debug_entry_at(debug, address)
					     : debug_statement_at(debug, address);
	if (!code ||
	    !kernel_site_add_code(u, out, point_text(u, point), image, code, CHOSEN_BY_NAME))
		out->failure =
			arena_printf(u->arena, "no %s of %s starts at %#" PRIx64,
				     point->components.items[1]->name, image->title, address);
	kernel_sites_check(out);
}

static void absolute_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	struct kernel_place place = { .at = { .module = "",
					      .function = "",
					      .offset = point_number(point, "statement", 0) } };

	if (u->options->guru)
		kernel_site_add(u, out, point_text(u, point), &place);
	else
		out->failure = "an absolute address cannot be checked, so it needs -g";
}

const struct provider statement_providers[] = {
	{ "kernel.statement(STR)[.nearest]", statement_resolve },
	{ "module(STR).statement(STR)[.nearest]", statement_resolve },
	{ "kernel.function(STR).label(STR)", statement_resolve },
	{ "module(STR).function(STR).label(STR)", statement_resolve },
	{ "kernel.statement(NUM)", address_resolve },
	{ "kernel.function(NUM)", address_resolve },
	{ "kernel.statement(NUM).absolute", absolute_resolve },
	{ "kprobe.statement(NUM).absolute", absolute_resolve },
	{ 0 },
};
