/*
 * What each CPU owns, and how it gets staprun's attention. Probes fire on a CPU before hotplug
 * callbacks could prepare it, so every possible CPU is set up at the start.
 */
#include "kernel/context/lane.h"

#include <linux/random.h>
#include <linux/sched/isolation.h>
#include <linux/sched/task.h>

#include "abi/strings.h"
#include "core/setup.h"
#include "kernel/context/lock.h"

struct tl_limits tl_limits;
DECLARE_WAIT_QUEUE_HEAD(tl_pollers);
DEFINE_PER_CPU(struct tl_context *, tl_first_context);
struct tl_cpu **tl_cpus;

static struct tl_channel *channels;
static bool drainers_dismissed;
static void (*first_refill)(void);

static size_t channels_bytes(void)
{
	return PAGE_ALIGN(array3_size(nr_cpu_ids, TL_DEPTHS, sizeof(*channels)));
}

static size_t lane_scratch_bytes(void)
{
	return round_up(tl_limits.scratch_bytes, sizeof(u64));
}

/* Scratch space, and then the state. */
static size_t lane_workspace_bytes(void)
{
	return size_add(lane_scratch_bytes(), tl_module.uses_state ? tl_state_bytes() : 0);
}

static int lane_create(struct tl_lane *lane, u32 cpu, u32 depth)
{
	struct tl_context *c = &lane->context;
	char *workspace = NULL;

	c->cpu = cpu;
	c->lock_id = TL_LOCK_ID(cpu);
	lane->channel = &channels[cpu * TL_DEPTHS + depth];
	rcu_read_lock();
	lane->channel->isolated =
		!housekeeping_cpu(cpu, HK_TYPE_DOMAIN) || !housekeeping_cpu(cpu, HK_TYPE_TICK);
	rcu_read_unlock();
	c->ring_head = &lane->channel->ring_head;
	if (lane_workspace_bytes()) {
		workspace = tl_memory_alloc(lane_workspace_bytes(), cpu_to_node(cpu));
		if (!workspace)
			return -ENOMEM;
	}
	tl_context_init(c, workspace, lane_scratch_bytes(),
			tl_module.uses_state ? workspace + lane_scratch_bytes() : NULL,
			get_random_u64());
	return tl_buffers_create(lane, depth) ?: tl_ring_create(lane, depth);
}

static void lane_destroy(struct tl_lane *lane)
{
	tl_ring_destroy(lane);
	tl_buffers_destroy(lane);
	tl_memory_free(lane->known_code, TL_KNOWN_CODE_BYTES);
	tl_memory_free(lane->context.scratch, lane_workspace_bytes());
}

/* A handler may hold any lock, the scheduler's too, so it wakes others only by way of this. */
static void cpu_serve_needs(struct irq_work *work)
{
	struct tl_cpu *cpu = container_of(work, struct tl_cpu, signal);

	if (test_bit(TL_NEED_DRAIN, &cpu->needs))
		wake_up(&cpu->drainer);
	if (test_bit(TL_NEED_REFILL, &cpu->needs))
		queue_work(system_highpri_wq, &cpu->refill);
	if (test_and_clear_bit(TL_NEED_NEWS, &cpu->needs))
		wake_up(&tl_pollers);
}

static void cpu_refill(struct work_struct *work)
{
	struct tl_cpu *cpu = container_of(work, struct tl_cpu, refill);

	clear_bit(TL_NEED_REFILL, &cpu->needs);
	first_refill();
	for (u32 depth = 0; depth < TL_DEPTHS; depth++)
		tl_buffers_reinforce(&cpu->lanes[depth]);
	tl_reserve_refill();
}

static int cpu_create(u32 number)
{
	struct tl_cpu *cpu = tl_memory_alloc(sizeof(*cpu), cpu_to_node(number));
	int err = 0;

	if (!cpu)
		return -ENOMEM;
	init_irq_work(&cpu->signal, cpu_serve_needs);
	INIT_WORK(&cpu->refill, cpu_refill);
	init_waitqueue_head(&cpu->drainer);
	mutex_init(&cpu->take_lock);
	tl_cpus[number] = cpu;
	memset(cpu->lanes[0].context.unheard, 0xff, sizeof(cpu->lanes[0].context.unheard));
	per_cpu(tl_first_context, number) = &cpu->lanes[0].context;
	for (u32 depth = 0; depth < TL_DEPTHS && !err; depth++)
		err = lane_create(&cpu->lanes[depth], number, depth);
	return err;
}

