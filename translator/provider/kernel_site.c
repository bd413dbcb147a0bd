/* Parameters come from BTF and the calling convention where that is sure, else from DWARF. */
#include "translator/provider/kernel_site.h"

#include "translator/call/convention.h"
#include "translator/dwarf/compiler.h"
#include "translator/image/image_debug.h"
#include "translator/tree/tree.h"

#include <string.h>

enum {
	DATA_ARGUMENT = SITE_REGS_ARGUMENT + 1
};

struct kernel_scope {
	struct scope scope;
	struct kernel_place place;
};

static const char *symbol_of(const struct kernel_place *place)
{
	return symbol_name(&place->at.image->symbols, place->at.symbol);
}

static const struct code_point *code_find(struct unit *u, const struct kernel_place *place,
					  enum effort effort)
{
	struct debug *debug = place->code ? NULL : image_debug(u, place->at.image, effort);
	const struct debug_symbol *symbol =
		debug ? debug_symbol_named(debug, symbol_of(place), place->at.symbol->address)
		      : NULL;

	return symbol ? debug_entry_at(debug, symbol->address) : place->code;
}

static void result_add(struct unit *u, const struct kernel_place *place,
		       const struct ctype *function, struct scope_variables *out)
{
	const char *symbol = symbol_of(place);
	struct location location;

	if (!place->at.returns || function->target->kind == CTYPE_VOID)
		return;
	out->result = function->target;
	if (clone_may_lose_result(symbol))
		location = location_invalid(
			u, "the compiler may have left it out of %s; returnval() has the register",
			symbol);
	else
		location =
			convention_result(u, ctype_complete(function->target), SITE_REGS_ARGUMENT);
	scope_add(u, out, "return", ROLE_RESULT, function->target, location);
}

/* BTF may describe a clone under the plain name, which is sure if nothing else has that name. */
static const struct ctype *clone_result(struct unit *u, const struct kernel_place *place)
{
	const struct symbols *symbols = &place->at.image->symbols;
	struct btf_source *btf = image_btf(u, place->at.image);
	const struct ctype *function = btf ? btf_source_function(btf, place->at.function) : NULL;
	size_t count;
	const struct symbol *clones = symbols_starting(
		symbols, arena_printf(u->arena, "%s.", place->at.function), &count);

	if (!function || symbols_find(symbols, place->at.function, NULL))
		return NULL;
	for (size_t i = 0; i < count; i++)
		if (&clones[i] != place->at.symbol &&
		    !symbol_fragment(symbol_name(symbols, &clones[i])))
			return NULL;
	return function->target;
}

/* What BTF cannot tell, as the start of a sentence. */
static const char *need_describe(struct unit *u, const struct kernel_place *place)
{
	if (strchr(symbol_of(place), '.'))
		return arena_printf(u->arena, "it is compiled as %s, whose parameters need",
				    symbol_of(place));
	if (!symbol_is_unique(&place->at.image->symbols, place->at.symbol))
		return "several functions have that name, so its parameters need";
	return "BTF does not describe it, so its parameters need";
}

static void variables_list(struct unit *u, const struct scope *scope, enum effort effort,
			   struct scope_variables *out)
{
	const struct kernel_place *place = &((const struct kernel_scope *)scope)->place;
	struct debug_access access = image_access(place->at.image, SITE_REGS_ARGUMENT);
	bool follows_convention = !place->code && !strchr(symbol_of(place), '.');
	bool wants_locals = place->code || (effort == EFFORT_EVERYTHING && !place->at.returns);
	struct btf_source *btf =
		follows_convention && symbol_is_unique(&place->at.image->symbols, place->at.symbol)
			? image_btf(u, place->at.image)
			: NULL;
	const struct ctype *function = btf ? btf_source_function(btf, place->at.function) : NULL;
	const struct code_point *code =
		!function || wants_locals ? code_find(u, place, effort) : NULL;

	if (!code && !place->at.image->debug && (!function || wants_locals))
		out->lacking = image_debug_lacking(
			u, place->at.image, function ? "its locals need" : need_describe(u, place));
	else if (!code && !function)
		out->lacking = "it is not written in C, so try int_arg() or register()";
	if (!function && code)
		function = debug_prototype(code);
	if (!function && place->at.returns)
		out->result = clone_result(u, place);
	if (!function)
		return;
	result_add(u, place, function, out);
	if (follows_convention)
		convention_parameters(u, function, SITE_REGS_ARGUMENT, out);
	if (code)
		debug_variables(code, &access,
				!follows_convention << ROLE_PARAMETER | wants_locals << ROLE_LOCAL,
				out);
}

