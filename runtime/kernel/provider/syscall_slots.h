/*
 * What is kept from a system call's entry to its return. A task takes a slot near the one that its
 * address hashes to, and only it then uses the slot, so there is no lock.
 */
#ifndef TL_PROVIDER_SYSCALL_SLOTS_H
#define TL_PROVIDER_SYSCALL_SLOTS_H

#include "kernel/provider.h"

#include <linux/hash.h>
#include <linux/sched/signal.h>

#include "abi/syscall.h"

#define SLOTS_LEAST 2048
#define SLOTS_FOR_EACH_THREAD 4
#define SLOTS_SEARCHED 32

struct slot {
	struct task_struct *owner; /* an exec can change the thread's id, but not this */
	struct line *line;
	struct tl_syscall call;
	u64 data[]; /* of @entry */
};

static struct {
	void *memory; /* a search runs on past the last slot that a task can hash to */
	size_t stride, count;
	u32 shift;
} slots __read_mostly;

static inline int slots_create(size_t data_bytes)
{
	struct task_struct *process, *thread;
	size_t threads = 0, homes;

	rcu_read_lock();
	for_each_process_thread(process, thread) threads++;
	rcu_read_unlock();
	homes = roundup_pow_of_two(max_t(size_t, threads * SLOTS_FOR_EACH_THREAD, SLOTS_LEAST));
	slots.shift = 64 - ilog2(homes);
	slots.stride = ALIGN(sizeof(struct slot) + data_bytes, SMP_CACHE_BYTES);
	slots.memory = tl_memory_alloc((homes + SLOTS_SEARCHED) * slots.stride, NUMA_NO_NODE);
	slots.count = slots.memory ? homes + SLOTS_SEARCHED : 0;
	return slots.memory ? 0 : -ENOMEM;
}

static inline void slots_destroy(void)
{
	if (slots.memory)
		tl_memory_free(slots.memory, slots.count * slots.stride);
}

static __always_inline struct slot *slot_at(size_t index)
{
	return slots.memory + index * slots.stride;
}

static __always_inline struct slot *slot_home(const struct task_struct *task)
{
	return slot_at((unsigned long)task * GOLDEN_RATIO_64 >> slots.shift);
}

static __always_inline struct slot *slot_find(void)
{
	struct slot *slot = slot_home(current);

	for (u32 i = 0; i < SLOTS_SEARCHED; i++, slot = (void *)slot + slots.stride)
		if (likely(READ_ONCE(slot->owner) == current))
			return slot;
	return NULL;
}

/* NULL if all that are near are taken. */
static __always_inline struct slot *slot_take(struct line *line)
{
	struct slot *slot = slot_home(current);

	for (u32 i = 0; i < SLOTS_SEARCHED; i++, slot = (void *)slot + slots.stride) {
		if (likely(!READ_ONCE(slot->owner) && !cmpxchg(&slot->owner, NULL, current))) {
			slot->line = line;
			return slot;
		}
	}
	return NULL;
}

static __always_inline void slot_release(struct slot *slot)
{
	/* Pairs with the exchange in slot_take(). */
	smp_store_release(&slot->owner, NULL);
}

#endif