static void cpu_destroy(struct tl_cpu *cpu)
{
	if (!cpu)
		return;
	if (cpu->drain_task)
		put_task_struct(cpu->drain_task);
	for (u32 depth = 0; depth < TL_DEPTHS; depth++)
		lane_destroy(&cpu->lanes[depth]);
	tl_memory_free(cpu, sizeof(*cpu));
}

int tl_cpus_create(void (*refill)(void))
{
	int cpu, err;

	first_refill = refill;
	tl_cpus = tl_memory_alloc(nr_cpu_ids * sizeof(*tl_cpus), NUMA_NO_NODE);
	channels = tl_memory_alloc_pages(channels_bytes(), NUMA_NO_NODE);
	if (!tl_cpus || !channels)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		err = cpu_create(cpu);
		if (err)
			return err;
	}
	tl_reserve_create();
	return 0;
}

/* One CPU's worker may visit another's contexts, so all stop before any is freed. */
static void cpus_quieten(void)
{
	for (u32 number = 0; tl_cpus && number < nr_cpu_ids; number++) {
		struct tl_cpu *cpu = tl_cpus[number];

		if (!cpu)
			continue;
		/* Under PREEMPT_RT it waits for a grace period, even if the work is idle. */
		if (irq_work_is_busy(&cpu->signal))
			irq_work_sync(&cpu->signal);
		cancel_work_sync(&cpu->refill);
	}
	/* There, the thread that ran the work looks at it once more. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		synchronize_rcu();
}

void tl_cpus_destroy(void)
{
	cpus_quieten();
	for (u32 cpu = 0; tl_cpus && cpu < nr_cpu_ids; cpu++)
		cpu_destroy(tl_cpus[cpu]);
	tl_reserve_destroy();
	tl_memory_free(channels, channels_bytes());
	tl_memory_free(tl_cpus, nr_cpu_ids * sizeof(*tl_cpus));
}

void tl_cpu_signal(struct tl_context *c, enum tl_need need)
{
	struct tl_cpu *cpu = tl_cpus[c->cpu];

	/* What is to be drained comes before the bit; pairs with tl_cpu_wait(). */
	if (!test_and_set_bit(need, &cpu->needs))
		irq_work_queue(&cpu->signal);
}

static struct tl_cpu *cpu_find(unsigned long number)
{
	return number < nr_cpu_ids ? tl_cpus[number] : NULL;
}

int tl_cpu_wait(unsigned long cpu)
{
	struct tl_cpu *own = cpu_find(cpu);
	int err;

	if (!own)
		return -ENODEV;
	if (!READ_ONCE(own->drain_task) && !cmpxchg(&own->drain_task, NULL, current))
		get_task_struct(current);
	err = wait_event_interruptible(own->drainer,
				       test_and_clear_bit(TL_NEED_DRAIN, &own->needs) ||
					       READ_ONCE(drainers_dismissed));
	return READ_ONCE(drainers_dismissed) ? -ESHUTDOWN : err;
}

void tl_cpus_dismiss(void)
{
	int cpu;

	WRITE_ONCE(drainers_dismissed, true);
	for_each_possible_cpu(cpu)
		wake_up(&tl_cpus[cpu]->drainer);
}

int tl_cpus_map(struct vm_area_struct *vma)
{
	size_t bytes = channels_bytes();
	int err = 0;

	if (vma->vm_pgoff || vma->vm_end - vma->vm_start != bytes)
		return -EINVAL;
	for (size_t at = 0; at < bytes && !err; at += PAGE_SIZE)
		err = vm_insert_page(vma, vma->vm_start + at,
				     vmalloc_to_page((char *)channels + at));
	return err;
}

int tl_cpus_take(const struct tl_take *take)
{
	struct tl_cpu *cpu = cpu_find(take->channel / TL_DEPTHS);
	struct tl_lane *lane;
	int err;

	if (!cpu || take->slot > TL_SLOTS)
		return -EINVAL;
	lane = &cpu->lanes[take->channel % TL_DEPTHS];
	mutex_lock(&cpu->take_lock);
	err = take->slot == TL_SLOTS ? tl_ring_take(lane, take) : tl_buffer_take(lane, take);
	mutex_unlock(&cpu->take_lock);
	return err;
}
