/*
 * Decides what each report does at its cut. Its writes to resident globals are made by its step,
 * in the kernel, and so whatever they are computed from has to be there too. Where that cannot be,
 * the write is *late*: it acts as a second handler, at the report's end.
 */
#include "translator/place/slice.h"

static bool global_is_live(const struct variable *global)
{
	return global_place(global) > TL_CONSTANT;
}

static bool events_write(const struct variable *global)
{
	return global_is_live(global) && global->plan->kernel_how & USE_WRITES;
}

static const struct late_write *late_write_find(const struct routine *report,
						const struct variable *global)
{
	list_each(late, &report->late_writes)
		if (late->use->at->variable == global)
			return late;
	return NULL;
}

/* What a step lacks to do this with a global, or NULL. */
static const char *use_obstacle(struct unit *u, const struct routine *report, const struct use *use)
{
	const struct variable *global = use->at->variable;
	const struct variable_plan *plan = global->plan;
	bool has_keys = use->at->args.count || use->how != USE_CHANGE;

	if (global->aggregate)
		return arena_printf(u->arena, "the aggregation '%s'", global->name);
	if ((use->how & USE_READ && plan->tokens & TRAIT_USER_SYMBOL) ||
	    (has_keys && plan->key_tokens & (global_is_live(global) ? TRAIT_USER_SYMBOL : ~0u)))
		return arena_printf(u->arena, "the symbols or stacks in '%s', which staprun names",
				    global->name);
	if (plan->stays_flushed || (use->how & USE_WRITES && late_write_find(report, global)))
		return arena_printf(u->arena, "'%s', which staprun computes", global->name);
	return NULL;
}

static struct reason slice_obstacle(struct unit *u, const struct slice *slice)
{
	list_each(use, &slice->uses) {
		const char *need = use_obstacle(u, slice->report, use);

		if (need)
			return (struct reason){ need, use->at->range };
	}
	list_each(call, &slice->primitives) {
		if (call->function->traits & TRAIT_USER_SYMBOL)
			return (struct reason){ "a user-space name", call->range };
		if (call->function->traits & TRAIT_USER)
			return (struct reason){ "a function that only staprun has", call->range };
	}
	return (struct reason){ 0 };
}

static bool write_is_early(const struct routine *report, const struct use *use)
{
	return use->how & USE_WRITES && global_is_live(use->at->variable) &&
	       !late_write_find(report, use->at->variable);
}

static struct slice *early_writes_slice(struct unit *u, struct routine *report)
{
	LIST(struct variable) globals = { 0 };

	list_each(use, &report->globals)
		if (write_is_early(report, use))
			list_add(u->arena, &globals, use->at->variable);
	return slice_make(u, report, globals.items, globals.count);
}

/* Each write is judged alone, unless a `shared` obstacle is given. Returns whether any was late. */
static bool late_writes_add(struct unit *u, struct routine *report, const struct reason *shared)
{
	int before = report->late_writes.count;

	list_each(use, &report->globals) {
		if (!write_is_early(report, use))
			continue;

		struct reason need =
			shared ? *shared
			       : slice_obstacle(u, slice_make(u, report, &use->at->variable, 1));

		if (need.text)
			list_add(u->arena, &report->late_writes,
				 arena_make(u->arena, struct late_write, use, need));
	}
	return report->late_writes.count > before;
}

static struct slice *report_slice(struct unit *u, struct routine *report)
{
	for (report->late_writes.count = 0;;) {
		struct slice *slice = early_writes_slice(u, report);
		struct reason obstacle = slice_obstacle(u, slice);

		if (!obstacle.text)
			return slice;
		if (!late_writes_add(u, report, NULL))
			late_writes_add(u, report, &obstacle);
	}
}

/* Adding to a global, without a look at it, takes nothing from what events have written. */
static bool late_write_overwrites(const struct use *use)
{
	return events_write(use->at->variable) && use->how != USE_SAMPLE &&
	       use->how & ~(USE_COUNT | USE_ADD);
}

static bool report_has_cut(const struct routine *r)
{
	return r->kind == HANDLER_REPORT && report_runs_while_armed(r);
}

/* A global that is resident only for the sake of steps goes back, and those steps do without. */
static bool report_release_globals(struct unit *u, const struct routine *report)
{
	list_each(late, &report->late_writes) {
		struct variable *global = late->use->at->variable;

		if (!late_write_overwrites(late->use) || !global_may_flush(global))
			continue;
		global->plan->stays_flushed = true;
		list_each(other, &u->globals)
			other->plan->step_use = NULL;
		return true;
	}
	return false;
}

bool steps_plan(struct unit *u)
{
	bool changed = false;

	list_each(report, &u->plan->handlers) {
		if (!report_has_cut(report))
			continue;

		const struct slice *slice = report_slice(u, report);

		if (report_release_globals(u, report))
			return true;
		list_each(use, &slice->uses) {
			struct variable_plan *plan = use->at->variable->plan;

			changed |= !plan->step_use;
			plan->step_use = plan->step_use ?: use;
		}
	}
	return changed;
}

static void late_write_refuse(struct unit *u, const struct late_write *late)
{
	diag_error(
		u, late->use->at->range,
		"this could overwrite what events write to '%s' while the handler runs; only add "
		"to it, or leave a request in a global that events read and act on",
		late->use->at->variable->name);
	diag_note(
		u, late->need.range,
		"it cannot be done at the instant of the report, because it depends on %s; it can "
		"if that is a plain global of numbers or strings",
		late->need.text);
}

