/*
 * What is kept from a system call's entry to its return. A task takes a slot near the one that its
 * address hashes to, and only it then uses the slot, so there is no lock.
 */
#ifndef TL_KERNEL_PROVIDER_SYSCALL_SLOTS_H
#define TL_KERNEL_PROVIDER_SYSCALL_SLOTS_H

#include "kernel/probe/provider.h"

#include <linux/hash.h>

#include "abi/syscall.h"

#define SLOTS_SEARCHED 32

struct slot {
	struct task_struct *owner; /* an exec can change the thread's id, but not this */
	struct line *line;
	struct tl_syscall call;
	u64 data[]; /* of @entry */
};

extern struct slot_table {
	void *memory; /* a search runs on past the last slot that a task can hash to */
	size_t stride, count;
	u32 shift;
} tl_slots;

int tl_slots_create(size_t data_bytes);
void tl_slots_destroy(void);

static __always_inline struct slot *slot_at(size_t index)
{
	return tl_slots.memory + index * tl_slots.stride;
}

static __always_inline struct slot *slot_home(const struct task_struct *task)
{
	return slot_at((unsigned long)task * GOLDEN_RATIO_64 >> tl_slots.shift);
}

static __always_inline struct slot *slot_find(void)
{
	struct slot *slot = slot_home(current);

	for (u32 i = 0; i < SLOTS_SEARCHED; i++, slot = (void *)slot + tl_slots.stride)
		if (likely(READ_ONCE(slot->owner) == current))
			return slot;
	return NULL;
}

/* NULL if all that are near are taken. */
static __always_inline struct slot *slot_take(struct line *line)
{
	struct slot *slot = slot_home(current);

	for (u32 i = 0; i < SLOTS_SEARCHED; i++, slot = (void *)slot + tl_slots.stride) {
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
