/* The variables of the kernel and of programs, and the kernel's constants. */
#include "abi/target.h"
#include "translator/dwarf/program.h"
#include "translator/image/image_debug.h"
#include "translator/lookup/headers.h"
#include "translator/lookup/sources.h"
#include "translator/program/binding.h"
#include "translator/provider/site.h"
#include "translator/variables/reduction.h"

#include <string.h>

/* Without DWARF, the type is in BTF if the variable is per-CPU, and in a header if it is shared. */
static struct location global_by_symbol(struct unit *u, struct image *image, const char *name,
					const struct symbol *symbol)
{
	struct btf_source *btf = image_btf(u, image);
	const struct ctype *type = btf ? btf_source_variable(btf, name) : NULL;
	struct debug_access access = image_access(image, SITE_NO_ARGUMENT);
	struct debug *debug = type ? NULL : image_debug(u, image, EFFORT_PARAMETERS);
	struct location location;

	if (!type && !debug && !*image->module)
		type = headers_variable(u, name);
	if (!type && (debug = image_debug(u, image, EFFORT_EVERYTHING)) &&
	    debug_static(debug, NULL, &access, name, NULL, &location))
		type = location.type;
	if (type)
		return image_locate(u, image, symbol, type);
	/* Its address can still be taken, and cast. */
	location = image_locate(u, image, symbol, ctype_opaque(u));
	if (location_found(&location))
		location.failure = image_debug_lacking(
			u, image,
			arena_printf(u->arena, "unless you cast its address, '%s' needs", name));
	return location;
}

static struct location global_in_image(struct unit *u, struct image *image, const char *name,
				       const char *file)
{
	const struct symbols *symbols = image_symbols(u, image);
	struct debug_access access = image_access(image, SITE_NO_ARGUMENT);
	struct suggestion nearest = { .wanted = name };
	const struct symbol *symbol;
	struct location location;
	struct debug *debug;
	size_t count;

	if (!symbols)
		return location_invalid(u, "%s", image->symbols_failure);
	symbol = symbols_find(symbols, name, &count);
	if (count == 1 && symbol->kind == SYMBOL_DISCARDED)
		return location_invalid(u, "'%s' is discarded after start-up", name);
	if (count == 1)
		return global_by_symbol(u, image, name, symbol);
	debug = image_debug(u, image, count ? EFFORT_EVERYTHING : EFFORT_PARAMETERS);
	if (debug && debug_static(debug, NULL, &access, name, file, &location))
		return location;
	if (count && !debug)
		return location_invalid(u, "several variables are called '%s'; %s", name,
					image_debug_lacking(u, image, "telling them apart needs"));
	for (size_t i = 0; i < symbols->count; i++)
		if (!count && symbols->items[i].kind != SYMBOL_FUNCTION)
			suggestion_offer(&nearest, symbol_name(symbols, &symbols->items[i]));
	return location_invalid(u, "%s has no variable '%s'%s%s", image->title, name,
				count ? " in that file" : "", suggestion_hint(u, &nearest, ""));
}

static struct location program_locate(struct unit *u, const struct debug_access *access,
				      struct debug *debug G_GNUC_UNUSED, uint64_t address,
				      const struct ctype *type)
{
	return location_memory(
		type, SPACE_USER,
		expr_with(u, OP_ADD, binding_bias(u, access->data), (int64_t)address));
}

struct debug_access program_access(struct program *program)
{
	return (struct debug_access){ SITE_NO_ARGUMENT, program_locate, program };
}

static struct location global_in_place(struct unit *u, const char *place, const char *name,
				       const char *file)
{
	struct image *image = image_module(u, place);
	const char *failure = NULL;
	struct debug_access access;
	struct program *program;

	if (image)
		return global_in_image(u, image, name, file);
	if (!place_is_program(u, place))
		return location_invalid(u, "there is no module '%s'", place);
	program = program_named(u, place, &failure);
	if (!program)
		return location_invalid(u, "%s", failure);
	access = program_access(program);
	return program_variable(u, program, NULL, &access, name, file);
}

