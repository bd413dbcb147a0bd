#include "translator/pass/names.h"
#include "translator/front/library.h"
#include "translator/pass/catalog.h"
#include "translator/pass/print.h"
#include "translator/tree/tree.h"
#include "translator/tree/bpftrace.h"

#include <string.h>

struct definition {
	struct file *file; /* NULL for an aggregation */
	struct variable *global;
	struct function *function;
	int rank;		 /* of its file on the library path; 0 for the script's own */
	struct definition *next; /* the overload to try after this one */
};

struct symbol {
	LIST(struct definition) definitions;
	bool searched[LIBRARY_GLOBAL + 1];
};

struct search {
	struct unit *u;
	struct symbol *symbol;
	int rank;
};

static struct symbol *symbol_get(struct unit *u, const char *name)
{
	struct symbol *symbol = g_hash_table_lookup(u->names->symbols, name);

	if (!symbol) {
		symbol = arena_new(u->arena, struct symbol);
		g_hash_table_insert(u->names->symbols, (void *)name, symbol);
	}
	return symbol;
}

static struct definition *definition_add(struct unit *u, const char *name, struct file *file)
{
	struct symbol *symbol = symbol_get(u, name);
	struct definition *definition = arena_make(u->arena, struct definition, .file = file);

	list_add(u->arena, &symbol->definitions, definition);
	return definition;
}

static void global_define(struct unit *u, struct file *file, struct variable *global)
{
	struct symbol *symbol = symbol_get(u, global->name);

	list_each(other, &symbol->definitions) {
		if (!other->global)
			continue;
		if (other->file == file ||
		    (!file->source->library && !global->is_private && !other->global->is_private)) {
			diag_error(u, global->range, "the global '%s' is declared twice",
				   global->name);
			diag_note(u, other->global->range, "it was first declared here");
			return;
		}
	}
	global->is_global = true;
	definition_add(u, global->name, file)->global = global;
}

void names_index(struct unit *u, struct file *file)
{
	if (!g_hash_table_add(u->names->indexed, file->source))
		return;
	list_each(global, &file->globals)
		global_define(u, file, global);
	list_each(function, &file->functions)
		definition_add(u, function->name, file)->function = function;
}

static void file_join(struct unit *u, struct file *file)
{
	names_index(u, file);
	list_each(global, &file->globals)
		list_add(u->arena, &u->globals, global);
	list_each(code, &file->embedded)
		list_add(u->arena, &u->embedded, code);
}

void names_open(struct unit *u)
{
	u->names = arena_new(u->arena, struct names);
	u->names->symbols = arena_text_table(u->arena);
	u->names->indexed = arena_table(u->arena);
	u->names->used = arena_table(u->arena);
	list_each(file, &u->files) {
		g_hash_table_add(u->names->used, file);
		file_join(u, file);
	}
	u->names->catalog = catalog_open(u);
}

void names_include(struct unit *u, struct file *file)
{
	if (!g_hash_table_add(u->names->used, file))
		return;
	diag_verbose(u, 2, "using %s", file->source->path);
	list_add(u->arena, &u->files, file);
	file_join(u, file);
}

static void search_found(struct file *file, void *data)
{
	struct search *search = data;

	names_index(search->u, file);
	search->rank++;
	list_each(definition, &search->symbol->definitions)
		if (definition->file == file)
			definition->rank = search->rank;
}

/* As it was declared, for passes add parameters. */
static int function_arity(const struct function *function)
{
	int count = 0;

	list_each(parameter, &function->parameters)
		count += !parameter->is_synthetic;
	return count;
}

/* By priority, and among equals the script's first, then along the library path. */
static int overload_compare(const void *left, const void *right)
{
	const struct definition *a = *(struct definition *const *)left;
	const struct definition *b = *(struct definition *const *)right;

	if (function_arity(a->function) != function_arity(b->function))
		return function_arity(a->function) - function_arity(b->function);
	if (a->function->is_private != b->function->is_private)
		return b->function->is_private - a->function->is_private;
	if (a->function->priority != b->function->priority)
		return a->function->priority < b->function->priority ? -1 : 1;
	return a->rank - b->rank;
}

static void overloads_link(struct symbol *symbol)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	int count = 0;

	list_each(definition, &symbol->definitions) {
		if (definition->function)
			g_ptr_array_add(sorted, definition);
		else
			symbol->definitions.items[count++] = definition;
	}
	g_ptr_array_sort(sorted, overload_compare);
	for (unsigned i = 0; i < sorted->len; i++) {
		struct definition *definition = sorted->pdata[i];

		definition->next = i + 1 < sorted->len ? sorted->pdata[i + 1] : NULL;
		symbol->definitions.items[count++] = definition;
	}
}

static struct symbol *symbol_search(struct unit *u, enum library_kind kind, const char *name)
{
	struct search search = { u, symbol_get(u, name), 0 };

	if (!search.symbol->searched[kind]) {
		search.symbol->searched[kind] = true;
		library_find(u, kind, name, search_found, &search);
		if (kind == LIBRARY_FUNCTION)
			overloads_link(search.symbol);
	}
	return search.symbol;
}

/* A file's own global comes before the script's, and that before the library's. */
struct variable *names_global(struct unit *u, const char *name, struct range use, bool sealed)
{
	const struct source *home = range_home(use);
	struct symbol *symbol = symbol_search(u, LIBRARY_GLOBAL, name);
	struct definition *best = NULL;

