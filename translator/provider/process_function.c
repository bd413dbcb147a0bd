/* process.function, .statement and .label: by DWARF where there is some, and by symbols. */
#include "translator/provider/kernel_site.h"
#include "translator/provider/process.h"
#include "translator/types/spelling.h"
#include "translator/types/variants.h"

#include <inttypes.h>
#include <string.h>

struct request {
	struct unit *u;
	const struct subject *subject;
	struct code_pattern pattern;
	bool wants_called, wants_inlined, returns, exported;
	struct resolution *out;

	GHashTable *addresses; /* of the entries that have been seen */
	GHashTable *whole;     /* the names of the functions whose start is probed */
	GHashTable *relays;    /* the addresses of those that only lead to another that is probed */
	GHashTable *variants;  /* from the address of each to an array of all of its function's */
	const char *refusal;
	bool lacks_variant;
};

/* The function that a symbol is, or is a clone or a piece of. Rust writes "::" as two dots. */
static const char *symbol_function(const struct request *r, const char *symbol)
{
	const char *dot = strchr(symbol, '.');

	while (dot && dot[1] == '.')
		dot = strchr(dot + strspn(dot, "."), '.');
	if (!dot || strchr(r->pattern.function, '.'))
		return symbol;
	return arena_strndup(r->u->arena, symbol, dot - symbol);
}

/* As the source spells it, with its namespaces. */
static const char *symbol_spelling(const struct request *r, const char *symbol)
{
	if (r->subject->file->is_go)
		return spelling_go(r->u, symbol);
	return spelling_demangle(r->u, symbol_function(r, symbol));
}

static bool symbol_matches(const struct request *r, const struct program_symbol *symbol)
{
	const char *spelling;

	if (symbol->type == STT_OBJECT || (r->exported && !symbol->exported) ||
	    !spelling_may_match(r->pattern.function, symbol->name))
		return false;
	spelling = symbol_spelling(r, symbol->name);
	if (r->subject->file->is_go)
		return spelling_matches(r->u, r->pattern.function, spelling) ||
		       pattern_matches(r->pattern.function, symbol->name);
	return spelling_matches(r->u, r->pattern.function, spelling) ||
	       spelling_matches(r->u, r->pattern.function, spelling_last(spelling)) ||
	       !strcmp(r->pattern.function, symbol_function(r, symbol->name));
}

/*
 * Go has a wrapper for callers of its other convention, and for each type that a generic function
 * is called with. Those have the name of the function that they call.
 */
static void go_relays_find(struct request *r, struct debug *debug)
{
	g_autoptr(GHashTable) bodies = g_hash_table_new(g_str_hash, g_str_equal);
	const GArray *symbols = program_symbols(r->u, r->subject->file);
	struct code_points found = { 0 };

	if (debug && r->wants_inlined)
		debug_functions(debug, &r->pattern, &found);
	list_each(code, &found.points)
		if (code->inlined)
			g_hash_table_add(bodies, (char *)spelling_generic(
							 r->u, spelling_go(r->u, code->name)));
	for (int wrappers = 0; wrappers < 2; wrappers++) {
		for (unsigned i = 0; i < symbols->len; i++) {
			const struct program_symbol *symbol =
				&g_array_index(symbols, struct program_symbol, i);
			const char *name;

			if (symbol->is_wrapper != wrappers || !symbol_matches(r, symbol))
				continue;
			name = spelling_generic(r->u, symbol_spelling(r, symbol->name));
			if (!wrappers)
				g_hash_table_add(bodies, (char *)name);
			else if (g_hash_table_contains(bodies, name))
				g_hash_table_add(r->relays, GSIZE_TO_POINTER(symbol->address));
		}
	}
}

