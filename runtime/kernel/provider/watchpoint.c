/* Accesses to memory, as the processor's debug registers catch them. */
#include "kernel/provider/sampler.h"

#include <linux/hw_breakpoint.h>

#include "abi/perf.h"
#include "abi/target.h"

static int watchpoint_describe(struct tl_hook *hook)
{
	const struct tl_probe *probe = hook->probe;
	struct perf_event_attr *attr = &((struct sampler *)hook->state)->attr;
	s64 place = probe->parameters[TL_WATCH_PLACE];

	hw_breakpoint_init(attr);
	attr->bp_addr = *probe->symbol ? tl_symbol_find("", probe->symbol, place) : place;
	attr->bp_len = probe->parameters[TL_WATCH_BYTES];
	attr->bp_type = probe->parameters[TL_WATCH_READS] ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W;
	return attr->bp_addr ? 0 : -ENOENT;
}

static int watchpoints_arm(struct tl_hook *hooks, u32 count)
{
	return tl_samplers_arm(hooks, count, watchpoint_describe);
}

const struct tl_provider tl_provider_watchpoint = {
	.state_bytes = sizeof(struct sampler),
	.kernel_cpu_bytes = SAMPLER_CPU_BYTES,
	.arm = watchpoints_arm,
	.disarm = tl_samplers_disarm,
	.sync = tl_samplers_sync,
	.missed = tl_sampler_missed,
};
