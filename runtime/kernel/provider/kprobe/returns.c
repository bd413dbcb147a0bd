/*
 * Return probes, and their instances, of which each call in progress holds one. The kernel gives
 * each probe a pool, whose size may grow as the square of the number of CPUs. So only a few probes
 * get their own. Many share one, which belongs to a return probe that is never enabled.
 */
#include "kernel/provider/kprobe/kprobe.h"

#include <linux/kallsyms.h>
#include <linux/slab.h>

/* Each task that sleeps inside a function holds one, so the kernel's default is far too few. */
enum {
	INSTANCES_FOR_EACH = 4096,
	INSTANCES_IN_ALL = 1 << 17,
	INSTANCES_AT_LEAST = 32,
};

#define POOLS_SHARE_OF_ROOM 8
#define POOL_AREA_BYTES 256 /* the kernel's records of one vmalloc() */

typedef u64 handler_with_data(const struct tl_probe *probe, u64 regs, u64 data);

struct shared_call {
	const struct point *point;
	u64 data[];
};

static struct kretprobe shared_returns;
static u32 own_instances;
static DEFINE_PER_CPU(struct point *, point_diverting);

static u64 pool_bytes(u32 instances, size_t data_bytes)
{
	u64 each = ALIGN(sizeof(struct kretprobe_instance) + data_bytes, sizeof(long));
	u64 cpus = num_possible_cpus(), ring = (roundup_pow_of_two(instances) + 2) * sizeof(void *);

	if (!TL_RETURNS_HAVE_RINGS)
		return (u64)instances * kmalloc_size_roundup(each);
	return cpus *
	       (PAGE_ALIGN(ring + DIV_ROUND_UP_ULL(instances, cpus) * each) + POOL_AREA_BYTES);
}

void tl_instances_refund(const struct kretprobe *kretprobe)
{
	tl_memory_refund(pool_bytes(kretprobe->maxactive, kretprobe->data_size));
}

static int pool_register(struct kretprobe *kretprobe)
{
	int err;

	if (!tl_memory_charge(pool_bytes(kretprobe->maxactive, kretprobe->data_size)))
		return -ENOMEM;
	err = register_kretprobe(kretprobe);
	if (err)
		tl_instances_refund(kretprobe);
	return err;
}

/* Returns nonzero to skip the return, whose loss the entry's handler has counted. */
static __always_inline int entry_run(const struct point *point, struct pt_regs *regs, u64 *complete)
{
	*complete = false;
	if (point)
		((handler_with_data *)point->entry->handler)(point->entry, (u64)regs,
							     (u64)complete);
	return !*complete;
}

static __always_inline int return_run(const struct point *point, struct pt_regs *regs, void *data)
{
	if (point)
		((handler_with_data *)point->probe->handler)(point->probe, (u64)regs, (u64)data);
	return 0;
}

static const struct point *point_of(struct kretprobe_instance *instance)
{
	struct kretprobe *kretprobe = get_kretprobe(instance);

	return kretprobe ? container_of(kretprobe, struct point, kretprobe) : NULL;
}

static int entry_hit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return entry_run(point_of(instance), regs, (u64 *)instance->data);
}

static int return_hit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return return_run(point_of(instance), regs, instance->data);
}

static int shared_entry_hit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct shared_call *call = (struct shared_call *)instance->data;

	call->point = __this_cpu_xchg(point_diverting, NULL);
	return call->point->entry ? entry_run(call->point, regs, call->data) : 0;
}

static int shared_return_hit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct shared_call *call = (struct shared_call *)instance->data;

	return return_run(call->point, regs, call->data);
}

/* Does for a point's kprobe what a return probe's own pre-handler would. */
int tl_return_divert_shared(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct point *outer = __this_cpu_xchg(point_diverting, point_of_kprobe(kprobe));

	shared_returns.kp.pre_handler(&shared_returns.kp, regs);
	if (__this_cpu_xchg(point_diverting, outer))
		atomic64_inc(&point_of_kprobe(kprobe)->missed);
	return 0;
}

int tl_return_register(struct point *point)
{
	struct kretprobe *kretprobe = &point->kretprobe;
	s64 instances = point->probe->parameters[TL_RETURN_MAXACTIVE];

	kretprobe->handler = return_hit;
	kretprobe->entry_handler = point->entry ? entry_hit : NULL;
	kretprobe->data_size = point->probe->parameters[TL_ENTRY_BYTES];
	kretprobe->maxactive = instances > 0 ? instances : own_instances;
	return pool_register(kretprobe);
}

/* The kernel refuses the return of the function that switches stacks, if it is asked. */
static bool return_may_share(const struct point *point)
{
	const s64 *parameters = point->probe->parameters;

	return parameters[TL_RETURN_MAXACTIVE] == TL_MAXACTIVE_DEFAULT &&
	       parameters[TL_ENTRY_BYTES] + sizeof(struct shared_call) <= KRETPROBE_MAX_DATA_SIZE &&
	       strcmp(point->probe->symbol, TL_SWITCH_FUNCTION) != 0;
}

int tl_instances_create(struct kretprobe *pool, u64 instances)
{
	u64 allowed = tl_memory_room() / POOLS_SHARE_OF_ROOM;
	int err;

	instances = min_t(u64, instances, INSTANCES_IN_ALL);
	while (instances > INSTANCES_AT_LEAST && pool_bytes(instances, pool->data_size) > allowed)
		instances /= 2;
	pool->kp.addr = (void *)TL_SYMBOL_ANCHOR;
	pool->kp.flags = KPROBE_FLAG_DISABLED;
	pool->maxactive = instances;
	err = pool_register(pool);
	if (err)
		pool->maxactive = 0;
	return err;
}

void tl_instances_destroy(struct kretprobe *pool)
{
	if (!pool->maxactive)
		return;
	unregister_kretprobe(pool);
	tl_instances_refund(pool);
}

int tl_returns_prepare(struct tl_hook *hooks, u32 count)
{
	u64 allowed = tl_memory_room() / POOLS_SHARE_OF_ROOM, instances = 0, bytes = 0;
	size_t most_data = 0;

	for (u32 i = 0; i < count; i++) {
		const struct point *point = hooks[i].state;
		size_t data = hooks[i].probe->parameters[TL_ENTRY_BYTES];

		if (point->kind != POINT_RETURN ||
		    point->probe->parameters[TL_RETURN_MAXACTIVE] != TL_MAXACTIVE_DEFAULT)
			continue;
		instances += INSTANCES_FOR_EACH;
		bytes += pool_bytes(INSTANCES_FOR_EACH, data);
		if (return_may_share(point))
			most_data = max(most_data, data);
	}
	own_instances = INSTANCES_FOR_EACH;
	if (instances <= INSTANCES_IN_ALL && bytes <= allowed)
		return 0;
	own_instances = INSTANCES_AT_LEAST;
	for (u32 i = 0; i < count; i++) {
		struct point *point = hooks[i].state;

		if (point->kind == POINT_RETURN && return_may_share(point))
			point->kind = POINT_SHARED_RETURN;
	}
	shared_returns = (struct kretprobe){ .handler = shared_return_hit,
					     .entry_handler = shared_entry_hit,
					     .data_size = sizeof(struct shared_call) + most_data };
	return tl_instances_create(&shared_returns, instances);
}

void tl_returns_finish(void)
{
	tl_instances_destroy(&shared_returns);
}
