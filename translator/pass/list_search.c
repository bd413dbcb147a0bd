/* stap -l '*WORD*': every alias, tracepoint and function that has a word in its name. */
#include "translator/base/pattern.h"
#include "translator/front/library.h"
#include "translator/image/module_index.h"
#include "translator/pass/catalog.h"
#include "translator/pass/list.h"
#include "translator/pass/names.h"

#include <string.h>

struct search {
	struct unit *u;
	const char *pattern;
	GString *points;
};

const char *search_pattern(const struct probe_decl *decl)
{
	const struct point *point = decl->points.items[0];
	const struct component *word = point->components.items[0];

	if (decl->points.count > 1 || point->components.count > 1 || word->parameter ||
	    !strchr(word->name, '*') || !word->name[strspn(word->name, "*")])
		return NULL;
	return word->name;
}

static void meaning_search(const struct meaning *meaning, void *data)
{
	const struct search *search = data;
	bool matches = false;

	if (*meaning->name->components.items[0]->name == '_')
		return;
	list_each(component, &meaning->name->components) {
		if (meaning->provider && component->parameter)
			return;
		matches |= pattern_matches(search->pattern, component->name);
	}
	if (matches)
		g_string_append_printf(search->points, ", %s?",
				       point_text(search->u, meaning->name));
}

const struct probe_decl *search_points(struct unit *u, const char *pattern)
{
	g_autoptr(GString) points = g_string_new(NULL);
	struct image_list modules = { 0 };

	g_string_printf(points, "kernel.trace(\"%1$s\")?, kernel.function(\"%1$s\")?", pattern);
	if (u->options->command || u->options->target_pid)
		g_string_append_printf(
			points, ", process.function(\"%1$s\")?, process.mark(\"%1$s\")?", pattern);
	modules_with_function(u, pattern, &modules);
	list_each(image, &modules.images)
		g_string_append_printf(points, ", module(\"%s\").function(\"%s\")?", image->module,
				       pattern);
	catalog_each(u->names->catalog, meaning_search, &(struct search){ u, pattern, points });
	return parse_point(u, points->str);
}
