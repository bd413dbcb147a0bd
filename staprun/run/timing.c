#include "staprun/run/timing.h"

#include <stdlib.h>

#include "core/put.h"
#include "staprun/base/buffer.h"
#include "staprun/output/output.h"
#include "staprun/run/report.h"

void timing_add(struct run *run, u32 probe, u64 cycles)
{
	struct tl_timing *timing;

	if (!(tl_limits.flags & TL_TIMING))
		return;
	if (!run->timings)
		run->timings = calloc(run->script->probe_count, sizeof(*run->timings));
	if (!run->timings)
		return;
	timing = &run->timings[probe];
	if (!timing->hits++ || cycles < timing->min_cycles)
		timing->min_cycles = cycles;
	if (cycles > timing->max_cycles)
		timing->max_cycles = cycles;
	timing->cycles += cycles;
}

static void probe_put(const struct tl_script *script, u32 index, const struct tl_timing *timing)
{
	const struct tl_probe *probe = &script->probes[index];

	buffer_printf(
		&tl_output_text,
		"%s, (%s), hits: %lld, cycles: %lldmin/%lldavg/%lldmax, from: %s, index: %u\n",
		probe->point, report_position(script, probe->position) ?: "a library", timing->hits,
		timing->min_cycles, timing->cycles / timing->hits, timing->max_cycles, probe->name,
		index);
}

void timing_print(struct run *run)
{
	if (!(tl_limits.flags & TL_TIMING))
		return;
	tl_put_c_string(&tl_output_text, "----- probe hit report:\n");
	for (u32 i = 0; i < run->script->probe_count; i++) {
		struct tl_timing timing = run->timings ? run->timings[i] : (struct tl_timing){ 0 };

		if (!timing.hits && run->link &&
		    !run_check(run, link_timing(run->link, i, &timing)))
			return;
		if (timing.hits)
			probe_put(run->script, i, &timing);
	}
}
