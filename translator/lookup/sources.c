/* Choosing where a type comes from. */
#include "translator/lookup/sources.h"

#include "translator/base/pattern.h"
#include "translator/dwarf/program.h"
#include "translator/image/image_debug.h"
#include "translator/lookup/headers.h"

#include <string.h>

struct query {
	const char *name;
	bool is_enumerator;
	const char *failure; /* from the first place that was tried */
};

static const struct ctype *query_fail(struct query *query, const char *failure)
{
	if (!query->failure)
		query->failure = failure;
	return NULL;
}

static const struct ctype *source_search(struct unit *u, struct ctype_source *source,
					 const char *title, struct query *query)
{
	struct suggestion nearest = { .wanted = query->name };
	const struct ctype *type = query->is_enumerator
					   ? source->find(source, NAMESPACE_ENUMERATOR, query->name)
					   : ctype_find(source, query->name);

	if (type || query->failure)
		return type;
	if (query->is_enumerator)
		source->suggest(source, NAMESPACE_ENUMERATOR, &nearest);
	query->failure = arena_printf(u->arena, "%s has no %s '%s'%s", title,
				      query->is_enumerator ? "enumerator" : "type", query->name,
				      query->is_enumerator ? suggestion_hint(u, &nearest, "")
							   : ctype_hint(source, query->name));
	return NULL;
}

static const struct ctype *image_search(struct unit *u, struct image *image, struct query *query)
{
	struct ctype_source *types = image_types(u, image);

	return types ? source_search(u, types, image->title, query)
		     : query_fail(query, image->btf_failure);
}

static const struct ctype *modules_search(struct unit *u, const char *pattern, struct query *query)
{
	struct image_list list = { 0 };
	const char *failure = images_match(u, pattern, &list);
	const struct ctype *type;

	list_each(image, &list.images)
		if ((type = image_search(u, image, query)))
			return type;
	if (!failure)
		return NULL;
	/* What is a module in one configuration is built in with another. */
	query_fail(query, failure);
	return image_search(u, image_kernel(u), query);
}

static const struct ctype *headers_search(struct unit *u, const char *headers, struct query *query)
{
	/* BTF has most of what the kernel's headers have, and takes no compiling. */
	struct query quiet = { query->name, query->is_enumerator, "" };
	const struct ctype *type =
		*headers == '<' ? NULL : image_search(u, image_kernel(u), &quiet);
	const char *failure = NULL;
	struct ctype_source *types = type ? NULL : headers_types(u, headers, &failure);

	if (types)
		return source_search(u, types, headers, query);
	return type ? type : query_fail(query, failure);
}

static const struct ctype *program_search(struct unit *u, const char *name, struct query *query)
{
	const char *failure = NULL;
	const struct program *program = program_named(u, name, &failure);
	struct debug *debug = program ? program_debug(u, program) : NULL;

	if (debug)
		return source_search(u, debug_types(debug), name, query);
	return query_fail(query,
			  program ? program_debug_lacking(u, program, "types need") : failure);
}

bool place_is_program(struct unit *u, const char *place)
{
	const char *ignored;

	if (strchr(place, '/'))
		return !image_module(u, place);
	return !pattern_is_wild(place) && !image_module(u, place) &&
	       program_named(u, place, &ignored);
}

static const struct ctype *place_search(struct unit *u, const char *place, struct query *query)
{
	if (!*place || !strcmp(place, "kernel"))
		return image_search(u, image_kernel(u), query);
	if (strchr(place, '<'))
		return headers_search(u, place, query);
	if (place_is_program(u, place))
		return program_search(u, place, query);
	return modules_search(u, place, query);
}

static const struct ctype *places_search(struct unit *u, const char *places, struct query *query)
{
	g_auto(GStrv) list = g_strsplit(*places ? places : "kernel", ":", -1);
	const struct ctype *type = NULL;

	for (char **place = list; *place && !type; place++)
		type = place_search(u, arena_strdup(u->arena, g_strstrip(*place)), query);
	return type;
}

const struct ctype *type_find(struct unit *u, const char *spelling, const char *places,
			      const char **failure)
{
	struct query query = { .name = spelling };
	const struct ctype *type = places_search(u, places, &query);

	*failure = query.failure;
	return type;
}

const struct ctype *type_find_enumerator(struct unit *u, const char *name, const char *places,
					 const char **failure)
{
	struct query query = { .name = name,
			       .is_enumerator = true,
			       .failure = failure ? NULL : "" };
	const struct ctype *type = places_search(u, places, &query);

	if (failure)
		*failure = query.failure;
	return type;
}
