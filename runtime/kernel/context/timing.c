/* Under -t: how often each probe's handler ran, and what it cost. */
#include "kernel/context/lane.h"

/* Each context has a row of these, so that it can count without a lock. */
static struct tl_timing *timing_table;

static size_t timing_row_bytes(void)
{
	return L1_CACHE_ALIGN(array_size(tl_module.probe_count, sizeof(*timing_table)));
}

static size_t timing_table_bytes(void)
{
	return array3_size(nr_cpu_ids, TL_DEPTHS, timing_row_bytes());
}

static struct tl_timing *timing_row(u32 context)
{
	return (void *)timing_table + context * timing_row_bytes();
}

static void timing_add(struct tl_timing *sum, const struct tl_timing *part)
{
	if (!part->hits)
		return;
	sum->min_cycles = sum->hits ? min(sum->min_cycles, part->min_cycles) : part->min_cycles;
	sum->max_cycles = max(sum->max_cycles, part->max_cycles);
	sum->cycles += part->cycles;
	sum->hits += part->hits;
}

void tl_count_hit(struct tl_context *c, const struct tl_probe *probe, u64 cycles)
{
	struct tl_timing hit = {
		.hits = 1,
		.cycles = cycles,
		.min_cycles = cycles,
		.max_cycles = cycles,
	};
	u32 depth = tl_lane_of(c) - tl_cpus[c->cpu]->lanes;

	if (timing_table)
		timing_add(timing_row(c->cpu * TL_DEPTHS + depth) + probe->number, &hit);
}

int tl_timing_get(struct tl_timing *timing)
{
	u64 probe = timing->probe;

	if (!timing_table || probe >= tl_module.probe_count)
		return -EINVAL;
	*timing = (struct tl_timing){ .probe = probe };
	for (u32 context = 0; context < nr_cpu_ids * TL_DEPTHS; context++)
		timing_add(timing, timing_row(context) + probe);
	return 0;
}

int tl_timing_create(void)
{
	if (!(tl_limits.flags & TL_TIMING))
		return 0;
	timing_table = tl_memory_alloc(timing_table_bytes(), NUMA_NO_NODE);
	return timing_table ? 0 : -ENOMEM;
}

void tl_timing_destroy(void)
{
	tl_memory_free(timing_table, timing_table_bytes());
}
