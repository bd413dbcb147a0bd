/* Finds the tables that timers print and delete, whose last interval nothing else would show. */
#include "translator/place/plan.h"

#include <stdint.h>

static void prints_note(struct routine *r, void *unused G_GNUC_UNUSED)
{
	list_each(use, &r->uses) {
		const struct expr *print = use->at;
		s64 *rows = &print->variable->plan->description.last_rows;

		if (print->kind != EXPR_TABLE)
			continue;
		if (print->args.count && print->args.items[0]->kind == EXPR_NUMBER)
			*rows = MAX(*rows, print->args.items[0]->number);
		else
			*rows = INT64_MAX;
	}
}

static unsigned handlers_how(struct unit *u, enum tl_trigger trigger, const struct variable *global)
{
	unsigned how = 0;

	list_each(handler, &u->plan->handlers)
		if (handler->kind == HANDLER_REPORT && handler->probe->site->trigger == trigger)
			list_each(use, &handler->globals)
				how |= use->at->variable == global ? use->how : 0;
	return how;
}

static bool end_shows(struct unit *u, const struct variable *global)
{
	unsigned how = handlers_how(u, TL_TRIGGER_END, global);

	return how & USE_READ && (how & USE_WHOLE || !global->key_count);
}

void intervals_find(struct unit *u)
{
	list_each(handler, &u->plan->handlers)
		if (handler->kind == HANDLER_REPORT &&
		    handler->probe->site->trigger == TL_TRIGGER_TIMER)
			routine_search(u, handler, DOES_USE_GLOBAL, prints_note, NULL);
	list_each(global, &u->globals)
		if (global->plan->description.last_rows &&
		    (!(handlers_how(u, TL_TRIGGER_TIMER, global) & USE_DELETE) ||
		     end_shows(u, global)))
			global->plan->description.last_rows = 0;
}
