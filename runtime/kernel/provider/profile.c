/* A timer on every CPU. Its parameter is a period in ns, or 0 for that of the kernel's tick. */
#include "kernel/provider/ticker.h"

#include <linux/cpuhotplug.h>
#include <linux/kernel_stat.h>
#include <linux/percpu.h>
#include <linux/tick.h>

/* This bounds the time with interrupts off. */
#define PROFILE_MOST_REPEATS 64

struct profile {
	struct ticker __percpu *tickers;
	u64 missed; /* once the tickers are gone */
};

static struct tl_hook *all_hooks;
static u32 hook_count;
static int hotplug_state;

static struct ticker *profile_ticker(const struct tl_hook *hook, unsigned int cpu)
{
	return per_cpu_ptr(((struct profile *)hook->state)->tickers, cpu);
}

/* A kernel that keeps no such accounts gives constants, so there a CPU never seems to sleep. */
static u64 profile_awake_ns(void)
{
	int cpu = smp_processor_id();
	u64 asleep_us = get_cpu_idle_time_us(cpu, NULL) + get_cpu_iowait_time_us(cpu, NULL);

	return ktime_get_ns() - asleep_us * NSEC_PER_USEC;
}

/*
 * A sleeping CPU may be woken periods late, as a busy host does to a guest's. The samples that it
 * slept through would all have been this one, so they are taken now. Only those that could have
 * come while it was awake are lost.
 */
static enum hrtimer_restart profile_fire(struct hrtimer *timer)
{
	struct ticker *ticker = container_of(timer, struct ticker, timer);
	u64 late = ticker_tick(ticker), awake_ns = profile_awake_ns(), slept = 0;

	if (late && is_idle_task(current)) {
		u64 awake = div64_u64(max_t(s64, awake_ns - ticker->awake_ns, 0), ticker->period);

		slept = min_t(u64, late - min(late, awake), PROFILE_MOST_REPEATS);
	}
	ticker->awake_ns = awake_ns;
	ticker_miss(ticker, late - slept);
	while (slept--)
		tl_probe_call(ticker->probe, (u64)get_irq_regs());
	return HRTIMER_RESTART;
}

/* These two run on that CPU. Left alone, the timers of one that goes offline would move. */
static int profile_cpu_start(unsigned int cpu)
{
	for (u32 i = 0; i < hook_count; i++) {
		struct ticker *ticker = profile_ticker(&all_hooks[i], cpu);

		ticker->probe = all_hooks[i].probe;
		ticker->period = ticker->probe->parameters[0] ?: TICK_NSEC;
		ticker->awake_ns = profile_awake_ns();
		ticker_start(ticker, profile_fire, HRTIMER_MODE_REL_PINNED_HARD);
	}
	return 0;
}

static int profile_cpu_stop(unsigned int cpu)
{
	for (u32 i = 0; i < hook_count; i++)
		hrtimer_cancel(&profile_ticker(&all_hooks[i], cpu)->timer);
	return 0;
}

static int profiles_arm(struct tl_hook *hooks, u32 count)
{
	all_hooks = hooks;
	hook_count = count;
	for (u32 i = 0; i < count; i++) {
		struct profile *profile = hooks[i].state;

		profile->tickers = alloc_percpu(struct ticker);
		if (!profile->tickers)
			return -ENOMEM;
	}
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "tapline/profile:online",
					  profile_cpu_start, profile_cpu_stop);
	return hotplug_state < 0 ? tl_hook_failed(hooks, hotplug_state) : 0;
}

static u64 profile_missed(const struct tl_hook *hook)
{
	const struct profile *profile = hook->state;
	u64 missed = profile->missed;
	int cpu;

	if (profile->tickers)
		for_each_possible_cpu(cpu)
			missed += READ_ONCE(profile_ticker(hook, cpu)->missed);
	return missed;
}

static void profiles_disarm(struct tl_hook *hooks, u32 count)
{
	if (hotplug_state > 0)
		cpuhp_remove_state(hotplug_state);
	for (u32 i = 0; i < count; i++) {
		struct profile *profile = hooks[i].state;

		profile->missed = profile_missed(&hooks[i]);
		free_percpu(profile->tickers);
		profile->tickers = NULL;
	}
}

const struct tl_provider tl_provider_profile = {
	.state_bytes = sizeof(struct profile),
	.kernel_cpu_bytes = sizeof(struct ticker),
	.arm = profiles_arm,
	.disarm = profiles_disarm,
	.missed = profile_missed,
	.periodic = true,
};
