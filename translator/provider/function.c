/*
 * kernel.function, module().function and kprobe.function. Functions are found by their symbols.
 * DWARF adds the calls that were inlined, and tells which file a function is from.
 */
#include "translator/base/pattern.h"
#include "translator/image/image_debug.h"
#include "translator/provider/kernel_site.h"
#include "translator/provider/syscall_table.h"
#include "translator/image/module_index.h"

#include <string.h>

enum {
	MOST_ACTIVE = 1 << 20
};

struct request {
	const struct point *point;
	struct code_pattern pattern;
	bool is_kprobe, exported, is_wild;
	bool wants_called, wants_inlined, returns;
	enum code_choice choice;
	int64_t maxactive;
	struct resolution *out;

	/* What DWARF has in the image in hand: symbols to their code points, and inlined names. */
	GHashTable *entries, *inlined;
	GHashTable *taken; /* its symbols that have a site, by address */
};

/* Whether the function has a symbol that is not a fragment of it. */
static bool function_is_whole(struct unit *u, const struct symbols *symbols, const char *name)
{
	size_t count;
	const struct symbol *clones =
		symbols_starting(symbols, arena_printf(u->arena, "%s.", name), &count);

	for (size_t i = 0; i < count; i++) {
		const char *clone = symbol_name(symbols, &clones[i]);

		if (!strstr(clone, ".part.") && !symbol_fragment(clone))
			return true;
	}
	return symbols_find(symbols, name, NULL);
}

/*
 * A clone is entered in place of its function. A fragment is only jumped to. A .part is the rest
 * of a function whose start has been split off, so it counts only if that start is not probed.
 */
static bool symbol_is_wanted(struct unit *u, const struct request *request,
			     const struct symbols *symbols, const char *symbol, const char *name)
{
	if (strchr(request->pattern.function, '.'))
		return pattern_matches(request->pattern.function, symbol);
	if (!pattern_matches(request->pattern.function, name) || symbol_fragment(symbol))
		return false;
	return !strstr(symbol, ".part.") || (!function_is_whole(u, symbols, name) &&
					     !g_hash_table_contains(request->inlined, name));
}

static bool name_is_allowed(struct unit *u, const struct request *request,
			    const struct image *image, const char *name)
{
	return !request->exported ||
	       symbols_find(&image->symbols, arena_printf(u->arena, "__ksymtab_%s", name), NULL);
}

static unsigned address_hash(const void *symbol)
{
	return g_int64_hash(&((const struct symbol *)symbol)->address);
}

/* A function may have several names. */
static gboolean address_equal(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return x->address == y->address && x->section == y->section;
}

static void symbol_add(struct unit *u, const struct request *request, struct image *image,
		       const struct symbol *symbol)
{
	const char *spelling = symbol_name(&image->symbols, symbol);
	const struct code_point *code = g_hash_table_lookup(request->entries, symbol);
	struct kernel_place place = { .at = { .image = image,
					      .module = image->module,
					      .function = spelling,
					      .symbol = symbol,
					      .returns = request->returns,
					      .maxactive = request->maxactive },
				      .choice = request->choice };

	if (strchr(spelling, '.'))
		place.at.function = arena_strndup(u->arena, spelling, strcspn(spelling, "."));
	if (symbol->kind != SYMBOL_FUNCTION || (request->pattern.file && !code) ||
	    !symbol_is_wanted(u, request, &image->symbols, spelling, place.at.function) ||
	    !name_is_allowed(u, request, image, place.at.function) ||
	    g_hash_table_contains(request->taken, symbol))
		return;
	if (request->pattern.file)
		spelling = code_point_text(u, code);
	else if (!strchr(request->pattern.function, '.'))
		spelling = place.at.function;
	if (kernel_site_add(u, request->out,
			    kernel_point_text(u, request->point, image->module, spelling, NULL),
			    &place) &&
	    (symbol->has_aliases || symbol->section))
		g_hash_table_add(request->taken, (void *)symbol);
}

static void code_search(struct unit *u, const struct request *request, struct image *image,
			struct debug *debug)
{
	struct code_points found = { 0 };

	debug_functions(debug, &request->pattern, &found);
	list_each(code, &found.points) {
		const char *point;
		struct site *site;

		if (!code->inlined) {
			g_hash_table_insert(request->entries,
					    (void *)image_symbol_for(u, image, code->symbol), code);
			continue;
		}
		if (!request->wants_inlined || !name_is_allowed(u, request, image, code->name))
			continue;
		point = kernel_point_text(u, request->point, image->module,
					  code_point_text(u, code), NULL);
		site = kernel_site_add_code(u, request->out, point, image, code, request->choice);
		if (!site)
			continue;
		/* It may have been inlined into code that cannot be probed. */
		site->optional = true;
		g_hash_table_add(request->inlined, (char *)code->name);
	}
}

