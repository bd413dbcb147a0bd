/* The target variables of a place in a user program. */
#include "translator/provider/process.h"
#include "translator/types/convention.h"
#include "translator/types/image.h"

#include <string.h>

struct user_scope {
	struct scope scope;
	struct program *program;
	struct user_place place;
};

/* A file moves as a whole, so its variables keep their distance from the probed instruction. */
static struct location global_locate(struct unit *u, const struct debug_access *access,
				     struct debug *debug G_GNUC_UNUSED, uint64_t address,
				     const struct ctype *type)
{
	const struct user_scope *scope = access->data;

	return location_memory(type, SPACE_USER,
			       expr_with(u, OP_ADD, expr_argument(u, TL_USER_PLACE),
					 (int64_t)(address - scope->place.address)));
}

static struct debug_access scope_access(const struct scope *scope)
{
	return (struct debug_access){ TL_USER_REGS, global_locate, (void *)scope };
}

static const struct code_point *code_find(struct unit *u, const struct user_scope *scope)
{
	const struct user_place *place = &scope->place;
	struct debug *debug =
		place->code || place->is_plt ? NULL : program_debug(u, scope->program);

	if (!debug)
		return place->code;
	return place->marker ? debug_statement_at(debug, place->address)
			     : debug_entry_at(debug, place->address);
}

/*
 * Unoptimized code describes a parameter only by where it is going to be stored. Compilers may
 * change how a static function is called, so for those nothing else is taken on trust.
 */
static void parameters_complete(struct unit *u, const struct program *program,
				const struct code_point *code, struct scope_variables *out)
{
	const struct ctype *function = debug_prototype(code);
	struct scope_variables passed = { 0 };

	if (program->is_go || code->inlined || code->address != code->symbol->address ||
	    strchr(code->symbol->name, '.'))
		return;
	(program->is_32_bit ? convention_parameters_i386
			    : convention_parameters)(u, function, TL_USER_REGS, &passed);
	list_each(variable, &out->list) {
		const struct scope_variable *known = scope_find(&passed, variable->name);

		if (known && variable->role == ROLE_PARAMETER &&
		    variable->location.kind == LOCATION_INVALID &&
		    (debug_is_external(code) ||
		     !strcmp(variable->location.failure, NOT_STORED_YET)))
			variable->location = known->location;
	}
}

static void result_add(struct unit *u, const struct program *program, const struct code_point *code,
		       struct scope_variables *out)
{
	const struct ctype *type = debug_prototype(code)->target;

	out->result = type;
	out->is_32_bit = program->is_32_bit;
	if (type->kind != CTYPE_VOID)
		scope_add(u, out, "return", ROLE_RESULT, type,
			  (program->is_32_bit ? convention_result_i386 : convention_result)(
				  u, ctype_complete(type), TL_USER_REGS));
}

static void function_list(struct unit *u, const struct scope *base, enum effort effort,
			  struct scope_variables *out)
{
	const struct user_scope *scope = (const struct user_scope *)base;
	const struct code_point *code = code_find(u, scope);
	struct debug_access access = scope_access(base);
	bool returns = scope->place.returns;
	bool wants_locals = !returns && (effort == EFFORT_EVERYTHING || scope->place.code);

	if (!code) {
		if (returns)
			scope_add(u, out, "return", ROLE_RESULT,
				  convention_word(u, scope->program->is_32_bit),
				  register_locate(u, TL_USER_REGS, 0));
		out->lacking = scope->place.is_plt || program_debug(u, scope->program)
				       ? "no DWARF describes it, so try int_arg() or pointer_arg()"
				       : program_debug_lacking(u, scope->program,
							       "int_arg() and pointer_arg() work "
							       "here, but variables need");
		return;
	}
	debug_variables(code, &access, 1 << ROLE_PARAMETER | wants_locals << ROLE_LOCAL, out);
	parameters_complete(u, scope->program, code, out);
	if (returns)
		result_add(u, scope->program, code, out);
}

static void marker_list(struct unit *u, const struct scope *base, enum effort effort,
			struct scope_variables *out)
{
	const struct user_scope *scope = (const struct user_scope *)base;
	const struct code_point *code = effort == EFFORT_EVERYTHING ? code_find(u, scope) : NULL;
	struct debug_access access = scope_access(base);
	struct scope_variables around = { 0 };

	marker_arguments(u, scope->place.marker, scope->program, &access, out);
	if (code)
		debug_variables(code, &access, 1 << ROLE_PARAMETER | 1 << ROLE_LOCAL, &around);
	list_each(variable, &around.list)
		scope_add(u, out, variable->name, ROLE_LOCAL, variable->location.type,
			  variable->location);
}

static bool outer_find(struct unit *u, const struct scope *base, const char *name,
		       enum effort effort G_GNUC_UNUSED, struct location *out)
{
	const struct user_scope *scope = (const struct user_scope *)base;
	const struct code_point *code = code_find(u, scope);
	struct debug_access access = scope_access(base);

	return program_outer(u, scope->program, code, &access, name, out);
}

static struct location own_global_find(struct unit *u, const struct scope *base, const char *name,
				       const char *file)
{
	const struct user_scope *scope = (const struct user_scope *)base;
	struct debug_access access = scope_access(base);

	return program_variable(u, scope->program, code_find(u, scope), &access, name, file);
}

struct scope *user_scope_make(struct unit *u, struct program *program,
			      const struct user_place *place)
{
	const struct marker *marker = place->marker;
	struct user_scope *scope;

	scope = arena_new(u->arena, struct user_scope);
	scope->program = program;
	scope->place = *place;
	scope->scope = (struct scope){
		.name = marker ? marker->name : place->name,
		.provider = marker ? marker->provider : NULL,
		.places = program->local,
		.in_user_space = true,
		.list = marker ? marker_list : function_list,
		.find_outer = outer_find,
		.find_global = own_global_find,
		.access = scope_access,
		.data_argument = TL_USER_DATA,
	};
	return &scope->scope;
}
