/*
 * Perf events, which are sampled or else read by @perf. Each belongs to a CPU, so a counter for
 * some tasks charges its CPU's count to the running thread at each switch. That needs no work when
 * a thread starts, and so misses none of its events.
 */
#include "kernel/provider/sampler.h"

#include <linux/hash.h>
#include <linux/namei.h>

#include "abi/perf.h"
#include "abi/primitives.h"
#include "abi/strings.h"
#include "abi/task.h"
#include "kernel/probe/subject.h"

enum {
	ACCOUNT_BITS = 13,
	ACCOUNT_TRIES = 16,
	ACCOUNT_COUNT = (1 << ACCOUNT_BITS) + ACCOUNT_TRIES,
};

/* Once it is claimed, only its own thread touches it. */
struct account {
	struct task_struct *thread;
	u64 total;
};

struct perf_probe {
	struct sampler sampler;
	struct path program;
	struct account *accounts; /* of a counter for some tasks */
};

static struct tl_hook *all_hooks;
static u32 hook_count;
static struct tracepoint *switch_point;
static bool following_switches;

/* As perf_event_read_local(), which is not exported. Interrupts are off. */
static u64 count_read(struct sampler_cpu *slot)
{
	struct perf_event *event = smp_load_acquire(&slot->event);

	if (!event)
		return slot->mark;
	if (event->oncpu == smp_processor_id())
		event->pmu->read(event);
	return local64_read(&event->count);
}

/* The running thread's, if it has one or, with `claim`, can get one. */
static struct account *account_find(const struct perf_probe *counter, bool claim)
{
	struct account *first = &counter->accounts[hash_ptr(current, ACCOUNT_BITS)], *account;

	for (account = first; account < first + ACCOUNT_TRIES; account++)
		if (READ_ONCE(account->thread) == current)
			return account;
	for (account = first; claim && account < first + ACCOUNT_TRIES; account++)
		if (!cmpxchg(&account->thread, NULL, current))
			return account;
	return NULL;
}

static void account_charge(struct perf_probe *counter)
{
	struct sampler_cpu *slot = this_cpu_ptr(counter->sampler.cpus);
	bool wanted = sampler_wants_current(&counter->sampler);
	bool dead = READ_ONCE(current->__state) == TASK_DEAD;
	u64 count = count_read(slot);
	struct account *account = wanted || dead ? account_find(counter, !dead) : NULL;

	if (account && dead) {
		account->total = 0;
		/* The total comes first; pairs with the exchange in account_find(). */
		smp_store_release(&account->thread, NULL);
	} else if (account) {
		account->total += count - slot->mark;
	} else if (wanted && !dead) {
		atomic64_inc(&counter->sampler.missed);
	}
	slot->mark = count;
}

/* Interrupts are off, and the current task is still the one that stops. */
static void task_switched(void *data)
{
	for (struct tl_hook *hook = all_hooks; hook < all_hooks + hook_count; hook++)
		if (smp_load_acquire(&hook->armed) && ((struct perf_probe *)hook->state)->accounts)
			account_charge(hook->state);
}

static u64 counter_read(const struct perf_probe *counter)
{
	struct sampler_cpu *slot = this_cpu_ptr(counter->sampler.cpus);
	const struct account *account;

	if (!counter->accounts)
		return count_read(slot);
	if (!sampler_wants_current(&counter->sampler))
		return 0;
	account = account_find(counter, false);
	return (account ? account->total : 0) + count_read(slot) - slot->mark;
}

s64 tl_perf_read(struct tl_context *c, struct tl_str name)
{
	u32 count = smp_load_acquire(&hook_count);
	unsigned long interrupts;
	u64 value;

	for (u32 i = 0; i < count; i++) {
		const struct tl_hook *hook = &all_hooks[i];
		const char *own = hook->probe->symbol;

		if (!smp_load_acquire(&hook->armed) || strncmp(own, name.bytes, name.length) ||
		    own[name.length])
			continue;
		local_irq_save(interrupts);
		value = counter_read(hook->state);
		local_irq_restore(interrupts);
		return value;
	}
	/* It is optional and missing, or this handler was armed before it. */
	return 0;
}

static int accounts_open(struct perf_probe *counter)
{
	int err;

	counter->accounts = tl_memory_alloc(ACCOUNT_COUNT * sizeof(struct account), NUMA_NO_NODE);
	if (!counter->accounts)
		return -ENOMEM;
	if (following_switches)
		return 0;
	switch_point = tl_tracepoint_find("sched_switch");
	err = switch_point ? tracepoint_probe_register(switch_point, task_switched, NULL) : -ENOENT;
	following_switches = !err;
	return err;
}

static int tasks_choose(struct perf_probe *perf, const struct tl_probe *probe)
{
	struct path path;
	int err;

	if (probe->parameters[TL_PERF_TASKS] == TL_PERF_TARGET) {
		perf->sampler.process = tl_target_pid;
		return tl_target_pid ? 0 : -ESRCH;
	}
	err = kern_path(probe->module, LOOKUP_FOLLOW, &path);
	if (err)
		return err == -ENOENT ? -ENOEXEC : err;
	perf->program = path;
	perf->sampler.program = d_inode(path.dentry);
	return 0;
}

static int perf_describe(struct tl_hook *hook)
{
	const struct tl_probe *probe = hook->probe;
	struct perf_probe *perf = hook->state;
	struct perf_event_attr *attr = &perf->sampler.attr;
	s64 period = probe->parameters[TL_PERF_PERIOD];

	attr->type = probe->parameters[TL_PERF_TYPE];
	attr->config = probe->parameters[TL_PERF_CONFIG];
	attr->freq = period < 0;
	attr->sample_period = abs(period);
	if (probe->parameters[TL_PERF_TASKS] == TL_PERF_ALL)
		return 0;
	return tasks_choose(perf, probe) ?: *probe->symbol ? accounts_open(perf) : 0;
}

static int perfs_arm(struct tl_hook *hooks, u32 count)
{
	all_hooks = hooks;
	/* Pairs with tl_perf_read(). */
	smp_store_release(&hook_count, count);
	return tl_samplers_arm(hooks, count, perf_describe);
}

static void perfs_disarm(struct tl_hook *hooks, u32 count)
{
	if (following_switches)
		tracepoint_probe_unregister(switch_point, task_switched, NULL);
	tl_samplers_disarm(hooks, count);
}

static void perfs_sync(void)
{
	if (following_switches)
		tracepoint_synchronize_unregister();
	tl_samplers_sync();
	for (u32 i = 0; i < hook_count; i++) {
		struct perf_probe *perf = all_hooks[i].state;

		if (perf->sampler.program)
			path_put(&perf->program);
		if (perf->accounts)
			tl_memory_free(perf->accounts, ACCOUNT_COUNT * sizeof(struct account));
	}
}

static u64 perf_pauses(const struct tl_hook *hook)
{
	return atomic64_read(&((struct sampler *)hook->state)->pauses);
}

const struct tl_provider tl_provider_perf = {
	.state_bytes = sizeof(struct perf_probe),
	.kernel_cpu_bytes = SAMPLER_CPU_BYTES,
	.arm = perfs_arm,
	.disarm = perfs_disarm,
	.sync = perfs_sync,
	.missed = tl_sampler_missed,
	.pauses = perf_pauses,
};
