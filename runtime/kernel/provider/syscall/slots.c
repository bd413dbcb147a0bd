#include "kernel/provider/syscall/slots.h"

#include <linux/sched/signal.h>

#define SLOTS_LEAST 2048
#define SLOTS_FOR_EACH_THREAD 4

struct slot_table tl_slots __read_mostly;

int tl_slots_create(size_t data_bytes)
{
	struct task_struct *process, *thread;
	size_t threads = 0, homes;

	rcu_read_lock();
	for_each_process_thread(process, thread) threads++;
	rcu_read_unlock();
	homes = roundup_pow_of_two(max_t(size_t, threads * SLOTS_FOR_EACH_THREAD, SLOTS_LEAST));
	tl_slots.shift = 64 - ilog2(homes);
	tl_slots.stride = ALIGN(sizeof(struct slot) + data_bytes, SMP_CACHE_BYTES);
	tl_slots.memory = tl_memory_alloc((homes + SLOTS_SEARCHED) * tl_slots.stride, NUMA_NO_NODE);
	tl_slots.count = tl_slots.memory ? homes + SLOTS_SEARCHED : 0;
	return tl_slots.memory ? 0 : -ENOMEM;
}

void tl_slots_destroy(void)
{
	if (tl_slots.memory)
		tl_memory_free(tl_slots.memory, tl_slots.count * tl_slots.stride);
}
