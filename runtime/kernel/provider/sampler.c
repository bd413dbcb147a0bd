#include "kernel/provider/sampler.h"

#include <linux/cpuhotplug.h>
#include <linux/workqueue.h>

/* What the kernel puts in hw.interrupts when it silences an event until the next tick. */
#define SAMPLER_THROTTLED (~0ULL)

/* It runs a clock no faster than this. */
#define SAMPLER_LEAST_NS 10000

static DEFINE_MUTEX(samplers_lock);
static struct sampler *samplers; /* of all providers, in the order of arming */
static struct sampler **samplers_end = &samplers;
static struct cpumask cpus_returned;
static int hotplug_state;

/* A silenced event does not even count, but a clock's samples follow from the time. */
static noinline void sampler_pause(struct sampler *sampler)
{
	const struct perf_event_attr *attr = &sampler->attr;

	if (attr->type == PERF_TYPE_SOFTWARE && !sampler->process && !sampler->program &&
	    (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK))
		this_cpu_write(sampler->cpus->paused_at, ktime_get_mono_fast_ns());
	else
		atomic64_inc(&sampler->pauses);
}

static noinline void sampler_resume(struct sampler *sampler, struct sampler_cpu *slot, u64 period)
{
	u64 due = DIV64_U64_ROUND_CLOSEST(ktime_get_mono_fast_ns() - slot->paused_at,
					  max_t(u64, period, SAMPLER_LEAST_NS));

	slot->paused_at = 0;
	/* The last is the one that ends the pause. */
	atomic64_add(due - !!due, &sampler->missed);
}

static void sampler_fire(struct perf_event *event, struct perf_sample_data *data,
			 struct pt_regs *regs)
{
	struct sampler *sampler = event->overflow_handler_context;

	if (unlikely(this_cpu_read(sampler->cpus->paused_at)))
		sampler_resume(sampler, this_cpu_ptr(sampler->cpus), event->hw.sample_period);
	if (unlikely(event->hw.interrupts == SAMPLER_THROTTLED))
		sampler_pause(sampler);
	if (!sampler_wants_current(sampler))
		return;
	if (event->attr.type == PERF_TYPE_BREAKPOINT)
		return tl_probe_call_from_trap(sampler->probe, regs);
	tl_probe_call(sampler->probe, (u64)regs);
}

static void sampler_close(struct sampler *sampler, int cpu)
{
	struct sampler_cpu *slot = per_cpu_ptr(sampler->cpus, cpu);
	struct perf_event *event = xchg(&slot->event, NULL);
	u64 period;

	if (!event)
		return;
	period = event->hw.sample_period;
	perf_event_release_kernel(event);
	if (slot->paused_at)
		sampler_resume(sampler, slot, period);
}

static int sampler_open(struct sampler *sampler, int cpu)
{
	struct sampler_cpu *slot = per_cpu_ptr(sampler->cpus, cpu);
	struct perf_event *event =
		perf_event_create_kernel_counter(&sampler->attr, cpu, NULL, sampler_fire, sampler);

	if (IS_ERR(event) && !cpu_online(cpu))
		return 0;
	if (IS_ERR(event))
		return event == ERR_PTR(-ENOENT) ? -EOPNOTSUPP : PTR_ERR(event);
	slot->mark = 0;
	/* The mark comes before the event; pairs with the load of whoever reads the count. */
	smp_store_release(&slot->event, event);
	/* So the kernel marks a pinned event that finds no counter free. */
	return event->state == PERF_EVENT_STATE_ERROR ? -ENOSPC : 0;
}

/* The events of a CPU that has been offline are dead. */
static void samplers_renew(struct work_struct *work)
{
	int cpu;

	mutex_lock(&samplers_lock);
	for_each_possible_cpu(cpu) {
		if (!cpumask_test_and_clear_cpu(cpu, &cpus_returned))
			continue;
		for (struct sampler *sampler = samplers; sampler; sampler = sampler->next) {
			if (!sampler->hook->armed)
				continue;
			sampler_close(sampler, cpu);
			if (sampler_open(sampler, cpu))
				atomic64_inc(&sampler->missed);
		}
	}
	mutex_unlock(&samplers_lock);
}

static DECLARE_WORK(renewal, samplers_renew);

/* Making an event may take the hotplug lock, which is held now. */
static int cpu_returned(unsigned int cpu)
{
	cpumask_set_cpu(cpu, &cpus_returned);
	schedule_work(&renewal);
	return 0;
}

static void sampler_stop(struct sampler *sampler)
{
	int cpu;

	for_each_possible_cpu(cpu)
		sampler_close(sampler, cpu);
}

static int sampler_start(struct tl_hook *hook)
{
	struct sampler *sampler = hook->state;
	int cpu, err;

	sampler->attr.size = sizeof(sampler->attr);
	sampler->attr.pinned = true;
	sampler->hook = hook;
	sampler->probe = hook->probe;
	*samplers_end = sampler;
	samplers_end = &sampler->next;
	sampler->cpus = alloc_percpu(struct sampler_cpu);
	if (!sampler->cpus)
		return -ENOMEM;
	for_each_online_cpu(cpu) {
		err = sampler_open(sampler, cpu);
		if (err) {
			sampler_stop(sampler);
			return err;
		}
	}
	/* Pairs with the loads of handlers that are already running, and read counters. */
	smp_store_release(&hook->armed, true);
	return 0;
}

int tl_samplers_arm(struct tl_hook *hooks, u32 count, int (*describe)(struct tl_hook *hook))
{
	int err = 0;

	if (hotplug_state <= 0)
		hotplug_state = cpuhp_setup_state_nocalls(
			CPUHP_AP_ONLINE_DYN, "tapline/perf:online", cpu_returned, NULL);
	if (hotplug_state < 0)
		return hotplug_state;
	mutex_lock(&samplers_lock);
	for (struct tl_hook *hook = hooks; hook < hooks + count && !err && !tl_stop_is_due();
	     hook++) {
		err = describe(hook) ?: sampler_start(hook);
		if (err)
			err = tl_hook_failed(hook, err);
	}
	mutex_unlock(&samplers_lock);
	return err;
}

/* The providers disarm together, so the first ends the renewals of all. */
void tl_samplers_disarm(struct tl_hook *hooks, u32 count)
{
	if (hotplug_state > 0)
		cpuhp_remove_state_nocalls(hotplug_state);
	hotplug_state = 0;
	cancel_work_sync(&renewal);
	for (struct tl_hook *hook = hooks; hook < hooks + count; hook++) {
		if (hook->armed)
			sampler_stop(hook->state);
		WRITE_ONCE(hook->armed, false);
	}
}

void tl_samplers_sync(void)
{
	synchronize_rcu();
	for (; samplers; samplers = samplers->next)
		free_percpu(samplers->cpus);
}

u64 tl_sampler_missed(const struct tl_hook *hook)
{
	return atomic64_read(&((struct sampler *)hook->state)->missed);
}
