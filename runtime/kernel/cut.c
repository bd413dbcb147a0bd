/*
 * Ending an epoch. A buffer is sealed only by whoever has entered its context, so a cut falls
 * between two handlers. The next handler to enter makes the cut, or else an interrupt that is sent
 * for the purpose; a context that is busy, or has no spare, is left for the next round.
 */
#include "kernel/runtime.h"

#include <linux/cpu.h>
#include <linux/smp.h>

static u64 current_epoch;

void tl_cut_attend(struct tl_lane *lane)
{
	u64 epoch = READ_ONCE(current_epoch);

	if (lane->epoch != epoch) {
		if (!tl_buffer_flush(lane))
			return;
		/* The seal before the epoch; pairs with cut_lanes_pending(). */
		smp_store_release(&lane->epoch, epoch);
	}
	/* A stop or a cut that we do not see after this will set the flag after it. */
	xchg(&lane->context.attention, 0);
	if (READ_ONCE(tl_stop_cause) || READ_ONCE(current_epoch) != epoch)
		WRITE_ONCE(lane->context.attention, 1);
}

static u32 cut_lanes_pending(int cpu)
{
	u32 pending = 0;

	for (u32 depth = 0; depth < TL_DEPTHS; depth++)
		pending += smp_load_acquire(&tl_cpus[cpu]->lanes[depth].epoch) != current_epoch;
	return pending;
}

static bool cut_is_due(int cpu, void *unused)
{
	return cut_lanes_pending(cpu);
}

static void cut_this_cpu(void *unused)
{
	tl_lanes_visit_idle(tl_cpus[smp_processor_id()], tl_cut_attend);
}

int tl_cut(struct tl_cut *cut)
{
	int cpu;

	if (cut->epoch == current_epoch) {
		WRITE_ONCE(current_epoch, cut->epoch + 1);
		tl_attend_everywhere();
	} else if (cut->epoch + 1 != current_epoch) {
		return -EINVAL;
	}

	cut->pending = 0;
	cpus_read_lock();
	on_each_cpu_cond(cut_is_due, cut_this_cpu, NULL, true);
	for_each_possible_cpu(cpu) {
		if (!cpu_online(cpu))
			tl_lanes_visit_idle(tl_cpus[cpu], tl_cut_attend);
		cut->pending += cut_lanes_pending(cpu);
	}
	cpus_read_unlock();
	return 0;
}