/* The compiler splits off a .part so as to inline the rest, so that calls are surely missed. */
static void inlined_mention(struct unit *u, const struct request *request, struct image *image)
{
	const char *name = request->pattern.function;
	const char *remedy = image_debug_lacking(u, image, "the others need");

	if (!request->is_wild && range_is_users(request->point->range) &&
	    symbols_starting(&image->symbols, arena_printf(u->arena, "%s.part.", name), NULL))
		diag_warning(u, request->point->range,
			     "'%s' is inlined in some of its callers, so only some calls are seen, "
			     "as with .call; %s",
			     name, remedy);
	else
		diag_verbose(u, 1, "%s sees only calls that are not inlined; %s",
			     point_text(u, request->point), remedy);
}

static const char *image_search(struct unit *u, struct request request, struct image *image)
{
	g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) inlined = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) taken = g_hash_table_new(address_hash, address_equal);
	g_autofree char *prefix = pattern_prefix(request.pattern.function);
	const struct symbol *symbols;
	struct debug *debug = NULL;
	int found = request.out->sites.count;
	size_t count;

	if (!image_symbols(u, image))
		return image->symbols_failure;
	request.entries = entries;
	request.inlined = inlined;
	request.taken = taken;
	if (request.pattern.file || !request.wants_called)
		debug = image_debug(u, image, EFFORT_EVERYTHING);
	else if (request.wants_inlined)
		debug = image_debug(u, image, EFFORT_PARAMETERS);
	if (debug)
		code_search(u, &request, image, debug);
	else if (request.pattern.file || !request.wants_called)
		return image_debug_lacking(u, image,
					   request.pattern.file ? "source files need"
								: "inlined functions need");
	symbols = symbols_starting(&image->symbols, prefix, &count);
	for (size_t i = 0; i < count && request.wants_called; i++)
		symbol_add(u, &request, image, &symbols[i]);
	if (!debug && request.wants_inlined && request.out->sites.count > found)
		inlined_mention(u, &request, image);
	return NULL;
}

/* Before Linux 4.17, sys_NAME or SyS_NAME was the function of a system call. */
static const char *syscall_meant(struct unit *u, const char *function)
{
	size_t prefix = strlen("sys_");

	if (g_ascii_strncasecmp(function, "sys_", prefix) ||
	    !syscall_row_find(u, function + prefix))
		return NULL;
	return function + prefix;
}

static const char *function_missing(struct unit *u, const struct request *request,
				    struct image *image)
{
	const char *name = request->pattern.function, *hint;
	const struct symbols *symbols = &image->symbols;
	const struct symbol *same = symbols_find(symbols, name, NULL);
	struct suggestion nearest = { .wanted = name };

	if (same && same->kind == SYMBOL_DISCARDED)
		return arena_printf(u->arena, "'%s' is discarded after start-up", name);
	if (same && same->kind != SYMBOL_FUNCTION)
		return arena_printf(u->arena, "'%s' is a variable, not a function", name);
	if (!same && syscall_meant(u, name))
		return arena_printf(u->arena, "%s has no function '%s'; probe syscall.%s instead",
				    image->title, name, syscall_meant(u, name));
	for (size_t i = 0; i < symbols->count && !same && !request->is_wild; i++)
		if (symbols->items[i].kind == SYMBOL_FUNCTION)
			suggestion_offer(&nearest, symbol_name(symbols, &symbols->items[i]));
	hint = suggestion_hint(u, &nearest, "");
	if (!same && !request->is_wild && request->wants_inlined && !image->debug)
		hint = image_debug_lacking(u, image,
					   arena_printf(u->arena, "%s%s it is inlined, that needs",
							hint, *hint ? " If" : "; if"));
	return arena_printf(u->arena, "%s has no %s%sfunction '%s'%s", image->title,
			    request->exported ? "exported " : "",
			    request->wants_called ? "" : "inlined ",
			    point_string(request->point, "function"), hint);
}

/* Which functions are in modules differs from one distribution to the next. */
static const char *function_elsewhere(struct unit *u, const struct point *point)
{
	const char *name = point_string(point, "function"), *module = point_string(point, "module");
	const struct symbols *symbols = image_symbols(u, image_kernel(u));
	const struct symbol *own = symbols ? symbols_find(symbols, name, NULL) : NULL;
	struct image_list list = { 0 };

	if (own)
		return module && own->kind == SYMBOL_FUNCTION
			       ? arena_printf(
					 u->arena,
					 "'%1$s' is in the kernel itself; probe kernel.function(\"%1$s\")",
					 name)
			       : NULL;
	if (syscall_meant(u, name))
		return NULL;
	modules_with_function(u, name, &list);
	list_each(image, &list.images)
		if (module &&
		    (image == image_module(u, module) || pattern_matches(module, image->module)))
			return NULL;
	if (!list.images.count)
		return NULL;
	return arena_printf(u->arena, "'%s' is in %s; probe module(\"%s\").function(\"%s\")", name,
			    list.images.count == 1 ? list.images.items[0]->title
						   : "several modules",
			    list.images.count == 1 ? list.images.items[0]->module : "*", name);
}

