/* Arming and disarming the script's event probes, a provider at a time. */
#include "kernel/context/lane.h"

#include <linux/sched/signal.h>

#include "kernel/probe/probes.h"
#include "kernel/probe/provider.h"

#define LINGERING_PATIENCE (HZ / 2)

struct probe_group {
	struct probe_group *next;
	const struct tl_provider *provider;
	size_t bytes;
	u32 count;
	struct tl_hook hooks[]; /* and then their states */
};

static struct probe_group *probe_groups;
static struct tl_arm arm_outcome;
static bool probes_tried, probes_armed, lingering_began;
static DECLARE_COMPLETION(lingering_done);

int tl_hook_failed(const struct tl_hook *hook, int error)
{
	if (hook->probe->optional && error != -ESTALE && error != -ENOMEM) {
		arm_outcome.skipped++;
		return 0;
	}
	if (!arm_outcome.failed)
		arm_outcome.failed = hook->probe->number + 1;
	return error;
}

u64 tl_arm_rehearsal(void)
{
	return arm_outcome.rehearsal;
}

bool tl_script_has_stopped(void)
{
	return READ_ONCE(tl_stop_cause);
}

/* staprun cannot run the handler of a signal, and so stop the script, until its request returns. */
bool tl_stop_is_due(void)
{
	unsigned long pending = READ_ONCE(current->pending.signal.sig[0]) |
				READ_ONCE(current->signal->shared_pending.signal.sig[0]);

	cond_resched();
	if (pending & arm_outcome.stop_signals || fatal_signal_pending(current))
		tl_stop(TL_STOP_ASKED);
	return tl_script_has_stopped();
}

static bool group_exists(const struct tl_provider *provider)
{
	for (const struct probe_group *group = probe_groups; group; group = group->next)
		if (group->provider == provider)
			return true;
	return false;
}

static struct probe_group *group_create(const struct tl_provider *provider)
{
	size_t state_bytes = ALIGN(provider->state_bytes, 16), states_at, count = 0;
	struct probe_group *group;

	for (u32 i = 0; i < tl_module.probe_count; i++)
		count += tl_module.probes[i].provider == provider;
	states_at = ALIGN(struct_size(group, hooks, count), SMP_CACHE_BYTES);
	if (!tl_memory_charge(count * (provider->kernel_bytes +
				       provider->kernel_cpu_bytes * num_possible_cpus())))
		return NULL;
	group = tl_memory_alloc(states_at + count * state_bytes, NUMA_NO_NODE);
	if (!group)
		return NULL;
	group->provider = provider;
	group->bytes = states_at + count * state_bytes;
	for (u32 i = 0; i < tl_module.probe_count; i++) {
		struct tl_hook *hook = &group->hooks[group->count];

		if (tl_module.probes[i].provider != provider)
			continue;
		hook->probe = &tl_module.probes[i];
		hook->state = (void *)group + states_at + group->count++ * state_bytes;
	}
	return group;
}

static int group_arm(const struct tl_provider *provider)
{
	struct probe_group *group = group_create(provider);

	if (!group)
		return -ENOMEM;
	group->next = probe_groups;
	probe_groups = group;
	return provider->arm(group->hooks, group->count);
}

int tl_probes_arm(struct tl_arm *arm)
{
	int err = 0;

	if (probes_tried)
		return -EBUSY;
	probes_tried = probes_armed = true;
	arm_outcome.stop_signals = arm->stop_signals;
	arm_outcome.rehearsal = arm->rehearsal;
	tl_overload_start();
	for (u32 i = 0; i < tl_module.probe_count && !err; i++) {
		const struct tl_provider *provider = tl_module.probes[i].provider;

		if (provider && !group_exists(provider) && !tl_stop_is_due())
			err = group_arm(provider);
	}
	*arm = arm_outcome;
	if (err) {
		tl_stop(TL_STOP_ASKED);
		tl_probes_disarm();
	}
	return err;
}

bool tl_probes_were_tried(void)
{
	return probes_tried;
}

bool tl_probes_armed(void)
{
	return probes_armed;
}

static void groups_disarm(bool lingering)
{
	struct probe_group *group;

	for (group = probe_groups; group; group = group->next)
		if (group->provider->lingers == lingering)
			group->provider->disarm(group->hooks, group->count);
	for (group = probe_groups; group; group = group->next)
		if (group->provider->lingers == lingering && group->provider->sync)
			group->provider->sync();
}

static void lingering_disarm(struct work_struct *work)
{
	groups_disarm(true);
	complete_all(&lingering_done);
}

static DECLARE_WORK(lingering_work, lingering_disarm);

bool tl_probes_linger(void)
{
	return lingering_began && !completion_done(&lingering_done);
}

void tl_probes_disarm(void)
{
	if (!probes_armed)
		return;
	probes_armed = false;
	tl_overload_stop();
	groups_disarm(false);
	for (const struct probe_group *group = probe_groups; group; group = group->next)
		lingering_began |= group->provider->lingers;
	if (!lingering_began)
		return;
	queue_work(tl_unbound_queue, &lingering_work);
	/* The script has stopped, so a handler that starts from now on does nothing. */
	if (!wait_for_completion_timeout(&lingering_done, LINGERING_PATIENCE))
		synchronize_rcu();
}

void tl_probes_await(void)
{
	flush_work(&lingering_work);
}

void tl_probes_destroy(void)
{
	while (probe_groups) {
		struct probe_group *group = probe_groups;

		probe_groups = group->next;
		tl_memory_free(group, group->bytes);
	}
}

static void group_add_losses(const struct probe_group *group, struct tl_status *status,
			     enum tl_loss loss, u64 (*count_of)(const struct tl_hook *hook))
{
	for (u32 i = 0; count_of && i < group->count; i++) {
		u64 count = count_of(&group->hooks[i]);

		status->lost[loss] += count;
		if (count)
			status->lost_position[loss] = group->hooks[i].probe->position;
	}
}

void tl_probes_add_missed(struct tl_status *status)
{
	for (const struct probe_group *group = probe_groups; group; group = group->next) {
		const struct tl_provider *provider = group->provider;

		group_add_losses(group, status,
				 provider->periodic ? TL_LOST_SAMPLES : TL_LOST_MISSED,
				 provider->missed);
		group_add_losses(group, status, TL_LOST_RETURNS, provider->unseen);
		group_add_losses(group, status, TL_LOST_PAUSES, provider->pauses);
	}
}
