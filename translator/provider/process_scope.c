/* The target variables of a place in a user program. */
#include "abi/target.h"
#include "translator/call/call.h"
#include "translator/call/convention.h"
#include "translator/dwarf/program.h"
#include "translator/program/program.h"
#include "translator/provider/process.h"
#include "translator/tree/tree.h"

#include <string.h>

struct user_scope {
	struct scope scope;
	struct program *program;
	struct user_place place;
	/* Worked out on first use, from the function's instructions. */
	const struct call *call;
	struct scope_variables results;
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

static void call_find(struct unit *u, struct user_scope *scope, const struct code_point *code)
{
	struct debug_access access = scope_access(&scope->scope);

	if (scope->call)
		return;
	scope->call = call_examine(u, scope->program, code, &access);
	if (scope->place.returns)
		call_results(scope->call, &scope->results);
}

static int arguments_find(struct unit *u, const struct scope *base)
{
	const struct user_scope *scope = (const struct user_scope *)base;

	return go_arguments(u, scope->program, scope->place.address);
}

static int goroutine_number_find(const struct scope *base)
{
	return go_number_offset(((const struct user_scope *)base)->program);
}

static void plain_result_add(struct unit *u, const struct user_scope *scope,
			     struct scope_variables *out)
{
	const struct ctype *word = convention_word(u, scope->program->is_32_bit);
	struct location location = convention_result(u, word, TL_USER_REGS);

	if (arguments_find(u, &scope->scope) > TL_ARGUMENTS_GO)
		location = location_invalid(
			u, "Go may return it on the stack, and no DWARF says where");
	else if (!scope->place.is_plt &&
		 symbol_may_lose_result(u, scope->program, scope->place.address))
		location = location_invalid(
			u,
			"the compiler may have left it out of this clone; returnval() has the register");
	scope_add(u, out, "return", ROLE_RESULT, word, location);
}

static void results_add(struct unit *u, const struct user_scope *scope, struct scope_variables *out)
{
	list_each(result, &scope->results.list)
		list_add(u->arena, &out->list, result);
	out->result = scope->results.result;
}

static bool loads_vector(const struct expr *e)
{
	return e->kind == EXPR_LOAD && e->access.space == SPACE_VECTOR;
}

static bool location_has_vector(const struct location *location)
{
	bool found = location->kind == LOCATION_MEMORY && location->space == SPACE_VECTOR;

	list_each(piece, &location->pieces)
		found |= location_has_vector(piece);
	return found || expr_any(location->expr, loads_vector);
}

/* Where the handler runs, a variable may not be as it is at the place that DWARF describes. */
static void variable_correct(struct unit *u, const struct user_place *place,
			     struct scope_variable *variable)
{
	const struct ctype *type = variable->location.type;
	bool is_this = variable->role == ROLE_PARAMETER && !strcmp(variable->name, "this");

	if (!location_found(&variable->location))
		return;
	if (place->has_spoiled_vectors && location_has_vector(&variable->location))
		variable->location = location_invalid(
			u, "the probe comes after an instruction that changes vector registers");
	else if (is_this && place->has_unknown_this)
		variable->location = location_invalid(
			u, "calls through a virtual base run a copy that has yet to adjust it");
	else if (is_this && place->this_offset)
		variable->location = location_value(
			type, expr_with(u, OP_ADD,
					location_read(u,
						      location_clone(u, &variable->location,
								     (struct range){ 0 }),
						      (struct range){ 0 }),
					place->this_offset));
	variable->location.type = type;
}

static void function_list(struct unit *u, const struct scope *base, enum effort effort,
			  struct scope_variables *out)
{
	struct user_scope *scope = (struct user_scope *)base;
	const struct code_point *code = code_find(u, scope);
	struct debug_access access = scope_access(base);
	bool returns = scope->place.returns;
	bool wants_locals = !returns && (effort == EFFORT_EVERYTHING || scope->place.code);

	if (!code) {
		if (returns && !scope->results.list.count)
			plain_result_add(u, scope, &scope->results);
		results_add(u, scope, out);
		out->lacking = scope->place.is_plt || program_debug(u, scope->program)
				       ? "no DWARF describes it, so try int_arg() or pointer_arg()"
				       : program_debug_lacking(u, scope->program,
							       "int_arg() and pointer_arg() work "
							       "here, but variables need");
		return;
	}
	debug_variables(code, &access, 1 << ROLE_PARAMETER | wants_locals << ROLE_LOCAL, out);
	if (point_is_entry(code)) {
		call_find(u, scope, code);
		call_parameters(scope->call, out);
		out->is_32_bit = scope->program->is_32_bit;
	}
	list_each(variable, &out->list)
		variable_correct(u, &scope->place, variable);
	results_add(u, scope, out);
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
	struct user_scope *scope =
		arena_make(u->arena, struct user_scope, .program = program, .place = *place);

	scope->scope = (struct scope){
		.name = marker ? marker->name : place->name,
		.provider = marker ? marker->provider : NULL,
		.places = program->local,
		.in_user_space = true,
		.list = marker ? marker_list : function_list,
		.find_outer = outer_find,
		.find_global = own_global_find,
		.access = scope_access,
		.arguments = arguments_find,
		.goroutine_number = goroutine_number_find,
		.returns = place->returns,
		.data_argument = TL_USER_DATA,
	};
	return &scope->scope;
}