static bool outer_find(struct unit *u, const struct scope *scope, const char *name,
		       enum effort effort, struct location *out)
{
	const struct kernel_place *place = &((const struct kernel_scope *)scope)->place;
	struct debug_access access = image_access(place->at.image, SITE_REGS_ARGUMENT);
	const struct code_point *code =
		effort == EFFORT_EVERYTHING ? code_find(u, place, effort) : place->code;
	const struct symbol *symbol;
	size_t count;

	if (!code || !debug_file_variable(code, &access, name, out))
		return false;
	/* DWARF only declares what the linker defines, such as jiffies. */
	symbol = symbols_find(&place->at.image->symbols, name, &count);
	if (!location_found(out) && out->type && count == 1 && symbol->kind == SYMBOL_DATA)
		*out = image_locate(u, place->at.image, symbol, out->type);
	return true;
}

static void nothing_list(struct unit *u G_GNUC_UNUSED, const struct scope *scope G_GNUC_UNUSED,
			 enum effort effort G_GNUC_UNUSED, struct scope_variables *out)
{
	out->lacking = "its code is not known here, so try int_arg(), returnval() or register()";
}

struct site *kernel_site_add(struct unit *u, struct resolution *out, const char *point,
			     const struct kernel_place *place)
{
	struct code_verdict verdict = { 0 };
	struct kernel_scope *scope;
	struct site *site;

	if (place->at.symbol)
		verdict = code_judge(u, place->at.image, place->at.symbol, place->choice,
				     place->at.returns);
	if (verdict.refusal && !out->refusal)
		out->refusal = verdict.refusal;
	if (verdict.refusal && place->choice == CHOSEN_BY_WILDCARD)
		return NULL;
	out->refused += !!verdict.refusal;
	scope = arena_make(u->arena, struct kernel_scope, .place = *place);
	site = site_add(u, out, SITE_KERNEL_CODE, point);
	site->kernel_code = place->at;
	site->kernel_code.known_safe = verdict.known_safe;
	scope->scope = (struct scope){
		.name = *place->at.function ? place->at.function : point,
		.places = place->at.image && *place->at.module ? place->at.image->path
							       : place->at.module,
		.partial_registers = true,
		.list = place->at.symbol ? variables_list : nothing_list,
		.find_outer = place->at.symbol ? outer_find : NULL,
		.returns = place->at.returns,
		.data_argument = DATA_ARGUMENT,
	};
	site->scope = &scope->scope;
	return site;
}

struct site *kernel_site_add_code(struct unit *u, struct resolution *out, const char *point,
				  struct image *image, const struct code_point *code,
				  enum code_choice choice)
{
	struct kernel_place place = { .at = { .image = image,
					      .module = image->module,
					      .function = code->name,
					      .symbol = image_symbol_for(u, image, code->symbol),
					      .offset = code->address - code->symbol->address },
				      .code = code,
				      .choice = choice };

	return place.at.symbol ? kernel_site_add(u, out, point, &place) : NULL;
}

void kernel_sites_check(struct resolution *out)
{
	if (!out->refusal || out->refused < out->sites.count)
		return;
	out->sites.count = 0;
	out->failure = out->refusal;
}

const char *kernel_point_text(struct unit *u, const struct point *point, const char *module,
			      const char *function, const char *label)
{
	struct point exact = { 0 };

	list_each(written, &point->components) {
		struct component *component = arena_copy(u->arena, written);
		const char *name = !strcmp(written->name, "module")  ? module
				   : !strcmp(written->name, "label") ? label
								     : function;

		if (written->parameter && written->parameter->kind == EXPR_STRING)
			component->parameter = expr_string(u, written->range, name);
		list_add(u->arena, &exact.components, component);
	}
	return point_text(u, &exact);
}

const char *code_point_text(struct unit *u, const struct code_point *code)
{
	return arena_printf(u->arena, "%s@%s:%d", code->name, code->file, code->line);
}

const char *kernel_point_images(struct unit *u, const struct point *point, struct image_list *out)
{
	const char *module = point_string(point, "module");

	if (module && strcmp(module, "kernel") != 0)
		return images_match(u, module, out);
	list_add(u->arena, &out->images, image_kernel(u));
	return NULL;
}
