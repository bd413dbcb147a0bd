/* Decides which handlers run in the kernel, and where each global lives. */
#include "translator/passes.h"
#include "translator/place/plan.h"

enum {
	SHORTEST_REPORT_NS = 1000000
};

static void handler_decide(struct routine *handler, enum handler_kind kind, const char *why,
			   struct range range)
{
	handler->kind = kind;
	handler->reason = (struct reason){ why, range };
}

static void classify_handler(struct routine *handler)
{
	const struct site *site = handler->probe->site;
	struct range range = handler->probe->range;
	bool may_be_event = site_fires_in_kernel(site);

	if (!may_be_event && site->trigger && handler->deeds & TRAIT_FLEETING)
		handler_decide(handler, HANDLER_MOVED, "it walks the kernel's tasks",
			       routine_deed_range(handler, TRAIT_FLEETING));
	else if (!may_be_event)
		handler_decide(handler, site->trigger ? HANDLER_REPORT : HANDLER_NEVER, NULL,
			       range);
	else if (!site->trigger)
		handler_decide(handler, HANDLER_EVENT, NULL, range);
	else if (handler->deeds & TRAIT_TASK)
		handler_decide(handler, HANDLER_EVENT, "it looks at the interrupted task",
			       routine_deed_range(handler, TRAIT_TASK));
	else if (site_period(site) < SHORTEST_REPORT_NS)
		handler_decide(handler, HANDLER_EVENT, "its period is under 1 ms", range);
	else
		handler_decide(handler, HANDLER_REPORT, NULL, range);
	if (handler->kind == HANDLER_REPORT && handler->deeds & DOES_CALL_BACK)
		handler_decide(handler, HANDLER_MOVED,
			       "its embedded C uses the script's globals or functions",
			       routine_deed_range(handler, DOES_CALL_BACK));
}

static void enter_kernel(struct routine *r, void *data)
{
	struct unit *u = data;

	if (r->in_kernel)
		return;
	r->in_kernel = true;
	list_each(use, &r->uses) {
		struct variable_plan *plan = use->at->variable->plan;

		plan->kernel_how |= use->how;
		list_add(u->arena, &plan->kernel_uses, use);
	}
}

static void enter_user(struct routine *r, void *unused G_GNUC_UNUSED)
{
	r->in_user = true;
}

/* The first use in the kernel that does one of these things. */
static struct range kernel_use_range(const struct variable *global, unsigned how)
{
	list_each(use, &global->plan->kernel_uses)
		if (use->how & how)
			return use->at->range;
	return global->range;
}

static void global_decide(struct variable *global, enum tl_place place, const char *why,
			  struct range range)
{
	global->plan->description.place = place;
	global->plan->reason = (struct reason){ why, range };
}

bool global_may_flush(const struct variable *global)
{
	unsigned how = global->plan->kernel_how;

	return !global->plan->ordered_write &&
	       (how == USE_STORE || how == USE_SAMPLE || !(how & ~(USE_COUNT | USE_ADD)));
}

static void classify_untouched(struct variable *global)
{
	const struct use *step_use = global->plan->step_use;

	if (!step_use)
		global_decide(global, TL_LOCAL, "no kernel handler touches it", global->range);
	else if (global->plan->late_write)
		global_decide(global, TL_LOCAL,
			      "no event handler touches it, and a report's step is lent a copy",
			      step_use->at->range);
	else
		global_decide(global, TL_CONSTANT, "a report's step reads it", step_use->at->range);
}

static void classify_folded(struct variable *global, bool in_kernel, struct range first)
{
	const struct variable_plan *plan = global->plan;

	if (plan->step_use)
		global_decide(global, TL_SHARED,
			      "a report's step reads it, to compute a write to what events use",
			      plan->step_use->at->range);
	else if (in_kernel && !plan->stays_flushed)
		global_decide(global, TL_SHARED, "--in-kernel keeps it there", first);
	else
		global_decide(global, TL_FLUSHED, "kernel handlers only fold into it", first);
}

/* Settles all but the choice between striped and shared, for which it says shared. */
static void classify_global(struct variable *global, bool in_kernel)
{
	const struct variable_plan *plan = global->plan;
	unsigned how = plan->kernel_how;
	struct range first = kernel_use_range(global, ~0u);

	if (!how)
		classify_untouched(global);
	else if (global->aggregate)
		global_decide(global, TL_FLUSHED, "it is an aggregation", first);
	else if (global_may_flush(global))
		classify_folded(global, in_kernel, first);
	else if (plan->ordered_write)
		global_decide(global, TL_SHARED,
			      global->wraps
				      ? "the order of events decides which rows it drops"
				      : "the order of events decides which of them find it full",
			      plan->ordered_write->at->range);
	else if (!(how & USE_WRITES) && !plan->late_write)
		global_decide(global, TL_CONSTANT, "kernel handlers only read it", first);
	else if (!(how & USE_WRITES))
		global_decide(global, TL_SHARED,
			      "a report changes it while kernel handlers read it",
			      plan->late_write->at->range);
	else if (how & USE_READ)
		global_decide(global, TL_SHARED, "kernel handlers write it and also read it",
			      kernel_use_range(global, USE_READ));
	else
		global_decide(global, TL_SHARED,
			      "kernel handlers change it in ways that do not merge",
			      kernel_use_range(global, how & USE_CHANGE ? USE_CHANGE : USE_STORE));
}

