#include "staprun/session/vacancy.h"

#include "staprun/run/events.h"
#include "staprun/symbols/kernel/tenancy.h"
#include "staprun/symbols/kernel/tenants.h"
#include "staprun/symbols/names.h"

void vacancies_follow(const struct tl_script *script)
{
	if (!(script->tokens & 1u << TL_TOKEN_KERNEL_SYMBOL))
		return;
	tenancy_follow();
	/* No cut brings out a token that waits in the kernel. */
	for (u32 id = 0; id < script->store_count; id++)
		if (script->stores[id]->global->place > TL_CONSTANT &&
		    script->stores[id]->global->flags & TL_GLOBAL_TOKENS)
			token_age = AGE_ANY;
}

void vacancies_serve(struct run *run, bool has_news)
{
	size_t leaving;

	if (has_news)
		kallsyms_take_news();
	leaving = tenants_count_leaving();
	if (!leaving || run_is_over(run))
		return;
	if (tenancy_fd() >= 0)
		events_cut(run);
	tenants_settle(leaving);
}
