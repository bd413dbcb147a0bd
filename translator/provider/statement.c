/* kernel.statement, module().statement and labels: places inside a function. */
#include "translator/image/image_debug.h"
#include "translator/provider/kernel_site.h"

#include <inttypes.h>

/* Adds what an image has to `found`, and returns a hint for when nothing is found. */
typedef const char *code_search_fn(struct debug *debug, const struct point *point,
				   const struct code_pattern *pattern, struct code_points *found);

static void sites_add(struct unit *u, const struct point *point, struct image *image,
		      const struct code_points *found, enum code_choice choice,
		      struct resolution *out)
{
	list_each(code, &found->points)
		kernel_site_add_code(u, out,
				     kernel_point_text(u, point, image->module,
						       code_point_text(u, code), code->label),
				     image, code, choice);
}

static void code_resolve(struct unit *u, const struct point *point, const char *text,
			 code_search_fn *search, struct resolution *out)
{
	struct image_list list = { 0 };
	struct code_pattern pattern;

	out->failure = code_pattern_parse(u, text, &pattern);
	if (!out->failure)
		out->failure = kernel_point_images(u, point, &list);
	list_each(image, &list.images) {
		struct debug *debug = image_debug(u, image, EFFORT_EVERYTHING);
		struct code_points found = { 0 };
		const char *hint = debug ? search(debug, point, &pattern, &found) : NULL;

		sites_add(u, point, image, &found, code_choice_of(pattern.function), out);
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

static const char *lines_search(struct debug *debug, const struct point *point,
				const struct code_pattern *pattern, struct code_points *found)
{
	return debug_statements(debug, pattern, point_find(point, "nearest"), found);
}

static void statement_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	code_resolve(u, point, point_find(point, "statement")->parameter->text, lines_search, out);
}

static const char *labels_search(struct debug *debug, const struct point *point,
				 const struct code_pattern *pattern, struct code_points *found)
{
	struct code_points functions = { 0 };

	debug_functions(debug, pattern, &functions);
	list_each(function, &functions.points)
		debug_labels(function, point_find(point, "label")->parameter->text, found);
	return "";
}

static void label_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	code_resolve(u, point, point_find(point, "function")->parameter->text, labels_search, out);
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
	{ "kernel.function(STR).label(STR)", label_resolve },
	{ "module(STR).function(STR).label(STR)", label_resolve },
	{ "kernel.statement(NUM)", address_resolve },
	{ "kernel.function(NUM)", address_resolve },
	{ "kernel.statement(NUM).absolute", absolute_resolve },
	{ "kprobe.statement(NUM).absolute", absolute_resolve },
	{ 0 },
};
