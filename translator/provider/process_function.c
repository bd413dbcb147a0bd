/* process.function: by DWARF where there is some, and by symbols. */
#include "translator/base/pattern.h"
#include "translator/dwarf/program.h"
#include "translator/program/route.h"
#include "translator/program/spelling.h"
#include "translator/provider/kernel_site.h"
#include "translator/provider/process_request.h"

#include <string.h>

struct entry {
	const char *text;
	struct user_place place;
};

/*
 * A fragment is only jumped to. A .part is the rest of a function whose start has been split
 * off, so it counts only if that start is not probed.
 */
static void entry_add(struct request *r, const char *symbol, const char *text,
		      struct user_place place)
{
	bool is_piece = !r->subject->file->is_go && !strchr(r->pattern.function, '.') &&
			(symbol_fragment(symbol) ||
			 (strstr(symbol, ".part.") && g_hash_table_contains(r->whole, place.name)));
	void *address = GSIZE_TO_POINTER(place.address);
	const char *danger;

	if (g_str_has_prefix(symbol, "_Z") && !g_hash_table_contains(r->entries, address))
		g_hash_table_insert(r->entries, address,
				    arena_make(r->u->arena, struct entry, text, place));
	if (!g_hash_table_add(r->addresses, address) || is_piece ||
	    g_hash_table_contains(r->relays, address) ||
	    (g_str_has_prefix(symbol, "_Z") && cxx_is_relay(r, symbol, place.address)))
		return;
	place.is_call = true;
	place.returns = r->returns;
	place.variants = g_hash_table_lookup(r->variants, address);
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
		if (code->inlined && r->wants_inlined && !cxx_is_own_copy(r, code))
			user_code_add(r->u, r->subject, code, r->out);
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
static const struct code_point *twin_find(struct request *r, const struct program_symbol *symbol,
					  const char *name)
{
	struct debug *debug = program_debug(r->u, r->subject->file);

	if (!debug || g_hash_table_contains(r->addresses, GSIZE_TO_POINTER(symbol->address)))
		return NULL;
	return debug_twin(debug, name, symbol);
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
				       .code = twin_find(r, symbol, last) });
	if (!strstr(symbol->name, ".part.") && !symbol_fragment(symbol->name))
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

/* A call through a second base may run a copy of the function, which no DWARF describes. */
static void thunks_search(struct request *r)
{
	g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
	const GArray *symbols = program_symbols(r->u, r->subject->file);
	const struct program_symbol *first = (const struct program_symbol *)symbols->data;

	for (const struct program_symbol *s = first; s < first + symbols->len; s++) {
		struct entry *entry = g_hash_table_lookup(r->entries, GSIZE_TO_POINTER(s->address));

		if (entry)
			g_hash_table_insert(targets, (char *)s->name, entry);
	}
	for (const struct program_symbol *s = first; s < first + symbols->len; s++) {
		struct user_place place = { .address = s->address };
		const char *target = cxx_thunk_target(r->u, s->name, &place);
		const struct entry *entry = target ? g_hash_table_lookup(targets, target) : NULL;
		struct debug *debug;

		if (!entry || s->type != STT_FUNC)
			continue;
		debug = program_debug(r->u, r->subject->file);
		place.name = entry->place.name;
		place.code = entry->place.code;
		if (!place.code && debug)
			place.code = debug_entry_at(debug, entry->place.address);
		entry_add(r, s->name, entry->text, place);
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
	const char *text = point_string(point, "function");
	g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) whole = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) relays = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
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
			     .variants = variants,
			     .entries = entries };
	const char *failure = request_parse(&r, text);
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
	if (g_hash_table_size(entries))
		thunks_search(&r);
	g_clear_pointer(&r.slots, g_hash_table_unref);
	/* Without one of its variants, a function's probe would miss calls on some machines. */
	if (r.lacks_variant && !pattern_is_wild(r.pattern.function))
		out->sites.count = before;
	if (out->sites.count)
		return NULL;
	return r.refusal ? r.refusal : function_missing(&r, debug, text);
}

void process_function_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	subjects_search(u, point, functions_search, out);
}

const struct provider process_function_providers[] = {
	PROCESS_ROWS("[.library(STR)].function(STR)[.call][.exported]", process_function_resolve),
	PROCESS_ROWS("[.library(STR)].function(STR)[.exported].return", process_function_resolve),
	PROCESS_ROWS("[.library(STR)].function(STR).inline", process_function_resolve),
	{ 0 },
};
