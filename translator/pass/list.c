#include "translator/pass/list.h"
#include "translator/ctype/ctype.h"
#include "translator/front/library.h"
#include "translator/pass/bind.h"
#include "translator/pass/catalog.h"
#include "translator/pass/expand.h"
#include "translator/pass/names.h"
#include "translator/passes.h"
#include "translator/tree/print.h"
#include "translator/tree/spelling.h"
#include "translator/tree/tree.h"
#include "translator/variables/reduce.h"

#include <string.h>

struct offer {
	struct unit *u;
	const struct probe *probe;
	GPtrArray *variables;
};

static int text_compare(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool lines_print(GPtrArray *lines)
{
	g_ptr_array_sort(lines, text_compare);
	for (unsigned i = 0; i < lines->len; i++)
		if (!i || strcmp(lines->pdata[i], lines->pdata[i - 1]))
			puts(lines->pdata[i]);
	return lines->len;
}

/* A variable whose value this kernel lacks is not offered. */
static void assignment_note(struct expr *e, void *data G_GNUC_UNUSED)
{
	if (e->kind != EXPR_ASSIGN || e->args.items[0]->kind != EXPR_VARIABLE)
		return;

	struct variable *variable = e->args.items[0]->variable;

	variable->is_synthetic |= e->args.items[1]->kind == EXPR_INVALID;
	if (*variable->name == '$')
		variable->ctype = e->args.items[1]->ctype;
}

/* Types the aliases' variables as if something read them all. */
static bool probes_type(struct unit *u)
{
	const struct options *given = u->options;
	struct options options = *given;

	options.unoptimized = options.skip_badvars = options.no_warnings = true;
	u->options = &options;
	program_bind(u);
	list_each(probe, &u->probes)
		stmt_walk(probe->body, &(struct visitor){ .after_expr = assignment_note });

	bool typed = !u->errors && prune_program(u) && type_program(u) && prune_typed_program(u);

	u->options = given;
	return typed;
}

static void variable_offer(struct offer *offer, const char *name, const char *type)
{
	g_ptr_array_add(offer->variables, arena_printf(offer->u->arena, "%s:%s", name, type));
}

static void target_offer(const char *name, const char *type, void *data)
{
	struct offer *offer = data;

	list_each(local, &offer->probe->locals)
		if (!strcmp(local->name, name))
			return;
	variable_offer(offer, name, type);
}

static GPtrArray *probe_variables(struct unit *u, const struct probe *probe)
{
	struct offer offer = { u, probe, g_ptr_array_new() };

	list_each(local, &probe->locals) {
		bool is_bound = *local->name == '$' && local->ctype;

		if (!local->is_synthetic && *local->name != '_')
			variable_offer(&offer, local->name,
				       is_bound ? local->ctype->name : type_spellings[local->type]);
	}
	site_variables(u, probe->site, target_offer, &offer);
	return offer.variables;
}

/* A name with several sites offers what they all do. */
static void offers_merge(GHashTable *offers, const char *name, GPtrArray *variables)
{
	GPtrArray *common = g_hash_table_lookup(offers, name);

	if (!common) {
		g_hash_table_insert(offers, (void *)name, variables);
		return;
	}
	for (unsigned i = common->len; i--;)
		if (!g_ptr_array_find_with_equal_func(variables, common->pdata[i], g_str_equal,
						      NULL))
			g_ptr_array_remove_index(common, i);
	g_ptr_array_unref(variables);
}

static void line_add(void *name, void *variables, void *lines)
{
	const GPtrArray *words = variables;
	GString *line = g_string_new(name);

	for (unsigned i = 0; i < words->len; i++)
		g_string_append_printf(line, " %s", (const char *)words->pdata[i]);
	g_ptr_array_add(lines, g_string_free(line, false));
}

/* A lone word is sought everywhere, unless it starts the name of a point. */
static bool points_find(struct unit *u, const char *point)
{
	const struct probe_decl *decl = parse_point(u, point);
	const char *pattern = decl ? search_pattern(decl) : NULL;

	names_open(u);
	if (pattern && *pattern != '*' &&
	    catalog_match(u->names->catalog, decl->points.items[0]).list.count)
		pattern = NULL;
	if (pattern)
		decl = search_points(u, pattern);
	if (decl)
		probe_expand(u, decl, true);
	if (pattern && !u->probes.count && !u->errors)
		diag_fail(u, "no alias, tracepoint or function matches '%s'", pattern);
	return !u->errors;
}

bool list_probes(struct unit *u, const char *point, bool variables)
{
	LIST(struct probe) probes = { 0 };
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) offers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
							     (GDestroyNotify)g_ptr_array_unref);

	if (listing_is_type(point))
		return list_type(u, point);
	if (!points_find(u, point))
		return false;
	/* Typing drops some. */
	list_each(probe, &u->probes)
		list_add(u->arena, &probes, probe);
	if (variables && !probes_type(u))
		return false;
	list_each(probe, &probes)
		offers_merge(offers, probe->name,
			     variables ? probe_variables(u, probe) : g_ptr_array_new());
	g_hash_table_foreach(offers, line_add, lines);
	return lines_print(lines);
}

