/* What a name after a dollar sign means in the handler in hand. */
#include "translator/arch/arch.h"
#include "translator/lookup/sources.h"
#include "translator/provider/site.h"
#include "translator/variables/reduction.h"

#include <string.h>

static bool in_return(const struct reduction *r)
{
	return r->scope && r->scope->returns && !r->in_entry;
}

bool target_needs_entry(struct reduction *r, const struct expr *target)
{
	struct scope_variables variables;
	const struct scope_variable *variable;

	if (!in_return(r) || r->scope->keeps_parameters)
		return false;
	if (!strcmp(target->text, "$parms") || !strcmp(target->text, "$vars"))
		return true;
	variables = scope_list(r->u, r->scope, EFFORT_PARAMETERS);
	variable = scope_find(&variables, target->text);
	return variable && variable->role == ROLE_PARAMETER;
}

static bool is_registers(const struct expr *e)
{
	return e->kind == EXPR_TARGET && !strcmp(e->text, "ptregs");
}

const char *member_name(struct unit *u, const struct expr *whole, const char *name)
{
	return is_registers(whole) ? u->arch->registers->member_name(name) : name;
}

bool target_is_instruction_pointer(struct unit *u, const struct expr *e)
{
	return e->kind == EXPR_MEMBER && is_registers(e->args.items[0]) &&
	       !strcmp(member_name(u, e->args.items[0], e->text),
		       u->arch->registers->instruction_member);
}

static struct location registers_locate(struct reduction *r, struct range range)
{
	const char *failure;
	const struct ctype *type = type_find(r->u, "struct pt_regs *", "kernel", &failure);
	struct location location;

	if (!type)
		return location_invalid(r->u, "%s", failure);
	if (!r->probe || !site_has_registers(r->probe->site) ||
	    (r->scope && r->scope->partial_registers))
		return location_value(type, library_call(r, range, KNOWN_PTREGS, NULL));
	/* An ordinary pointer, since a timer may find that there are no registers. */
	location = location_value(type, expr_argument(r->u, SITE_REGS_ARGUMENT));
	return location_clone(r->u, &location, range);
}

static struct expr *text_read(struct reduction *r, const struct expr *target)
{
	struct expr *address = location_read(r->u, target_locate(r, target), target->range);

	if (address->kind == EXPR_INVALID)
		return address;
	return library_call(r, target->range,
			    r->scope->in_user_space ? KNOWN_USER_STRING : KNOWN_KERNEL_STRING,
			    address, NULL);
}

struct expr *target_string(struct reduction *r, const struct expr *target)
{
	struct scope_variables variables;
	const struct scope_variable *variable;
	enum known function = !strcmp(target->text, "process_name") ? KNOWN_EXECNAME
			      : !strcmp(target->text, "image_name") ? KNOWN_IMAGE_NAME
								    : KNOWN_NONE;

	if (!function && !g_str_has_prefix(target->text, "arg"))
		return NULL;
	variables = scope_list(r->u, r->scope, EFFORT_PARAMETERS);
	variable = scope_find(&variables, target->text);
	if (variable)
		return variable->is_text ? text_read(r, target) : NULL;
	return function ? library_call(r, target->range, function, NULL) : NULL;
}

static const char *variables_hint(struct unit *u, const struct scope_variables *variables,
				  const char *name)
{
	struct suggestion nearest = { .wanted = name };
	g_autoptr(GString) all = g_string_new(NULL);
	const char *hint;

	list_each(variable, &variables->list) {
		suggestion_offer(&nearest, variable->name);
		if (scope_find(variables, variable->name) == variable)
			g_string_append_printf(all, "%s$%s", all->len ? ", " : "; it has ",
					       variable->name);
	}
	hint = suggestion_hint(u, &nearest, "$");
	if (*hint)
		return hint;
	return arena_printf(u->arena, "%s%s%s", all->str, variables->lacking ? "; " : "",
			    variables->lacking ? variables->lacking : "");
}