/* Room for an enum use_kind of each global. */
static unsigned *uses_by_number(struct unit *u)
{
	return arena_array(u->arena, unsigned, u->globals.count + 1);
}

static void uses_note(unsigned *hows, const struct routine *handler)
{
	list_each(use, &handler->globals)
		hows[use->at->variable->plan->number] |= use->how;
}

/* What still uses each global after an exit(), and after an error. */
struct endings {
	unsigned *exit, *error;
};

static struct endings endings_find(struct unit *u)
{
	struct endings endings = { uses_by_number(u), uses_by_number(u) };

	list_each(handler, &u->plan->handlers) {
		enum tl_trigger trigger = handler->probe->site->trigger;

		if (trigger == TL_TRIGGER_END || trigger == TL_TRIGGER_ERROR)
			uses_note(endings.exit, handler);
		if (trigger == TL_TRIGGER_ERROR)
			uses_note(endings.error, handler);
	}
	list_each(global, &u->globals) {
		endings.exit[global->plan->number] |= global->displayed ? USE_READ : 0;
		if (endings.exit[global->plan->number] && events_write(global))
			global->plan->description.flags |= TL_GLOBAL_OUTLASTS;
	}
	return endings;
}

/*
 * staprun's copy of a global that events only read is always right. Of one that they write, the
 * report gets a copy if it looks at it, or if its writes have to be made on top of that copy.
 */
static unsigned global_roles(const struct routine *report, const struct variable *global,
			     unsigned how, bool in_step, bool outlasts)
{
	bool is_late = late_write_find(report, global);
	unsigned roles = in_step ? TL_ROLE_LOCKED : 0;

	if (global_place(global) == TL_LOCAL)
		return in_step ? TL_ROLE_LENT : 0;
	if (!global_is_live(global))
		return 0;
	if (!events_write(global))
		return roles | (is_late ? TL_ROLE_REPLACED : 0);
	if (is_late)
		roles |= TL_ROLE_ADDED;
	else if (how & USE_READ || (how && (outlasts || global->size)))
		roles |= TL_ROLE_COPIED;
	if (roles & TL_ROLE_COPIED || outlasts)
		roles |= TL_ROLE_LOCKED | TL_ROLE_FROZEN;
	return roles | (how || outlasts ? TL_ROLE_CLEARED : 0);
}

static void role_add(struct unit *u, struct routine *report, struct variable *global,
		     unsigned roles)
{
	if (!roles)
		return;
	list_add(u->arena, &report->roles, arena_make(u->arena, struct casting, global, roles));
	if (roles & TL_ROLE_FROZEN && global->key_count)
		global->plan->description.flags |= TL_GLOBAL_FREEZES;
	global->plan->is_lent |= global_place(global) == TL_LOCAL;
}

static bool report_meets_events(const struct routine *report)
{
	list_each(use, &report->globals) {
		const struct variable *global = use->at->variable;

		if (global_place(global) == TL_FLUSHED || events_write(global) ||
		    (global_is_live(global) && use->how & USE_WRITES))
			return true;
	}
	return report->deeds & TRAIT_EXITS;
}

static void report_build(struct unit *u, struct routine *report, struct endings endings)
{
	const struct slice *slice = report_slice(u, report);
	const unsigned *outlasts = report->deeds & TRAIT_EXITS ? endings.exit : endings.error;
	unsigned *hows = uses_by_number(u), *in_step = uses_by_number(u);

	report->cuts = report_meets_events(report);
	if (!report->cuts)
		return;
	list_each(use, &report->globals) {
		const struct variable *global = use->at->variable;

		report->sees_names |=
			global_place(global) == TL_FLUSHED &&
			(global->plan->tokens | global->plan->key_tokens) & TRAIT_USER_SYMBOL;
	}
	list_each(late, &report->late_writes)
		if (late_write_overwrites(late->use))
			late_write_refuse(u, late);
	uses_note(hows, report);
	list_each(use, &slice->uses)
		in_step[use->at->variable->plan->number] = use->how;
	list_each(global, &u->globals) {
		unsigned number = global->plan->number;

		role_add(u, report, global,
			 global_roles(report, global, hows[number], in_step[number],
				      outlasts[number]));
	}
	if (slice->uses.count)
		slice_split(u, slice);
}

/* While no probe is armed, staprun's copies are the true ones. */
static void moved_build(struct unit *u, struct routine *report)
{
	unsigned *hows = uses_by_number(u);

	uses_note(hows, report);
	list_each(global, &u->globals) {
		unsigned how = global_is_resident(global) ? hows[global->plan->number] : 0;

		role_add(u, report, global,
			 (how ? TL_ROLE_LENT : 0) | (how & USE_WRITES ? TL_ROLE_COPIED : 0));
	}
}

void steps_build(struct unit *u)
{
	struct endings endings = endings_find(u);
	bool names_user_code = false;

	list_each(report, &u->plan->handlers) {
		names_user_code |= (report->deeds & TRAIT_USER_SYMBOL) != 0;
		if (report_has_cut(report))
			report_build(u, report, endings);
		else if (report->kind == HANDLER_MOVED)
			moved_build(u, report);
	}
	/* staprun then looks through them for what it may not forget. */
	list_each(global, &u->globals)
		if (names_user_code && global_is_live(global) && global->key_count)
			global->plan->description.flags |= TL_GLOBAL_FREEZES;
}