struct dump {
	struct unit *u;
	GPtrArray *lines;
	GHashTable *files;
};

static void file_dump(struct file *file, void *data)
{
	struct dump *dump = data;

	if (!g_hash_table_add(dump->files, file))
		return;
	list_each(function, &file->functions) {
		if (function->is_private ||
		    (*function->name == '_' && !dump->u->options->verbosity))
			continue;

		GString *line = g_string_new(NULL);

		name_print(line, function->name, function->type);
		g_string_append(line, " (");
		for (int i = 0; i < function->parameters.count; i++) {
			const struct variable *parameter = function->parameters.items[i];

			g_string_append(line, i ? ", " : "");
			name_print(line, parameter->name, parameter->type);
		}
		g_string_append(line, function->traits & TRAIT_GURU ? ") /* guru */" : ")");
		g_ptr_array_add(dump->lines, g_string_free(line, false));
	}
}

static void function_dump(const char *name, void *data)
{
	struct dump *dump = data;

	library_find(dump->u, LIBRARY_FUNCTION, name, file_dump, dump);
}

bool dump_functions(struct unit *u)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);

	library_names(u, LIBRARY_FUNCTION, function_dump, &(struct dump){ u, lines, files });
	lines_print(lines);
	return !u->errors;
}

static void alias_dump(const struct meaning *meaning, void *data)
{
	struct dump *dump = data;
	const char *first = meaning->name->components.items[0]->name, *separator;

	if (!meaning->alias || (*first == '_' && !dump->u->options->verbosity))
		return;

	GString *line = g_string_new(point_text(dump->u, meaning->name));

	separator = meaning->alias->body ? " =" : " +=";
	list_each(point, &meaning->alias->points) {
		const char *mark = point->sufficient ? "!" : point->optional ? "?" : "";

		g_string_append_printf(line, "%s %s%s", separator, point_text(dump->u, point),
				       mark);
		separator = ",";
	}
	g_ptr_array_add(dump->lines, g_string_free(line, false));
}

static void form_dump(const struct meaning *meaning, void *data)
{
	struct dump *dump = data;

	if (meaning->provider)
		g_ptr_array_add(dump->lines, g_strdup(form_text(dump->u, meaning->name)));
}

static bool catalog_dump(struct unit *u, void (*each)(const struct meaning *, void *data))
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

	names_open(u);
	catalog_each(u->names->catalog, each, &(struct dump){ u, lines, NULL });
	lines_print(lines);
	return !u->errors;
}

bool dump_probe_aliases(struct unit *u)
{
	return catalog_dump(u, alias_dump);
}

bool dump_probe_types(struct unit *u)
{
	return catalog_dump(u, form_dump);
}