	list_each(definition, &symbol->definitions) {
		if (!definition->global)
			continue;
		if (definition->file->source == home) {
			best = definition;
			break;
		}
		if (definition->global->is_private ||
		    (sealed && !definition->file->source->library))
			continue;
		if (!best || definition->rank < best->rank)
			best = definition;
	}
	if (!best)
		return NULL;
	names_include(u, best->file);
	return best->global;
}

struct variable *names_aggregation(struct unit *u, const char *name, struct range use)
{
	struct symbol *symbol = symbol_get(u, name);

	if (!symbol->definitions.count) {
		struct variable *global =
			arena_make(u->arena, struct variable, name, use, .is_global = true);

		definition_add(u, name, NULL)->global = global;
		list_add(u->arena, &u->globals, global);
	}
	return symbol->definitions.items[0]->global;
}

static bool definition_is_callable(const struct definition *definition, const struct source *home)
{
	return definition->function &&
	       (!definition->function->is_private || definition->file->source == home);
}

static bool definition_fits(const struct definition *definition, const struct source *home,
			    int arity)
{
	return definition_is_callable(definition, home) &&
	       function_arity(definition->function) == arity;
}

static bool is_next(const struct stmt *s)
{
	return s->kind == STMT_NEXT;
}

/* Takes in a function, and those that its `next` can lead to. */
static void definition_use(struct unit *u, struct definition *definition, struct range use)
{
	while (definition && g_hash_table_add(u->names->used, definition->function)) {
		struct function *function = definition->function;
		const struct source *home = definition->file->source;

		function->first_use = use;
		names_include(u, definition->file);
		list_add(u->arena, &u->functions, function);
		if (!(function->c_words & C_WORD_NEXT) && !stmt_any(function->body, is_next))
			return;
		do
			definition = definition->next;
		while (definition && !definition_fits(definition, home, function_arity(function)));
		function->next_overload = definition ? definition->function : NULL;
	}
}

/* The call, with the way to it from the user's line. */
static struct range call_path(struct unit *u, const struct expr *call,
			      const struct function *caller)
{
	struct range range = call->range;

	if (caller && !range_is_users(range))
		range.origin = arena_make(u->arena, struct origin, "function", caller->name,
					  caller->first_use);
	return range;
}

struct function *names_function(struct unit *u, const struct expr *call,
				const struct function *caller, bool for_library)
{
	const struct source *home = range_home(call->range);
	struct symbol *symbol = symbol_search(u, LIBRARY_FUNCTION, call->text);
	struct definition *best = NULL;

	list_each(definition, &symbol->definitions) {
		if (!definition_fits(definition, home, call->args.count))
			continue;
		/* A library lets a script replace a function for it too, by a later priority. */
		if (!best || (definition->rank && definition->function->priority <= 1))
			best = definition;
		if (!for_library || definition->rank)
			break;
	}
	if (!best)
		return NULL;
	if (!g_hash_table_contains(u->names->used, best->function))
		definition_use(u, best, call_path(u, call, caller));
	return best->function;
}

bool names_has_function(struct unit *u, const struct expr *call)
{
	struct symbol *symbol = symbol_search(u, LIBRARY_FUNCTION, call->text);

	list_each(definition, &symbol->definitions)
		if (definition_fits(definition, range_home(call->range), call->args.count))
			return true;
	return false;
}

bool names_has_aggregation(struct unit *u, const char *name)
{
	return symbol_get(u, name)->definitions.count;
}

static void name_offer(const char *name, void *suggestion)
{
	suggestion_offer(suggestion, name);
}

static void call_report_unknown(struct unit *u, const struct expr *call)
{
	struct suggestion suggestion = { .wanted = call->text,
					 .hint = bpftrace_hint(u, BPFTRACE_FUNCTION, call->text) };

	list_each(file, &u->files)
		list_each(function, &file->functions)
			if (!function->is_private || file->source == range_home(call->range))
				suggestion_offer(&suggestion, function->name);
	print_names_offer(&suggestion);
	library_names(u, LIBRARY_FUNCTION, name_offer, &suggestion);
	diag_error(u, call->range, "unknown function '%s'%s", call->text,
		   suggestion_hint(u, &suggestion, ""));
}

void names_report_call(struct unit *u, const struct expr *call)
{
	struct symbol *symbol = symbol_get(u, call->text);
	const struct function *shown = NULL, *hidden = NULL;
	g_autoptr(GString) counts = g_string_new(NULL);

	if (diag_is_full(u))
		return;
	list_each(definition, &symbol->definitions) {
		const struct function *function = definition->function;

		if (!definition_is_callable(definition, range_home(call->range))) {
			hidden = function ? function : hidden;
		} else if (!shown || function_arity(shown) != function_arity(function)) {
			g_string_append_printf(counts, "%s%d", shown ? " or " : "",
					       function_arity(function));
			shown = function;
		}
	}
	if (shown) {
		diag_error(u, call->range, "'%s' takes %s argument%s, but is given %d", call->text,
			   counts->str, strcmp(counts->str, "1") ? "s" : "", call->args.count);
		diag_note(u, shown->range, "it is defined here");
	} else if (hidden) {
		diag_error(u, call->range, "the function '%s' is private to %s", call->text,
			   range_home(hidden->range)->path);
	} else {
		call_report_unknown(u, call);
	}
}
