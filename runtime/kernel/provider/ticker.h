/* A periodic interrupt that runs a handler, with the registers of what it interrupted. */
#ifndef TL_KERNEL_PROVIDER_TICKER_H
#define TL_KERNEL_PROVIDER_TICKER_H

#include "kernel/probe/provider.h"

#include <linux/hash.h>
#include <asm/irq_regs.h>

/* Any faster, and a CPU would do little else. */
#define TICKER_MIN_NS (10 * NSEC_PER_USEC)

struct ticker {
	struct hrtimer timer;
	const struct tl_probe *probe;
	u64 period, spread; /* each interval is the period, give or take up to the spread */
	u64 random;
	u64 missed;
	u64 awake_ns; /* of a profile: how long its CPU had been awake, at the last tick */
};

static inline u64 ticker_interval(struct ticker *ticker)
{
	u64 interval = ticker->period;

	if (ticker->spread) {
		ticker->random = ticker->random * 6364136223846793005ULL + GOLDEN_RATIO_64;
		interval += mul_u64_u64_shr(ticker->random, 2 * ticker->spread + 1, 64) -
			    ticker->spread;
	}
	return max_t(s64, interval, TICKER_MIN_NS);
}

/* Runs the handler and sets the next time. Returns the periods that were passed over. */
static inline u64 ticker_tick(struct ticker *ticker)
{
	tl_probe_call(ticker->probe, (u64)get_irq_regs());
	return (hrtimer_forward_now(&ticker->timer, ticker_interval(ticker)) ?: 1) - 1;
}

static inline void ticker_miss(struct ticker *ticker, u64 periods)
{
	WRITE_ONCE(ticker->missed, ticker->missed + periods);
}

static inline void ticker_start(struct ticker *ticker,
				enum hrtimer_restart (*fire)(struct hrtimer *),
				enum hrtimer_mode mode)
{
	hrtimer_setup(&ticker->timer, fire, CLOCK_MONOTONIC, mode);
	hrtimer_start(&ticker->timer, ticker_interval(ticker), mode);
}

#endif
