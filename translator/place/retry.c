/* Which handlers may be abandoned at an absent user page, and run again once it is in. */
#include "translator/place/plan.h"

static void mark_retried(struct routine *r)
{
	if (r->retried)
		return;
	r->retried = true;
	list_each(call, &r->calls)
		mark_retried(call->function->plan);
}

void retries_decide(struct unit *u)
{
	list_each(handler, &u->plan->handlers)
		if (handler->kind == HANDLER_EVENT && handler->deeds & TRAIT_PAGES &&
		    handler->probe->site->retry_argument != SITE_NO_ARGUMENT)
			mark_retried(handler);
}