struct location global_find(struct unit *u, const struct scope *scope, const char *spelling,
			    const char *places)
{
	g_auto(GStrv) list = g_strsplit(places, ":", -1);
	const char *at = strchr(spelling, '@');
	const char *name = at ? arena_strndup(u->arena, spelling, at - spelling) : spelling;
	const char *file = at ? at + 1 : NULL;
	struct location first = { 0 };

	if (scope && scope->find_global && !strcmp(places, scope->places))
		return scope->find_global(u, scope, name, file);
	/* A module sees the kernel's variables too, so the end of the list stands for the kernel.
	 */
	for (char **place = list;; place++) {
		bool is_kernel = !*place || !strcmp(*place, "kernel");
		struct location location = is_kernel
						   ? global_in_image(u, image_kernel(u), name, file)
						   : global_in_place(u, *place, name, file);

		if (location_found(&location))
			return location;
		if (place == list)
			first = location;
		if (is_kernel && (!*place || !place[1]))
			return first;
	}
}

static int symbol_slot(struct reduction *r, const struct symbol_reference *symbol)
{
	for (int slot = 0; slot < r->symbols.count; slot++) {
		const struct symbol_reference *known = r->symbols.items[slot];

		if (known->locator == symbol->locator && !strcmp(known->name, symbol->name) &&
		    !strcmp(known->module, symbol->module))
			return slot;
	}
	list_add(r->u->arena, &r->symbols, symbol);
	return r->symbols.count - 1;
}

static void call_bind(struct expr *e, void *data)
{
	struct reduction *r = data;

	if (e->kind == EXPR_CALL && !e->function)
		r->bind(r->u, e);
}

struct location global_resolve(struct reduction *r, struct location location, struct range range)
{
	const struct symbol_reference *symbol = location.symbol;
	struct unit *u = r->u;

	location = location_clone(u, &location, range);
	expr_walk(location.expr, &(struct visitor){ .after_expr = call_bind, .data = r });
	if (symbol && *symbol->name) {
		int slot = symbol_slot(r, symbol);
		struct expr *address;

		if (slot >= TL_SYMBOL_SLOTS)
			return location_invalid(u, "a script can use at most %d kernel variables",
						TL_SYMBOL_SLOTS);
		address = library_call(r, range, KNOWN_SYMBOL_ADDRESS, expr_number(u, range, slot),
				       expr_string(u, range, symbol->module),
				       expr_string(u, range, symbol->name),
				       expr_number(u, range, symbol->locator), NULL);
		location.expr = expr_with(u, OP_ADD, address, location.expr->number);
	}
	if (symbol && symbol->per_cpu)
		location.expr = expr_binary(u, OP_ADD, location.expr,
					    library_call(r, range, KNOWN_CPU_OFFSET, NULL));
	return location;
}

static void constant_note(struct expr *e, void *data)
{
	struct reduction *r = data;
	const char *name;

	if (e->kind != EXPR_OPERATOR || strcmp(e->text, "const") != 0 || e->args.count != 1 ||
	    e->args.items[0]->kind != EXPR_STRING)
		return;
	name = e->args.items[0]->text;
	if (name_is_identifier(name) && !type_find_enumerator(r->u, name, "kernel", NULL) &&
	    !g_ptr_array_find_with_equal_func(r->constants, name, g_str_equal, NULL))
		g_ptr_array_add(r->constants, (char *)name);
}

struct expr *constant_reduce(struct reduction *r, const char *name, struct range range)
{
	const struct visitor visitor = { .after_expr = constant_note, .data = r };
	int64_t value;

	if (!r->constants->len) {
		list_each(function, &r->u->functions)
			stmt_walk(function->body, &visitor);
		list_each(probe, &r->u->probes)
			stmt_walk(probe->body, &visitor);
	}
	if (headers_constant(r->u, name, r->constants, &value))
		return expr_number(r->u, range, value);
	if (!r->u->options->guru || r->in_defined)
		return expr_invalid(r->u, range,
				    "the kernel's common headers have no constant '%s'; with -g, "
				    "include its header in %%{ %%}",
				    name);
	/* It may be a macro whose value is known only as the kernel runs. */
	return arena_make(r->u->arena, struct expr, EXPR_EMBEDDED, .range = range,
			  .text = arena_printf(r->u->arena, "/* pure */ %s", name));
}
