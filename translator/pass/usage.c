/* What the script reads and writes, as it was written. */
#include "translator/pass/names.h"
#include "translator/pass/prune.h"
#include "translator/pass/statistic.h"
#include "translator/pass/use.h"
#include "translator/variables/reduce.h"

#include <string.h>

enum {
	/* Each hint looks at every name, so they are rationed. */
	MAX_HINTS = 200
};

struct usage {
	unsigned uses;
	struct range read, write; /* the first of each in the user's own code */
};

struct survey {
	struct unit *u;
	GHashTable *usages;
	int hints;
};

static struct usage *usage_get(struct survey *s, const struct variable *variable)
{
	struct usage *usage = g_hash_table_lookup(s->usages, variable);

	if (!usage) {
		usage = arena_new(s->u->arena, struct usage);
		g_hash_table_insert(s->usages, (void *)variable, usage);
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

static void use_note(struct expr *e, unsigned use, void *data)
{
	struct survey *s = data;

	if (e->kind == EXPR_SAMPLE && !e->args.items[0]->variable->is_global) {
		const struct expr *local = e->args.items[0];

		diag_error(s->u, local->range, "a statistic must be a global; add 'global %s'",
			   local->text);
		usage_get(s, local->variable)->uses |= USE_READ;
	}
	if (e->kind == EXPR_CALL && !e->function && range_is_users(e->range))
		names_report_call(s->u, e);
	if (e->kind == EXPR_OPERATOR && !target_operator(e->text))
		statistic_check(s->u, e);
	if (e->kind != EXPR_VARIABLE)
		return;

	struct usage *usage = usage_get(s, e->variable);

	if (e->args.count && !e->variable->is_global) {
		diag_error(s->u, e->range, "an array must be a global; add 'global %s'", e->text);
		use = USE_READ | USE_WRITE;
	}
	usage->uses |= use;
	if ((use & USE_READ) && !usage->read.source && range_is_users(e->range))
		usage->read = e->range;
	if ((use & USE_WRITE) && !usage->write.source && range_is_users(e->range) &&
	    !range_is_in_alias(e->range))
		usage->write = e->range;
}

static void variable_offer(struct survey *s, struct suggestion *suggestion,
			   const struct variable *variable, unsigned wanted)
{
	if (!variable->is_synthetic &&
	    ((usage_get(s, variable)->uses & wanted) || variable->initial))
		suggestion_offer(suggestion, variable->name);
}

/* A near name among the variables in sight that have the use which this one lacks. */
static const char *variable_hint(struct survey *s, const char *name, unsigned wanted,
				 const struct probe *probe, const struct function *function)
{
	struct suggestion suggestion = { .wanted = name };

	if (s->hints++ > MAX_HINTS)
		return "";
	if (probe)
		list_each(local, &probe->locals)
			variable_offer(s, &suggestion, local, wanted);
	if (function) {
		list_each(parameter, &function->parameters)
			suggestion_offer(&suggestion, parameter->name);
		list_each(local, &function->locals)
			variable_offer(s, &suggestion, local, wanted);
	}
	list_each(global, &s->u->globals)
		if (!global->is_private || range_is_users(global->range))
			variable_offer(s, &suggestion, global, wanted);
	return suggestion_hint(s->u, &suggestion, "");
}

static void local_review(struct survey *s, const struct variable *local, const struct probe *probe,
			 const struct function *function)
{
	const struct usage *usage = usage_get(s, local);

	if (local->is_synthetic || (probe && probe->value == local))
		return;
	if (usage->read.source && !(usage->uses & USE_CHANGE))
		diag_warning(s->u, usage->read, "'%s' is read but never set%s", local->name,
			     variable_hint(s, local->name, USE_CHANGE, probe, function));
	else if (usage->write.source && !(usage->uses & USE_READ))
		diag_warning(s->u, usage->write, "'%s' is set but never read%s", local->name,
			     variable_hint(s, local->name, USE_READ, probe, function));
}

static void global_review(struct survey *s, struct variable *global)
{
	struct unit *u = s->u;
	const struct usage *usage = usage_get(s, global);
	bool is_read = usage->uses & USE_READ;

	if (*global->name == '@' && !global->aggregate) {
		aggregation_report_unassigned(
			u, global->range, global->name,
			variable_hint(s, global->name, USE_WRITE, NULL, NULL));
		return;
	}
	if (global->is_synthetic || !range_is_users(global->range))
		return;
	if (!usage->uses)
		diag_warning(u, global->range, "the global '%s' is never used", global->name);
	else if (is_read && !global->initial && !(usage->uses & (USE_WRITE | USE_RECEIVE)))
		diag_warning(u, usage->read.source ? usage->read : global->range,
			     "'%s' is read but never set%s", global->name,
			     variable_hint(s, global->name, USE_WRITE, NULL, NULL));
	/* As in SystemTap, a script that deletes from a global is taken to be looking after it. */
	global->displayed = global->aggregate
				    ? !is_read
				    : usage->uses == USE_WRITE && !u->options->no_global_display;
}

void usage_survey(struct unit *u)
{
	g_autoptr(GHashTable) usages = g_hash_table_new(NULL, NULL);
	struct survey s = { .u = u, .usages = usages };

	list_each(probe, &u->probes)
		stmt_uses(probe->body, use_note, &s);
	list_each(function, &u->functions)
		stmt_uses(function->body, use_note, &s);
	list_each(global, &u->globals)
		global_review(&s, global);
	list_each(probe, &u->probes)
		list_each(local, &probe->locals)
			local_review(&s, local, probe, NULL);
	list_each(function, &u->functions)
		list_each(local, &function->locals)
			local_review(&s, local, NULL, function);
}
