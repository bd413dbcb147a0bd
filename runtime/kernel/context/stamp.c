/*
 * The stamps that put records and plain stores in order. They are the processor's counter for as
 * long as that can be trusted. Then they are the kernel's clock, from above any count.
 */
#include "kernel/context/lane.h"

#include <linux/delay.h>
#include <linux/sched/signal.h>
#include <linux/suspend.h>
#include <linux/timekeeping.h>

#include "kernel/arch.h"

#define MOMENT_NS 5000
#define MOMENT_TRIES 3

bool tl_stamp_is_cycles __read_mostly;

/* The clock may be coarse, and a CPU's stores may be merged in any order, so no two are equal. */
TL_ASIDE u64 tl_stamp_slow(void)
{
	static DEFINE_PER_CPU(u64, latest);
	u64 stamp = max(TL_STAMP_OF_CLOCK | ktime_get_mono_fast_ns(), this_cpu_read(latest) + 1);

	this_cpu_write(latest, stamp);
	return stamp;
}

/* The counter starts again from 0 after some kinds of sleep. */
static int stamps_before_sleep(struct notifier_block *block, unsigned long event, void *unused)
{
	WRITE_ONCE(tl_stamp_is_cycles, false);
	return NOTIFY_DONE;
}

static struct notifier_block sleep_notifier;

void tl_stamps_start(void)
{
	tl_stamp_is_cycles = tl_cycles_are_stable();
	sleep_notifier.notifier_call = stamps_before_sleep;
	register_pm_notifier(&sleep_notifier);
}

void tl_stamps_stop(void)
{
	if (sleep_notifier.notifier_call)
		unregister_pm_notifier(&sleep_notifier);
	sleep_notifier.notifier_call = NULL;
}

static bool stores_share_stamps(void)
{
	for (u32 id = 0; id < tl_module.global_count; id++)
		if (tl_module.globals[id] && tl_module.globals[id]->fields & TL_TALLY_TURN)
			return true;
	return false;
}

/* Waits for the handlers that have, or may yet get, a stamp up to this one. */
static void stamp_outlast(u64 stamp)
{
	int cpu;

	/* Entering a context has no barrier, so it takes a moment to be seen. */
	udelay(1);
	for_each_possible_cpu(cpu)
		for (u32 depth = 0; depth < TL_DEPTHS; depth++) {
			struct tl_context *c = &tl_cpus[cpu]->lanes[depth].context;

			/* Pairs with tl_publish_records(), which comes before leaving. */
			while (smp_load_acquire(&c->busy) && READ_ONCE(c->stamp) <= stamp &&
			       !fatal_signal_pending(current))
				cond_resched();
		}
}

/*
 * A handler that is still running may have an older stamp than lines which are ready. That only
 * shows if it also stores, since it would be printed after them while its stores lost to theirs.
 */
struct tl_moment tl_moment_take(void)
{
	struct tl_moment now;
	int tries = MOMENT_TRIES;

	if (!tl_cycles_are_stable())
		WRITE_ONCE(tl_stamp_is_cycles, false);
	preempt_disable();
	/* An interrupt or the hypervisor may come between the two. */
	do {
		now.time = ktime_get_mono_fast_ns();
		now.stamp = tl_stamp();
	} while (ktime_get_mono_fast_ns() - now.time > MOMENT_NS && --tries);
	preempt_enable();
	if (tl_module.prints && stores_share_stamps())
		stamp_outlast(now.stamp);
	return now;
}
