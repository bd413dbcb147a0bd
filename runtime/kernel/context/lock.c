/* Waiting for the locks of resident globals. */
#include "kernel/context/lane.h"

#include <linux/timekeeping.h>

#include "kernel/context/lock.h"

#define LOCK_SPINS_PER_TRY 32
/* perf lowers every user's sampling rate, for good, if its NMIs are slow. */
#define LOCK_NMI_PATIENCE_NS (10 * NSEC_PER_USEC)

DEFINE_PER_CPU(u32, tl_trap_nmi_count);

struct waiter {
	u32 lock_id;
	bool interrupted_reader; /* so this CPU may be among a lock's readers */
	u64 tries, patience;
};

u64 tl_lock_patience_ns(void)
{
	return (u64)tl_limits.lock_tries * tl_limits.lock_delay_us * NSEC_PER_USEC;
}

static struct waiter waiter_describe(struct tl_context *c)
{
	struct waiter waiter = { .lock_id = c->lock_id, .tries = tl_limits.lock_tries };

	waiter.patience = tl_lock_patience_ns();
	for (const struct tl_lane *outer = tl_cpus[c->cpu]->lanes; outer < tl_lane_of(c); outer++)
		waiter.interrupted_reader |= READ_ONCE(outer->context.reading);
	if (tl_in_true_nmi()) {
		waiter.tries = 0;
		waiter.patience = min_t(u64, waiter.patience, LOCK_NMI_PATIENCE_NS);
	}
	return waiter;
}

/* The first of the holds on the lowest lock above that of `previous`, or NULL. */
static const struct tl_hold *lock_next(const struct tl_hold *holds, u32 count, bool sorted,
				       const struct tl_hold *previous)
{
	const struct tl_hold *next = previous ? previous + 1 : holds;

	if (sorted)
		return next < holds + count ? next : NULL;
	next = NULL;
	for (u32 i = 0; i < count; i++)
		if ((!previous || holds[i].lock > previous->lock) &&
		    (!next || holds[i].lock < next->lock))
			next = &holds[i];
	return next;
}

/* Waiting can help only after -EBUSY. With -EDEADLK, we have interrupted a holder. */
static int lock_attempt(const struct waiter *waiter, struct tl_hold hold)
{
	u32 seen = READ_ONCE(*hold.lock), readers = seen & ~TL_LOCK_WANTED;

	if (seen == TL_LOCK_LASTING)
		return -ETIME;
	if (seen & TL_LOCK_ALONE)
		return seen == waiter->lock_id ? -EDEADLK : -EBUSY;
	if (hold.shared) {
		/* The writer that wants it may be waiting for the reader that we interrupted. */
		if (seen & TL_LOCK_WANTED && !waiter->interrupted_reader)
			return -EBUSY;
		return try_cmpxchg_acquire(hold.lock, &seen, seen + 1) ? 0 : -EBUSY;
	}
	if (!readers)
		return try_cmpxchg_acquire(hold.lock, &seen, waiter->lock_id) ? 0 : -EBUSY;
	if (waiter->interrupted_reader)
		return -EDEADLK;
	if (!(seen & TL_LOCK_WANTED))
		cmpxchg_relaxed(hold.lock, seen, seen | TL_LOCK_WANTED);
	return -EBUSY;
}

/*
 * Gives up only when both the tries and the time have run out. A virtual CPU can lose much time
 * without having tried at all.
 */
static int lock_spin(const struct waiter *waiter, struct tl_hold hold)
{
	u64 since = 0;

	for (u64 tries = 0;; tries++) {
		for (u32 spin = 0; spin < LOCK_SPINS_PER_TRY; spin++) {
			int err = lock_attempt(waiter, hold);

			if (err != -EBUSY)
				return err;
			cpu_relax();
		}
		if (!tries)
			since = ktime_get_mono_fast_ns();
		if (tries >= waiter->tries &&
		    (s64)(ktime_get_mono_fast_ns() - since) >= (s64)waiter->patience)
			return -EBUSY;
	}
}

int tl_locks_take(struct tl_context *c, const struct tl_hold *holds, u32 count, bool sorted)
{
	const struct tl_hold *hold = lock_next(holds, count, sorted, NULL), *taken;
	struct waiter waiter = waiter_describe(c);
	int err = 0;

	tl_note_reading(c, holds, count, true);
	while (hold && (tl_try_lock(c->lock_id, *hold) || !(err = lock_spin(&waiter, *hold))))
		hold = lock_next(holds, count, sorted, hold);
	if (!hold)
		return 0;
	/* Any other writer that is waiting will say so again. */
	if (!hold->shared)
		__atomic_fetch_and(hold->lock, ~TL_LOCK_WANTED, __ATOMIC_RELAXED);
	for (taken = lock_next(holds, count, sorted, NULL); taken != hold;
	     taken = lock_next(holds, count, sorted, taken))
		tl_unlock(*taken);
	tl_note_reading(c, holds, count, false);
	return err;
}

TL_ASIDE u64 tl_lock_wait(struct tl_context *c, const struct tl_holds *holds)
{
	int err = tl_locks_take(c, holds->holds, holds->count, false);

	if (!err)
		return 1;
	tl_ring_take_back(c);
	tl_lose(c, err == -EDEADLK ? TL_LOST_REENTRY : TL_LOST_LOCK, 1);
	return 0;
}

TL_ASIDE u64 tl_interrupts_off_checked(void)
{
	unsigned long interrupts;

	local_irq_save(interrupts);
	return interrupts;
}

TL_ASIDE u64 tl_interrupts_restore_checked(u64 interrupts)
{
	unsigned long flags = interrupts;

	local_irq_restore(flags);
	return 0;
}