static void note_live_uses(struct routine *r)
{
	list_each(use, &r->uses)
		if (global_place(use->at->variable) != TL_CONSTANT)
			r->deeds |= DOES_USE_LIVE_GLOBAL;
}

static unsigned stripe_candidates(const struct variable *global)
{
	unsigned columns = 0;

	if (global_place(global) != TL_SHARED || global->plan->kernel_how & USE_WHOLE ||
	    global->wraps || global->plan->ordered_write)
		return 0;
	for (int i = 0; i < global->key_count; i++)
		columns |= (global->key_types[i] == TYPE_LONG) << i;
	return columns;
}

static void choose_stripe(struct unit *u, struct variable *global)
{
	struct variable_plan *plan = global->plan;
	unsigned varying = plan->stripe_columns & plan->varying_columns;

	if (plan->stripe_columns) {
		plan->description.stripe = __builtin_ctz(varying ? varying : plan->stripe_columns);
		global_decide(global, TL_STRIPED,
			      arena_printf(u->arena,
					   "%s, always by key %d, which they know in advance",
					   plan->reason.text, plan->description.stripe + 1),
			      plan->reason.range);
	} else if (plan->unknown_key) {
		global_decide(
			global, TL_SHARED,
			plan->has_many_keys
				? "a kernel handler uses many of its rows at once"
				: "a kernel handler does not know a key before it takes its locks",
			plan->unknown_key->range);
	} else if (global_place(global) == TL_SHARED && plan->kernel_how & USE_WHOLE) {
		global_decide(global, TL_SHARED, "a kernel handler uses many of its rows at once",
			      kernel_use_range(global, USE_WHOLE));
	}
}

static void place_globals(struct unit *u, bool in_kernel)
{
	do {
		list_each(global, &u->globals)
			classify_global(global, in_kernel);
	} while (steps_plan(u));
	list_each(r, &u->plan->functions)
		note_live_uses(r);
	deeds_spread(u);
	list_each(global, &u->globals) {
		global->plan->stripe_columns = stripe_candidates(global);
		global->plan->unknown_key = NULL;
	}
	list_each(handler, &u->plan->handlers)
		if (handler->in_kernel)
			stripes_narrow(u, handler);
	list_each(global, &u->globals)
		choose_stripe(u, global);
}

static void note_late_writes(const struct routine *report)
{
	list_each(use, &report->globals)
		if (use->how & USE_WRITES && !use->at->variable->plan->late_write)
			use->at->variable->plan->late_write = use;
}

static void explain_event(struct unit *u, const struct routine *handler)
{
	if (handler->reason.text)
		diag_note(u, handler->reason.range, "%s runs in the kernel because %s",
			  handler->probe->site->point, handler->reason.text);
}

struct check {
	struct unit *u;
	const struct routine *handler;
};

static void check_aggregation_uses(struct routine *r, void *data)
{
	const struct check *check = data;
	struct unit *u = check->u;

	list_each(use, &r->uses) {
		if (!use->at->variable->aggregate || use->how == USE_SAMPLE)
			continue;
		diag_error(
			u, use->at->range,
			"an event handler can only add to '%s', since each CPU has just a part of "
			"it; use it in a timer or in 'probe end', or make it a global",
			use->at->variable->name);
		explain_event(u, check->handler);
	}
}

static void check_handler(struct unit *u, struct routine *handler)
{
	if (!handler_is_in_kernel(handler))
		return;
	routine_search(u, handler, DOES_USE_GLOBAL, check_aggregation_uses,
		       &(struct check){ u, handler });
	if (handler->deeds & DOES_ASK_STAPRUN) {
		diag_error(
			u, routine_deed_range(handler, DOES_ASK_STAPRUN),
			"an event handler cannot wait for what only staprun knows; make this call "
			"in 'probe begin' and keep its result in a global");
		explain_event(u, handler);
	}
}

bool place_program(struct unit *u)
{
	unsigned errors = u->errors;

	survey_program(u);
	names_trace(u);
	list_each(handler, &u->plan->handlers) {
		classify_handler(handler);
		if (handler->kind == HANDLER_EVENT)
			assignments_delay(u, handler);
		if (handler_is_in_kernel(handler))
			routine_search(u, handler, 0, enter_kernel, u);
		else if (handler->kind == HANDLER_REPORT && report_runs_while_armed(handler))
			note_late_writes(handler);
	}

	sums_find_rising(u);
	intervals_find(u);
	tokens_trace(u);
	order_find_writes(u);

	/* The order of rows follows the default placement, so that --in-kernel prints the same. */
	place_globals(u, false);
	list_each(global, &u->globals)
		if (global_place(global) == TL_FLUSHED || global_place(global) == TL_STRIPED)
			global->plan->description.flags |= TL_GLOBAL_BY_KEY;
	if (u->options->in_kernel)
		place_globals(u, true);

	list_each(handler, &u->plan->handlers) {
		check_handler(u, handler);
		if (handler->in_kernel)
			holds_collect(u, handler);
		u->plan->kernel_exits |= handler->in_kernel && handler->deeds & TRAIT_EXITS;
	}
	order_find_stamps(u);
	retries_decide(u);

	steps_build(u);
	list_each(handler, &u->plan->handlers) {
		if (handler->kind == HANDLER_REPORT)
			routine_search(u, handler, 0, enter_user, NULL);
		else if (handler->kind == HANDLER_STEP)
			routine_search(u, handler, 0, enter_kernel, u);
	}
	tokens_trace(u);
	tokens_check(u);
	layout_globals(u);
	memos_plan(u);
	return u->errors == errors;
}
