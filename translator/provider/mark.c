/* process.mark, kernel.mark and module().mark: the markers of sys/sdt.h and stapmark.h. */
#include "translator/provider/kernel_site.h"
#include "translator/provider/process.h"

struct mark_scope {
	struct scope scope;
	const struct marker *marker;
};

static const char *markers_missing(struct unit *u, const struct point *point, const char *title,
				   const struct markers *markers)
{
	const char *name = point_string(point, "mark");

	return arena_printf(u->arena, "%s has no marker '%s'%s%s", title, name,
			    point_find(point, "provider") ? " of that provider" : "",
			    markers_hint(u, markers, name));
}

static const char *program_search(struct unit *u, const struct subject *subject,
				  struct resolution *out)
{
	const char *provider = point_string(subject->point, "provider");
	const char *pattern = point_string(subject->point, "mark");
	struct markers markers = { 0 };

	markers_read(u, subject->file->binary, &markers);
	list_each(marker, &markers.list)
		if (marker_matches(pattern, marker->name) &&
		    (!provider || marker_matches(provider, marker->provider)))
			user_site_add(u, out,
				      subject_point_text(u, subject,
							 provider ? marker->provider : marker->name,
							 marker->name),
				      subject,
				      &(struct user_place){ .name = "",
							    .address = marker->address,
							    .marker = marker });
	return markers_missing(u, subject->point, subject->file->path, &markers);
}

static void process_mark_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	subjects_search(u, point, program_search, out);
}

static void arguments_list(struct unit *u, const struct scope *base,
			   enum effort effort G_GNUC_UNUSED, struct scope_variables *out)
{
	const struct mark_scope *scope = (const struct mark_scope *)base;

	marker_arguments(u, scope->marker, NULL,
			 &(struct debug_access){ .regs = SITE_REGS_ARGUMENT }, out);
}

/* The last symbol that starts at or before the marker. */
static const struct symbol *symbol_around(const struct image *image, const struct marker *marker,
					  uint64_t address)
{
	const struct symbol *best = NULL;

	for (size_t i = 0; i < image->symbols.count; i++) {
		const struct symbol *symbol = &image->symbols.items[i];

		if ((!*image->module || symbol->section == marker->spot.section) &&
		    symbol->address <= address && (!best || symbol->address > best->address))
			best = symbol;
	}
	return best && best->kind == SYMBOL_FUNCTION ? best : NULL;
}

static void kernel_marker_add(struct unit *u, const struct point *point, struct image *image,
			      const struct marker *marker, struct resolution *out)
{
	uint64_t address = *image->module ? marker->spot.offset : marker->address;
	struct kernel_place place = { .at = { .image = image,
					      .module = image->module,
					      .symbol = symbol_around(image, marker, address) },
				      .choice = CHOSEN_BY_AUTHOR };
	struct mark_scope *scope = arena_new(u->arena, struct mark_scope);
	struct site *site;

	if (!place.at.symbol)
		return;
	place.at.function = symbol_name(&image->symbols, place.at.symbol);
	place.at.offset = address - place.at.symbol->address;
	site = kernel_site_add(
		u, out, kernel_point_text(u, point, image->module, marker->name, NULL), &place);
	*scope = (struct mark_scope){ *site->scope, marker };
	scope->scope.name = marker->name;
	scope->scope.provider = marker->provider;
	scope->scope.list = arguments_list;
	scope->scope.find_outer = NULL;
	site->scope = &scope->scope;
}

static void kernel_mark_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const char *pattern = point_string(point, "mark");
	struct image_list list = { 0 };

	out->failure = kernel_point_images(u, point, &list);
	list_each(image, &list.images) {
		struct markers markers = { 0 };

		if (!image_binary(u, image)) {
			out->failure = image->binary_failure;
			continue;
		}
		markers_read(u, image->binary, &markers);
		list_each(marker, &markers.list)
			if (marker_matches(pattern, marker->name) && image_symbols(u, image))
				kernel_marker_add(u, point, image, marker, out);
		out->failure = markers_missing(u, point, image->title, &markers);
	}
	kernel_sites_check(out);
}

const struct provider mark_providers[] = {
	PROCESS_ROWS("[.library(STR)][.provider(STR)].mark(STR)", process_mark_resolve),
	{ "kernel.mark(STR)", kernel_mark_resolve },
	{ "module(STR).mark(STR)", kernel_mark_resolve },
	{ 0 },
};
