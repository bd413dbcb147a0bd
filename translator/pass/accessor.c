#include "translator/pass/accessor.h"
#include "translator/pass/names.h"
#include "translator/tree/tree.h"

#include <string.h>

static struct expr *parameter_new(struct unit *u, struct function *accessor, const char *name)
{
	return expr_variable(u, accessor->range, function_add_parameter(u, accessor, name));
}

static struct function *accessor_new(struct unit *u, const char *macro, struct expr *global,
				     bool sets)
{
	struct range range = global->range;
	struct function *accessor =
		arena_make(u->arena, struct function, macro, range, .accessed = global,
			   .body = stmt_new(u, STMT_BLOCK, range));
	struct expr *e = sets ? expr_make(u, EXPR_ASSIGN, range, global,
					  parameter_new(u, accessor, "value"), NULL)
			      : global;

	list_add(u->arena, &accessor->body->stmts,
		 stmt_of(u, sets ? STMT_EXPR : STMT_RETURN, range, e));
	list_add(u->arena, &u->functions, accessor);
	return accessor;
}

static void global_report(struct unit *u, struct range range, const char *name)
{
	struct suggestion suggestion = { .wanted = name };

	list_each(global, &u->globals)
		if (range_is_users(global->range))
			suggestion_offer(&suggestion, global->name);
	diag_error(u, range, "there is no global '%s'%s", name,
		   suggestion.best ? suggestion_hint(u, &suggestion, "") : "; declare it");
}

static void pragma_take(struct unit *u, struct function *function, const struct pragma *pragma)
{
	const char *name = pragma->name;
	bool sets = pragma->writes;
	const char *macro = arena_printf(u->arena, "STAP_GLOBAL_%s_%s", sets ? "SET" : "GET", name);
	struct range range = pragma->range;
	struct variable *global = names_global(u, name, range, false);

	list_each(call, &function->accesses)
		if (!strcmp(call->text, macro))
			return;
	if (!global) {
		global_report(u, range, name);
		return;
	}

	struct expr *call = expr_new(u, EXPR_CALL, range);

	call->text = macro;
	call->function = accessor_new(u, macro, expr_variable(u, range, global), sets);
	call->function->first_use = function->first_use;
	list_add(u->arena, &function->accesses, call);
	if (sets)
		function->traits &= ~TRAIT_PURE;
}

void accessors_make(struct unit *u, struct function *function)
{
	list_each(pragma, &function->pragmas.list)
		pragma_take(u, function, pragma);
}

void accessor_add_keys(struct unit *u, struct function *accessor)
{
	struct expr *global = accessor->accessed;
	struct variable *value = accessor->parameters.count ? accessor->parameters.items[0] : NULL;

	accessor->parameters.count = 0;
	for (int i = 1; i <= global->variable->key_count; i++)
		list_add(u->arena, &global->args,
			 parameter_new(u, accessor, arena_printf(u->arena, "key%d", i)));
	if (value)
		list_add(u->arena, &accessor->parameters, value);
}
