/* What the script reads and writes, as it was written. */
#include "translator/pass/names.h"
#include "translator/pass/prune.h"
#include "translator/pass/statistic.h"
#include "translator/tree/use.h"
#include "translator/variables/reduce.h"
#include "translator/tree/bpftrace.h"

#include <string.h>

enum {
	/* Each hint looks at every name, so they are rationed. */
	MAX_HINTS = 200
};

struct usage {
	unsigned uses;
	struct range read, write; /* the first of each in the user's own code */
};

struct review {
	struct unit *u;
	GHashTable *usages;
	int hints;
};

static struct usage *usage_get(struct review *r, const struct variable *variable)
{
	struct usage *usage = g_hash_table_lookup(r->usages, variable);

	if (!usage) {
		usage = arena_new(r->u->arena, struct usage);
		g_hash_table_insert(r->usages, (void *)variable, usage);
	}
	return usage;
}

/* An alias sets variables for whoever may want them. */
static bool range_is_in_alias(struct range range)
{
	for (const struct origin *origin = range.origin; origin; origin = origin->use.origin)
		if (!strcmp(origin->what, "alias"))
			return true;
	return false;
}

static void use_note(const struct use *use, void *data)
{
	struct review *r = data;
	const struct expr *e = use->at;
	unsigned how = (use->how & USE_WRITES) | (use->is_consulted ? USE_READ : 0);

	if (e->kind == EXPR_SAMPLE && !e->args.items[0]->variable->is_global) {
		const struct expr *local = e->args.items[0];

		diag_error(r->u, local->range, "a statistic must be a global; add 'global %s'",
			   local->text);
		usage_get(r, local->variable)->uses |= USE_READ;
	}
	if (e->kind == EXPR_CALL && !e->function && range_is_users(e->range))
		names_report_call(r->u, e);
	if (e->kind == EXPR_OPERATOR && !target_operator(e->text))
		statistic_check(r->u, e);
	if (e->kind != EXPR_VARIABLE)
		return;

	struct usage *usage = usage_get(r, e->variable);

	if (e->args.count && !e->variable->is_global) {
		diag_error(r->u, e->range, "an array must be a global; add 'global %s'", e->text);
		how = USE_READ | USE_STORE;
	}
	usage->uses |= how;
	if ((how & USE_READ) && !usage->read.source && range_is_users(e->range))
		usage->read = e->range;
	if ((how & USE_ASSIGNS) && !usage->write.source && range_is_users(e->range) &&
	    !range_is_in_alias(e->range))
		usage->write = e->range;
}

static void variable_offer(struct review *r, struct suggestion *suggestion,
			   const struct variable *variable, unsigned wanted)
{
	if (!variable->is_synthetic &&
	    ((usage_get(r, variable)->uses & wanted) || variable->initial))
		suggestion_offer(suggestion, variable->name);
}

/* A near name among the variables in sight that have the use which this one lacks. */
static const char *variable_hint(struct review *r, const char *name, unsigned wanted,
				 const variable_list *locals, const struct function *function)
{
	struct suggestion suggestion = { .wanted = name };

	if (r->hints++ > MAX_HINTS)
		return "";
	if (function)
		list_each(parameter, &function->parameters)
			suggestion_offer(&suggestion, parameter->name);
	if (locals)
		list_each(local, locals)
			variable_offer(r, &suggestion, local, wanted);
	list_each(global, &r->u->globals)
		if (!global->is_private || range_is_users(global->range))
			variable_offer(r, &suggestion, global, wanted);
	return suggestion_hint(r->u, &suggestion, "");
}

static void local_review(struct review *r, const struct variable *local, const struct probe *probe,
			 const struct function *function)
{
	const struct usage *usage = usage_get(r, local);
	const variable_list *locals = probe ? &probe->locals : &function->locals;

	if (local->is_synthetic || (probe && probe->value == local))
		return;
	if (usage->read.source && !(usage->uses & USE_WRITES))
		diag_warning(
			r->u, usage->read, "'%s' is read but never set%s", local->name,
			bpftrace_hint(r->u, BPFTRACE_VARIABLE, local->name)
				?: variable_hint(r, local->name, USE_WRITES, locals, function));
	else if (usage->write.source && !(usage->uses & USE_READ))
		diag_warning(r->u, usage->write, "'%s' is set but never read%s", local->name,
			     variable_hint(r, local->name, USE_READ, locals, function));
}

static void global_review(struct review *r, struct variable *global)
{
	struct unit *u = r->u;
	const struct usage *usage = usage_get(r, global);
	bool is_read = usage->uses & USE_READ;

	if (*global->name == '@' && !global->aggregate) {
		aggregation_report_unassigned(
			u, global->range, global->name,
			variable_hint(r, global->name, USE_ASSIGNS, NULL, NULL));
		return;
	}
	if (global->is_synthetic || !range_is_users(global->range))
		return;
	if (!usage->uses)
		diag_warning(u, global->range, "the global '%s' is never used", global->name);
	else if (is_read && !global->initial && !(usage->uses & (USE_ASSIGNS | USE_RECEIVE)))
		diag_warning(u, usage->read.source ? usage->read : global->range,
			     "'%s' is read but never set%s", global->name,
			     variable_hint(r, global->name, USE_ASSIGNS, NULL, NULL));
	/* As in SystemTap, a script that deletes from a global is taken to be looking after it. */
	global->displayed = global->aggregate ? !is_read
					      : usage->uses && !(usage->uses & ~USE_ASSIGNS) &&
							!u->options->no_global_display;
}

void usage_review(struct unit *u)
{
	g_autoptr(GHashTable) usages = g_hash_table_new(NULL, NULL);
	struct review r = { .u = u, .usages = usages };

	list_each(probe, &u->probes)
		stmt_uses(probe->body, use_note, &r);
	list_each(function, &u->functions)
		stmt_uses(function->body, use_note, &r);
	list_each(global, &u->globals)
		global_review(&r, global);
	list_each(probe, &u->probes)
		list_each(local, &probe->locals)
			local_review(&r, local, probe, NULL);
	list_each(function, &u->functions)
		list_each(local, &function->locals)
			local_review(&r, local, NULL, function);
}
