#include "user/growth.h"

#include <pthread.h>
#include <stdatomic.h>

#include "core/bytes.h"
#include "user/clock.h"
#include "user/headroom.h"

/* A small script never has to ask. */
#define FREE_BYTES (3 << 20)
/* The queues take a buffer of any size, and nobody counts the kernel's names. */
#define MARGIN_BYTES (8 << 20)
#define RETRY_NS (100 * NS_PER_MS)

static struct {
	atomic_ullong taken;
	atomic_ullong cleared[GROWTH_NEEDS]; /* what `taken` may reach without asking */
	atomic_bool refused;
	pthread_mutex_t lock; /* over the rest */
	u64 whole, retry_time;
} growth = { .lock = PTHREAD_MUTEX_INITIALIZER };

u64 growth_prospect(void)
{
	return headroom_read("/proc") / 2;
}

/*
 * In sixteenths of what we have and could get. To sort rows takes up to three fifths of their size
 * again, and the queues take up to two sixteenths. By the time that a report grows, those are in
 * use.
 */
static const u8 shares[GROWTH_NEEDS] = {
	[GROWTH_COLLECTING] = 7,
	[GROWTH_NAMING] = 9,
	[GROWTH_REPORTING] = 13,
};

static u64 allowance(enum growth_need need)
{
	u64 margin = need == GROWTH_COLLECTING ? tl_least(growth.whole, MARGIN_BYTES) : 0;

	return (growth.whole - margin) / 16 * shares[need];
}

static bool growth_clear(u64 taken, u64 bytes, enum growth_need need)
{
	u64 now = clock_monotonic_ns(), wanted = taken + bytes;
	bool allowed;

	pthread_mutex_lock(&growth.lock);
	if (now >= growth.retry_time)
		growth.whole = taken + headroom_read("/proc");
	allowed = wanted <= allowance(need);
	/* Others grow too, so an answer is good for only so much. */
	if (allowed)
		growth.cleared[need] = wanted + tl_least(allowance(need) - wanted, wanted) / 8;
	else if (now >= growth.retry_time)
		growth.retry_time = now + RETRY_NS;
	pthread_mutex_unlock(&growth.lock);
	return allowed;
}

bool growth_take(u64 bytes, enum growth_need need)
{
	u64 taken = atomic_fetch_add(&growth.taken, bytes);

	if (taken + bytes <= FREE_BYTES || taken + bytes <= growth.cleared[need] ||
	    growth_clear(taken, bytes, need))
		return true;
	growth_return(bytes);
	growth.refused = true;
	return false;
}

void growth_return(u64 bytes)
{
	atomic_fetch_sub(&growth.taken, bytes);
}

bool growth_was_refused(void)
{
	return growth.refused;
}