/* Returns why the one function that the pattern names cannot be probed, or NULL. */
static const char *variants_find(struct request *r)
{
	g_autoptr(GHashTable) names =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
	const GArray *symbols = program_symbols(r->u, r->subject->file);

	for (unsigned i = 0; i < symbols->len; i++) {
		const struct program_symbol *symbol =
			&g_array_index(symbols, struct program_symbol, i);
		bool chooses = symbol->type == STT_GNU_IFUNC;
		GArray *all;

		if ((!chooses && !symbol->exported) || !symbol_matches(r, symbol))
			continue;
		all = g_hash_table_lookup(names, symbol->name);
		if (!all)
			g_hash_table_insert(names, (char *)symbol->name,
					    all = g_array_new(false, false, sizeof(uint64_t)));
		if (chooses)
			g_hash_table_add(r->relays, GSIZE_TO_POINTER(symbol->address));
		if (!variants_add(r->subject->file, symbol, all))
			r->refusal = arena_printf(
				r->u->arena,
				"the loader asks it which code to use, and it may choose some that is "
				"not known to be in this file; probe its calls with .plt(\"%s\")",
				symbol->name);
		for (unsigned j = 0; all->len > 1 && j < all->len; j++)
			g_hash_table_insert(r->variants,
					    GSIZE_TO_POINTER(g_array_index(all, uint64_t, j)),
					    g_array_ref(all));
	}
	return pattern_is_wild(r->pattern.function) ? NULL : r->refusal;
}

/* Brackets are a wildcard only if no function has them in its name. */
static void go_pattern_adapt(struct request *r)
{
	const GArray *symbols = program_symbols(r->u, r->subject->file);
	g_autoptr(GString) written = g_string_new(r->pattern.function);

	/* Tracebacks write any arguments of a generic function so. */
	g_string_replace(written, "[...]", "[*]", 0);
	r->pattern.function = spelling_go_pattern(r->u, written->str, true);
	for (unsigned i = 0; i < symbols->len; i++)
		if (symbol_matches(r, &g_array_index(symbols, struct program_symbol, i)))
			return;
	if (!strstr(written->str, "[*]") && !strstr(written->str, "[go.shape."))
		r->pattern.function = spelling_go_pattern(r->u, written->str, false);
}

static const char *pattern_parse(struct request *r, const char *text)
{
	const char *failure = code_pattern_parse(r->u, text, &r->pattern);

	if (!failure && r->subject->file->is_go)
		go_pattern_adapt(r);
	return failure;
}

/*
 * A .cold piece is only jumped to. A .part is the rest of a function whose start has been split
 * off, so it counts only if that start is not probed.
 */
static void entry_add(struct request *r, const char *symbol, const char *text,
		      struct user_place place)
{
	bool is_piece = !r->subject->file->is_go && !strchr(r->pattern.function, '.') &&
			(strstr(symbol, ".cold") ||
			 (strstr(symbol, ".part.") && g_hash_table_contains(r->whole, place.name)));
	const char *danger;

	if (!g_hash_table_add(r->addresses, GSIZE_TO_POINTER(place.address)) || is_piece ||
	    g_hash_table_contains(r->relays, GSIZE_TO_POINTER(place.address)))
		return;
	place.is_call = true;
	place.returns = r->returns;
	place.variants = g_hash_table_lookup(r->variants, GSIZE_TO_POINTER(place.address));
	danger = r->returns ? user_return_refusal(r->u, r->subject->file, symbol, place.address)
			    : NULL;
	if (place.variants && !route_find(r->u, r->subject->file, place.address)->is_traceable)
		danger =
			"the kernel takes no probe on the first instruction of one of its variants";
	r->lacks_variant |= danger && place.variants;
	if (danger)
		r->refusal = danger;
	else
		user_site_add(r->u, r->out, subject_point_text(r->u, r->subject, text, NULL),
			      r->subject, &place);
}

static void code_add(struct unit *u, const struct subject *subject, const struct code_point *code,
		     struct resolution *out)
{
	user_site_add(
		u, out, subject_point_text(u, subject, code_point_text(u, code), code->label),
		subject,
		&(struct user_place){ .name = code->name, .address = code->address, .code = code });
}

static void codes_search(struct request *r, struct debug *debug)
{
	struct code_points found = { 0 };

	debug_functions(debug, &r->pattern, &found);
	list_each(code, &found.points)
		if (code->inlined ? r->wants_inlined : !strstr(code->symbol->name, ".part."))
			g_hash_table_add(r->whole, (char *)code->name);
	list_each(code, &found.points) {
		if (r->exported && !debug_is_external(code))
			continue;
		if (code->inlined && r->wants_inlined)
			code_add(r->u, r->subject, code, r->out);
		else if (!code->inlined && r->wants_called)
			entry_add(r, code->symbol->name,
				  strstr(r->pattern.function, "::") && !r->pattern.file
					  ? symbol_spelling(r, code->symbol->name)
					  : code_point_text(r->u, code),
				  (struct user_place){ .name = code->name,
						       .address = code->address,
						       .code = code });
	}
}

