/* Finds what kernel handlers do whose result depends on the order that they ran in. */
#include "translator/place/plan.h"

/* Rows whose keys only staprun can name are not told apart until they reach it. */
static void write_note(struct use *use, bool is_tried)
{
	const struct variable *global = use->at->variable;

	if (use->how & USE_WRITES && (global->wraps || (global->size && is_tried)) &&
	    !(global->plan->key_tokens & TRAIT_USER_SYMBOL) && !global->plan->ordered_write)
		global->plan->ordered_write = use;
}

static void tried_writes_note(struct routine *r, void *unused G_GNUC_UNUSED)
{
	list_each(use, &r->uses)
		write_note(use, true);
}

static void routine_note_writes(struct unit *u, const struct routine *r)
{
	if (!r->in_kernel)
		return;
	list_each(use, &r->uses)
		write_note(use, use->in_try);
	list_each(call, &r->tried_calls)
		routine_search(u, call->function->plan, DOES_USE_GLOBAL, tried_writes_note, NULL);
}

void order_find_writes(struct unit *u)
{
	list_each(r, &u->plan->handlers)
		routine_note_writes(u, r);
	list_each(r, &u->plan->functions)
		routine_note_writes(u, r);
}

static bool use_is_stamped(const struct use *use)
{
	return use->how == USE_STORE && global_place(use->at->variable) == TL_FLUSHED;
}

/* Its callees have been counted, but for those of a cycle. */
static void routine_count_stamps(struct routine *r)
{
	unsigned count = 0;

	list_each(use, &r->uses)
		count += use_is_stamped(use) ? 1 + use->in_loop : 0;
	list_each(call, &r->calls)
		count += call->function->plan->stamps;
	list_each(call, &r->looped_calls)
		count += call->function->plan->stamps;
	r->stamps = MIN(r->recursive ? 2 * count : count, 2);
}

static void turns_give(struct routine *r, void *unused G_GNUC_UNUSED)
{
	list_each(use, &r->uses)
		use->at->variable->plan->has_turns |= use_is_stamped(use);
}

/* One handler's stores win or lose together, and in the order in which its lines are printed. */
void order_find_stamps(struct unit *u)
{
	list_each(r, &u->plan->functions)
		routine_count_stamps(r);
	list_each(handler, &u->plan->handlers) {
		routine_count_stamps(handler);
		if (handler->in_kernel && (handler->stamps > 1 || handler->deeds & DOES_PRINT))
			routine_search(u, handler, DOES_USE_GLOBAL, turns_give, NULL);
	}
	list_each(handler, &u->plan->handlers)
		list_each(use, &handler->globals)
			if (use->at->variable->plan->has_turns)
				handler->deeds |= DOES_SHARE_STAMP;
}
