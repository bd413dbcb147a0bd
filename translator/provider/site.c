#include "translator/provider/site.h"

static const struct {
	bool in_kernel, has_registers, may_retry;
} kinds[] = {
	[SITE_SESSION] = { 0 },
	[SITE_PROCFS] = { 0 },
	[SITE_TIMER] = { .in_kernel = true, .has_registers = true },
	[SITE_PROFILE] = { .in_kernel = true, .has_registers = true },
	[SITE_PERF] = { .in_kernel = true, .has_registers = true },
	[SITE_WATCHPOINT] = { .in_kernel = true, .has_registers = true },
	[SITE_TRACEPOINT] = { .in_kernel = true },
	[SITE_NETFILTER] = { .in_kernel = true },
	[SITE_KERNEL_CODE] = { .in_kernel = true, .has_registers = true },
	[SITE_SYSCALL] = { .in_kernel = true, .has_registers = true, .may_retry = true },
	[SITE_USER_CODE] = { .in_kernel = true, .has_registers = true, .may_retry = true },
	[SITE_USER_DATA] = { .in_kernel = true, .has_registers = true },
	[SITE_PROCESS] = { .in_kernel = true, .has_registers = true, .may_retry = true },
};

bool site_fires_in_kernel(const struct site *site)
{
	return kinds[site->kind].in_kernel;
}

bool site_has_registers(const struct site *site)
{
	return kinds[site->kind].has_registers;
}

bool site_may_retry(const struct site *site)
{
	return kinds[site->kind].may_retry;
}

int64_t site_period(const struct site *site)
{
	return site->kind == SITE_TIMER || site->kind == SITE_PROFILE ? site->timer.period : 0;
}

bool counter_exists(const struct unit *u, const char *name)
{
	list_each(probe, &u->probes)
		if (!g_strcmp0(probe->site->counter, name))
			return true;
	return false;
}