/* A linker or a compiler that finds two functions' code the same describes only one as there. */
static const struct code_point *folded_find(struct request *r, const struct program_symbol *symbol,
					    const char *name)
{
	struct debug *debug = program_debug(r->u, r->subject->file);

	if (!debug || g_hash_table_contains(r->addresses, GSIZE_TO_POINTER(symbol->address)))
		return NULL;
	return debug_folded(debug, name, symbol);
}

static void symbol_consider(struct request *r, const struct program_symbol *symbol)
{
	const char *qualified, *last;

	if (!symbol_matches(r, symbol))
		return;
	qualified = symbol_spelling(r, symbol->name);
	last = spelling_last(qualified);
	if (symbol->type == STT_GNU_IFUNC) {
		g_autoptr(GArray) all = g_array_new(false, false, sizeof(uint64_t));
		bool known = variants_add(r->subject->file, symbol, all);

		for (unsigned i = 0; known && i < all->len; i++)
			entry_add(
				r, symbol->name, qualified,
				(struct user_place){ .name = last,
						     .address = g_array_index(all, uint64_t, i) });
		return;
	}
	entry_add(r, symbol->name, qualified,
		  (struct user_place){ .name = last,
				       .address = symbol->address,
				       .code = folded_find(r, symbol, last) });
	if (!strstr(symbol->name, ".part.") && !strstr(symbol->name, ".cold"))
		g_hash_table_add(r->whole, (char *)last);
}

/* Of several names for one function, the exported ones are last in the table. */
static void symbols_search(struct request *r)
{
	const GArray *symbols = program_symbols(r->u, r->subject->file);

	for (int pieces = 0; pieces < 2; pieces++) {
		for (unsigned i = symbols->len; i--;) {
			const struct program_symbol *symbol =
				&g_array_index(symbols, struct program_symbol, i);

			if (!!strstr(symbol->name, ".part.") == pieces)
				symbol_consider(r, symbol);
		}
	}
}

static const char *function_missing(struct request *r, struct debug *debug, const char *text)
{
	const GArray *symbols = program_symbols(r->u, r->subject->file);
	struct suggestion nearest = { .wanted = r->pattern.function };
	struct code_points inlined = { 0 };
	const char *hint;

	if (debug && !r->wants_inlined)
		debug_functions(debug, &r->pattern, &inlined);
	if (inlined.points.count && !r->exported)
		return "it is inlined everywhere, so it has no call or return to probe";
	for (unsigned i = 0; i < symbols->len; i++)
		if (g_array_index(symbols, struct program_symbol, i).type != STT_OBJECT)
			suggestion_offer(&nearest,
					 g_array_index(symbols, struct program_symbol, i).name);
	hint = suggestion_hint(r->u, &nearest, "");
	if (!*hint)
		hint = debug ? "; for a library's, add .library(\"NAME\")"
			     : "; if it is static or inlined, build with -g or install the debug "
			       "package, and for a library's add .library(\"NAME\")";
	return arena_printf(r->u->arena, "%s has no %s%sfunction '%s'%s", r->subject->file->path,
			    r->exported ? "exported " : "", r->wants_called ? "" : "inlined ", text,
			    hint);
}

static const char *functions_search(struct unit *u, const struct subject *subject,
				    struct resolution *out)
{
	const struct point *point = subject->point;
	const char *text = point_find(point, "function")->parameter->text;
	g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) whole = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) relays = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) variants =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	struct request r = { .u = u,
			     .subject = subject,
			     .wants_called = !point_find(point, "inline"),
			     .returns = point_find(point, "return"),
			     .exported = point_find(point, "exported"),
			     .out = out,
			     .addresses = addresses,
			     .whole = whole,
			     .relays = relays,
			     .variants = variants };
	const char *failure = pattern_parse(&r, text);
	struct debug *debug = program_debug(u, subject->file);
	int before = out->sites.count;

	if (failure)
		return failure;
	r.wants_inlined = !r.returns && !r.exported && !point_find(point, "call");
	if (subject->file->is_go)
		go_relays_find(&r, debug);
	else if (r.wants_called && (failure = variants_find(&r)))
		return failure;
	if (debug)
		codes_search(&r, debug);
	else if (r.pattern.file || !r.wants_called)
		return program_debug_lacking(u, subject->file,
					     r.pattern.file ? "source files need"
							    : "inlined functions need");
	/* Where DWARF lists the functions, a wildcard leaves out the start-up code and the stubs.
	 */
	if (r.wants_called && !r.pattern.file &&
	    (!g_hash_table_size(addresses) || strcmp(r.pattern.function, "*") != 0))
		symbols_search(&r);
	/* Without one of its variants, a function's probe would miss calls on some machines. */
	if (r.lacks_variant && !pattern_is_wild(r.pattern.function))
		out->sites.count = before;
	if (out->sites.count)
		return NULL;
	return r.refusal ? r.refusal : function_missing(&r, debug, text);
}