/* False if what the point or -D gives is out of range. With neither, it leaves *out alone. */
static bool maxactive_find(const struct unit *u, const struct point *point, int64_t *out)
{
	bool given = point_find(point, "maxactive");

	for (unsigned i = 0; i < u->options->defines->len; i++) {
		const char *define = u->options->defines->pdata[i];

		if (g_str_has_prefix(define, "KRETACTIVE=")) {
			*out = g_ascii_strtoll(strchr(define, '=') + 1, NULL, 0);
			given = true;
		}
	}
	*out = point_number(point, "maxactive", *out);
	return !given || (*out >= 1 && *out <= MOST_ACTIVE);
}

static const char *request_read(struct unit *u, const struct point *point, struct request *request)
{
	const char *failure =
		code_pattern_parse(u, point_string(point, "function"), &request->pattern);
	const char *module = point_string(point, "module");

	request->point = point;
	request->is_kprobe = point_find(point, "kprobe");
	request->exported = point_find(point, "exported");
	request->is_wild =
		pattern_is_wild(request->pattern.function) || (module && pattern_is_wild(module));
	request->choice = code_choice_of(request->pattern.function);
	request->wants_called = !point_find(point, "inline");
	request->returns = point_find(point, "return");
	request->wants_inlined =
		!request->is_kprobe && !point_find(point, "call") && !request->returns;
	if (request->returns && !maxactive_find(u, point, &request->maxactive))
		return arena_printf(u->arena, "maxactive must be from 1 to %d", MOST_ACTIVE);
	return failure;
}

/* A kprobe may name a function of a module that only the target has. */
static void unknown_add(struct unit *u, const struct request *request, const char *module)
{
	struct kernel_place place = { .at = { .module = g_strdelimit(arena_strdup(u->arena, module),
								     "-", '_'),
					      .function = request->pattern.function,
					      .returns = request->returns,
					      .maxactive = request->maxactive } };

	kernel_site_add(u, request->out,
			kernel_point_text(u, request->point, module, place.at.function, NULL),
			&place);
}

static void images_search(struct unit *u, const struct request *request,
			  const struct image_list *list)
{
	list_each(image, &list->images) {
		const char *failure = image_search(u, *request, image);

		if (!request->out->failure)
			request->out->failure = failure;
	}
}

void kernel_function_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const char *module = point_string(point, "module");
	struct request request = { .out = out };
	struct image_list list = { 0 };

	out->failure = request_read(u, point, &request);
	if (out->failure)
		return;
	out->failure = kernel_point_images(u, point, &list);
	images_search(u, &request, &list);
	if (!out->sites.count && request.is_kprobe && !request.is_wild && !request.pattern.file &&
	    out->failure && !point->optional && !(module && strchr(module, '/')))
		unknown_add(u, &request, module ? module : "");
	/* Only now is it worth a download to see whether the function is inlined everywhere. */
	if (!out->sites.count && !out->failure && request.wants_inlined && !request.is_wild &&
	    !point->optional && !list.images.items[0]->debug &&
	    image_debug(u, list.images.items[0], EFFORT_EVERYTHING))
		images_search(u, &request, &list);
	kernel_sites_check(out);
	if (!out->sites.count && !out->failure) {
		out->failure = function_missing(u, &request, list.images.items[0]);
		out->explain = function_elsewhere;
	}
	list_each(site, &out->sites)
		site->optional = request.is_wild || (site->optional && out->sites.count > 1);
}

const struct provider function_providers[] = {
	{ "kernel.function(STR)[.call][.exported]", kernel_function_resolve },
	{ "kernel.function(STR)[.exported].return[.maxactive(NUM)]", kernel_function_resolve },
	{ "kernel.function(STR).inline", kernel_function_resolve },
	{ "module(STR).function(STR)[.call][.exported]", kernel_function_resolve },
	{ "module(STR).function(STR)[.exported].return[.maxactive(NUM)]", kernel_function_resolve },
	{ "module(STR).function(STR).inline", kernel_function_resolve },
	{ "kprobe[.module(STR)].function(STR)[.call]", kernel_function_resolve },
	{ "kprobe[.module(STR)].function(STR).return[.maxactive(NUM)]", kernel_function_resolve },
	{ 0 },
};
