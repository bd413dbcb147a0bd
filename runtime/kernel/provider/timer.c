/* A timer that samples whichever CPU it runs on. Its parameters are a period and a spread, in ns.
 */
#include "kernel/provider/ticker.h"

#include <linux/random.h>

static enum hrtimer_restart periodic_fire(struct hrtimer *timer)
{
	struct ticker *ticker = container_of(timer, struct ticker, timer);

	ticker_miss(ticker, ticker_tick(ticker));
	return HRTIMER_RESTART;
}

static int timers_arm(struct tl_hook *hooks, u32 count)
{
	for (struct tl_hook *hook = hooks; hook < hooks + count; hook++) {
		struct ticker *ticker = hook->state;

		ticker->probe = hook->probe;
		ticker->period = hook->probe->parameters[0];
		ticker->spread = hook->probe->parameters[1];
		ticker->random = get_random_u64();
		ticker_start(ticker, periodic_fire, HRTIMER_MODE_REL_HARD);
	}
	return 0;
}

static void timers_disarm(struct tl_hook *hooks, u32 count)
{
	for (u32 i = 0; i < count; i++)
		hrtimer_cancel(&((struct ticker *)hooks[i].state)->timer);
}

static u64 timer_missed(const struct tl_hook *hook)
{
	return READ_ONCE(((const struct ticker *)hook->state)->missed);
}

const struct tl_provider tl_provider_timer = {
	.state_bytes = sizeof(struct ticker),
	.arm = timers_arm,
	.disarm = timers_disarm,
	.missed = timer_missed,
	.periodic = true,
};