static const char *codes_add(struct unit *u, const struct subject *subject,
			     const struct code_points *found, const char *hint,
			     struct resolution *out)
{
	list_each(code, &found->points)
		code_add(u, subject, code, out);
	return arena_printf(u->arena, "%s has no code there%s", subject->file->path, hint);
}

static const char *statements_search(struct unit *u, const struct subject *subject,
				     struct resolution *out)
{
	const struct component *label = point_find(subject->point, "label");
	const char *text =
		point_find(subject->point, label ? "function" : "statement")->parameter->text;
	struct debug *debug = program_debug(u, subject->file);
	struct code_points functions = { 0 }, found = { 0 };
	struct request r = { .u = u, .subject = subject };
	const char *failure = pattern_parse(&r, text), *hint = "";

	if (failure)
		return failure;
	if (!debug)
		return program_debug_lacking(u, subject->file, "statements need");
	if (label)
		debug_functions(debug, &r.pattern, &functions);
	else
		hint = debug_statements(debug, &r.pattern, point_find(subject->point, "nearest"),
					&found);
	list_each(function, &functions.points)
		debug_labels(function, label->parameter->text, &found);
	return codes_add(u, subject, &found, hint, out);
}

/* A breakpoint inside an instruction would corrupt the program, so only -g takes one on trust. */
static const char *address_search(struct unit *u, const struct subject *subject,
				  struct resolution *out)
{
	const GArray *symbols = program_symbols(u, subject->file);
	const char *kind = point_find(subject->point, "function") ? "function" : "statement";
	struct debug *debug = program_debug(u, subject->file);
	struct user_place place = { .address = point_number(subject->point, kind, 0),
				    .is_call = *kind == 'f',
				    .returns = point_find(subject->point, "return") };
	const char *danger = NULL;

	for (unsigned i = 0; i < symbols->len; i++) {
		const struct program_symbol *symbol =
			&g_array_index(symbols, struct program_symbol, i);

		if (symbol->address == place.address && symbol->type != STT_OBJECT)
			place.name = symbol->name;
	}
	if (debug && *kind == 's' && (place.code = debug_statement_at(debug, place.address)))
		place.name = place.code->name;
	if (!place.name && u->options->guru)
		place.name = "";
	if (place.name && place.returns)
		danger = user_return_refusal(u, subject->file, place.name, place.address);
	if (place.name && !danger)
		user_site_add(u, out, subject_point_text(u, subject, NULL, NULL), subject, &place);
	return danger ? danger
		      : arena_printf(u->arena, "no %s of %s is known to start at %#" PRIx64 "%s",
				     kind, subject->file->path, place.address,
				     u->options->guru ? "" : "; -g takes your word for it");
}

static void function_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	subjects_search(u, point, functions_search, out);
}

static void statement_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	subjects_search(u, point, statements_search, out);
}

static void address_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	subjects_search(u, point, address_search, out);
}

const struct provider process_function_providers[] = {
	PROCESS_ROWS("[.library(STR)].function(STR)[.call][.exported]", function_resolve),
	PROCESS_ROWS("[.library(STR)].function(STR)[.exported].return", function_resolve),
	PROCESS_ROWS("[.library(STR)].function(STR).inline", function_resolve),
	PROCESS_ROWS("[.library(STR)].function(STR).label(STR)", statement_resolve),
	PROCESS_ROWS("[.library(STR)].statement(STR)[.nearest]", statement_resolve),
	PROCESS_ROWS("[.library(STR)].function(NUM)[.return]", address_resolve),
	PROCESS_ROWS("[.library(STR)].statement(NUM)", address_resolve),
	{ 0 },
};