static struct location target_missing(struct reduction *r, const struct scope_variables *variables,
				      const char *name)
{
	if (!r->probe)
		return location_invalid(r->u, "no probe calls this function, so it has no '$%s'",
					name);
	if (!strcmp(name, "return") && r->scope && r->scope->returns && !variables->lacking)
		return location_invalid(r->u, "%s returns no value", r->scope->name);
	if (!strcmp(name, "return") && !(r->scope && r->scope->returns))
		return location_invalid(r->u, "only a .return probe has '$return'");
	return location_invalid(r->u, "%s has no variable '$%s'%s",
				r->scope ? r->scope->name : r->probe->site->point, name,
				variables_hint(r->u, variables, name));
}

static struct location variable_locate(struct reduction *r, const struct scope_variable *variable,
				       struct range range)
{
	if (variable->role == ROLE_RESULT && r->in_entry)
		return location_invalid(r->u, "'$return' is not known yet at the function's entry");
	if (variable->location.kind == LOCATION_INVALID)
		return location_invalid(r->u, "'$%s' cannot be read here: %s", variable->name,
					variable->location.failure);
	return global_resolve(r, variable->location, range);
}

struct location target_locate(struct reduction *r, const struct expr *target)
{
	struct scope_variables variables = scope_list(r->u, r->scope, EFFORT_PARAMETERS);
	const struct scope_variable *variable = scope_find(&variables, target->text);
	struct location outer;

	if (!variable && is_registers(target))
		return registers_locate(r, target->range);
	/* Libraries try several names for a parameter, which must not cost a search of DWARF. */
	if (!variable && !r->in_defined) {
		variables = scope_list(r->u, r->scope, EFFORT_EVERYTHING);
		variable = scope_find(&variables, target->text);
	}
	if (variable)
		return variable_locate(r, variable, target->range);
	if (r->scope && r->scope->find_outer &&
	    r->scope->find_outer(r->u, r->scope, target->text,
				 r->in_defined ? EFFORT_PARAMETERS : EFFORT_EVERYTHING, &outer))
		return global_resolve(r, outer, target->range);
	return target_missing(r, &variables, target->text);
}

static unsigned summary_roles(const char *name)
{
	static const struct {
		const char *name;
		unsigned roles;
	} summaries[] = {
		{ "parms", 1 << ROLE_PARAMETER },
		{ "locals", 1 << ROLE_LOCAL },
		{ "vars", 1 << ROLE_PARAMETER | 1 << ROLE_LOCAL },
		{ "return", 1 << ROLE_RESULT },
	};

	for (unsigned i = 0; i < G_N_ELEMENTS(summaries); i++)
		if (!strcmp(name, summaries[i].name))
			return summaries[i].roles;
	return 0;
}

static struct expr *summary_make(struct reduction *r, const struct expr *target, int depth)
{
	const char *name = target->text + 1;
	unsigned roles = summary_roles(name);
	struct scope_variables variables;

	if (!r->scope)
		return expr_invalid(r->u, target->range, "%s has no target variables, so no '$$%s'",
				    r->probe ? r->probe->site->point : "a function", name);
	if (!strcmp(name, "name"))
		return expr_string(r->u, target->range, r->scope->name);
	if (!strcmp(name, "system") && r->scope->system)
		return expr_string(r->u, target->range, r->scope->system);
	if (!strcmp(name, "provider") && r->scope->provider)
		return expr_string(r->u, target->range, r->scope->provider);
	if (!roles)
		return expr_invalid(r->u, target->range,
				    "there is no '$$%s'; try $$parms, $$locals, $$vars or $$return",
				    name);
	if (roles == 1 << ROLE_RESULT && !in_return(r))
		return expr_invalid(r->u, target->range, "only a .return probe has '$$return'");
	variables = scope_list(r->u, r->scope,
			       roles & 1 << ROLE_LOCAL ? EFFORT_EVERYTHING : EFFORT_PARAMETERS);
	if (roles == 1 << ROLE_LOCAL && variables.lacking)
		return expr_invalid(r->u, target->range, "%s", variables.lacking);
	return pretty_list(r, &variables, roles, depth, target->range);
}

static void string_mark(struct expr *e, void *unused G_GNUC_UNUSED)
{
	e->of_site = e->kind == EXPR_STRING || e->kind == EXPR_PRINT;
}

struct expr *target_summary(struct reduction *r, const struct expr *target, int depth)
{
	struct expr *summary = summary_make(r, target, depth);

	expr_walk(summary, &(struct visitor){ .after_expr = string_mark });
	return summary;
}
