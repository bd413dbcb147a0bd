/*
 * The locks of resident globals. A lock is 0 when free, the holder's lock_id when one CPU has it
 * alone, and otherwise the number of its readers. A writer that is waiting for readers adds
 * TL_LOCK_WANTED, which keeps new ones out. Holders keep interrupts off, so only an NMI or a trap
 * can find its own CPU in the way.
 */
#ifndef TL_ABI_LOCK_H
#define TL_ABI_LOCK_H

#include "abi/context.h"
#include "abi/cpu.h"

#define TL_LOCK_ALONE 0x80000000u
#define TL_LOCK_WANTED 0x40000000u
/* A report's step has it, and has paused. Nobody waits for that. */
#define TL_LOCK_LASTING (~TL_LOCK_WANTED)
#define TL_LOCK_ID(cpu) (TL_LOCK_ALONE | (cpu))

struct tl_hold {
	u32 *lock;
	bool shared;
};

struct tl_holds {
	const struct tl_hold *holds;
	u32 count;
};

TL_INLINE bool tl_try_lock(u32 lock_id, struct tl_hold hold)
{
	u32 seen = hold.shared ? tl_once(*hold.lock) : 0;

	return seen < TL_LOCK_WANTED &&
	       __atomic_compare_exchange_n(hold.lock, &seen, hold.shared ? seen + 1 : lock_id,
					   false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

TL_INLINE void tl_unlock(struct tl_hold hold)
{
	if (hold.shared)
		__atomic_fetch_sub(hold.lock, 1, __ATOMIC_RELEASE);
	else
		__atomic_store_n(hold.lock, 0, __ATOMIC_RELEASE);
}

/* Two keys may fall in one stripe. Then the first hold stands for both. */
TL_INLINE bool tl_hold_repeats(const struct tl_hold *holds, u32 i)
{
	for (u32 earlier = 0; earlier < i; earlier++)
		if (holds[earlier].lock == holds[i].lock)
			return true;
	return false;
}

TL_INLINE void tl_unlock_first(const struct tl_hold *holds, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (!tl_hold_repeats(holds, i))
			tl_unlock(holds[i]);
}

/* A kernel that checks its locking has to see interrupts go off and on. */
TL_ASIDE u64 tl_interrupts_off_checked(void);
TL_ASIDE u64 tl_interrupts_restore_checked(u64 interrupts);

#if defined(TL_LOCKDEP) && TL_LOCKDEP
#define tl_interrupts_off() tl_call_aside(tl_interrupts_off_checked, 0, 0)
#define tl_interrupts_restore(flags) tl_call_aside(tl_interrupts_restore_checked, flags, 0)
#endif

/* A lock does not say who its readers are. This tells a handler that interrupts one of them. */
TL_INLINE void tl_note_reading(struct tl_context *c, const struct tl_hold *holds, u32 count,
			       bool reading)
{
	bool any = false;

#pragma GCC unroll 4
	for (u32 i = 0; i < count; i++)
		any |= holds[i].shared;
	if (!any)
		return;
	tl_barrier();
	c->reading = reading;
	tl_barrier();
}

/*
 * Takes the locks that do not repeat, by rising address, waiting no longer than the limits allow.
 * If it gives up it holds none, has counted a lost event, has taken back the handler's records,
 * and returns 0.
 */
TL_ASIDE u64 tl_lock_wait(struct tl_context *c, const struct tl_holds *holds);

/*
 * Takes all or none. Trying in any order cannot deadlock, so only the slow path sorts. It gets a
 * copy in `spill`, which lets the compiler keep the fast path's holds in registers.
 */
TL_INLINE bool tl_lock_all(struct tl_context *c, const struct tl_hold *holds, u32 count,
			   struct tl_hold *spill, u64 *interrupts)
{
	u32 taken = 0;

	*interrupts = tl_interrupts_off();
	tl_note_reading(c, holds, count, true);
#pragma GCC unroll 4
	for (; taken < count; taken++)
		if (!tl_hold_repeats(holds, taken) &&
		    tl_unlikely(!tl_try_lock(c->lock_id, holds[taken])))
			break;
	if (tl_likely(taken == count))
		return true;

	struct tl_holds all = { spill, count };

	for (u32 i = 0; i < count; i++)
		spill[i] = holds[i];
	tl_unlock_first(spill, taken);
	if (tl_call_aside(tl_lock_wait, c, &all))
		return true;
	tl_interrupts_restore(*interrupts);
	return false;
}

TL_INLINE void tl_unlock_all(struct tl_context *c, const struct tl_hold *holds, u32 count,
			     u64 interrupts)
{
	tl_unlock_first(holds, count);
	tl_note_reading(c, holds, count, false);
	tl_interrupts_restore(interrupts);
}

#endif
