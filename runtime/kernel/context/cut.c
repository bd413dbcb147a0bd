/*
 * Ending an epoch. A buffer is sealed only by whoever has entered its context, so a cut falls
 * between two handlers. The next handler to enter makes the cut, or else an interrupt that is sent
 * for the purpose; a context that is busy, or has no spare, is left for the next round.
 *
 * Handlers that take no lock may fall on either side. One that follows another through a lock must
 * not fall before it, so it looks again once it has its locks. The cut is announced to every
 * context before the epoch advances, and so one flag of its own is all that it has to look at.
 */
#include "kernel/context/lane.h"

#include <linux/cpu.h>
#include <linux/smp.h>

static u64 current_epoch, announced_epoch;

u64 tl_cut_epoch(void)
{
	return smp_load_acquire(&current_epoch);
}

/* Records that the running handler has made are not published yet, and go with the new epoch. */
static bool lane_catch_up(struct tl_lane *lane, u64 epoch, bool urgent)
{
	struct tl_channel *channel = lane->channel;

	if (channel->epoch == epoch)
		return true;
	if (!tl_buffer_flush(lane, urgent))
		return false;
	WRITE_ONCE(channel->epoch_start, channel->ring_head);
	/* The seal and the start before the epoch; pairs with cut_lanes_pending(), and staprun. */
	smp_store_release(&channel->epoch, epoch);
	return true;
}

void tl_cut_attend(struct tl_lane *lane)
{
	u64 epoch = tl_cut_epoch();

	if (!lane_catch_up(lane, epoch, false))
		return;
	/* A stop or a cut that we do not see after this will set the flag after it. */
	xchg(&lane->context.attention, 0);
	if (READ_ONCE(tl_stop_cause) || READ_ONCE(announced_epoch) != epoch)
		WRITE_ONCE(lane->context.attention, 1);
}

/* It has folded nothing yet, and buffer.c has kept a spare for this. */
TL_ASIDE u64 tl_handler_locked(struct tl_context *c, u64 is_event)
{
	if (READ_ONCE(tl_stop_cause) && is_event && !tl_lane_of(c)->has_exited) {
		tl_ring_take_back(c);
		return 0;
	}
	lane_catch_up(tl_lane_of(c), tl_cut_epoch(), true);
	if (c->stamp)
		tl_ring_restamp(c);
	return 1;
}

void tl_cut_announce(void)
{
	WRITE_ONCE(announced_epoch, current_epoch + 1);
	tl_attend_everywhere();
}

void tl_cut_advance(void)
{
	/* The flags before the epoch; pairs with the taking of any lock by one who has seen it. */
	smp_store_release(&current_epoch, announced_epoch);
}

static u32 cut_lanes_pending(int cpu)
{
	u32 pending = 0;

	for (u32 depth = 0; depth < TL_DEPTHS; depth++)
		pending += smp_load_acquire(&tl_cpus[cpu]->lanes[depth].channel->epoch) !=
			   current_epoch;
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
		tl_cut_announce();
		tl_cut_advance();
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
