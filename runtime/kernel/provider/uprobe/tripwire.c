/* A tripwire is one of the processor's few debug registers, which perf shares out. */
#include "kernel/probe/provider.h"

#include <linux/hashtable.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "kernel/arch.h"
#include "kernel/provider/uprobe/tripwire.h"

#define TRIPWIRE_BITS 8
#define TRIPWIRE_KERNEL_BYTES (sizeof(struct perf_event) + sizeof(struct perf_event_context))

struct tripwire {
	struct hlist_node node;
	struct perf_event *event; /* which has a reference to its task */
};

static DEFINE_HASHTABLE(tripwires, TRIPWIRE_BITS);
static DEFINE_RAW_SPINLOCK(tripwires_lock);

/* Only the thread's exit ends its own, so that needs no lock once it is found. */
static struct perf_event *tripwire_own(void)
{
	struct perf_event *event = NULL;
	struct tripwire *wire;

	raw_spin_lock(&tripwires_lock);
	hash_for_each_possible(tripwires, wire, node, (unsigned long)current)
		if (wire->event->hw.target == current &&
		    READ_ONCE(wire->event->state) == PERF_EVENT_STATE_ACTIVE)
			event = wire->event;
	raw_spin_unlock(&tripwires_lock);
	return event;
}

static void word_touched(struct perf_event *event, struct perf_sample_data *sample,
			 struct pt_regs *regs)
{
	tl_tripwire_tripped(regs, tl_watchpoint_address(event));
}

static void tripwire_free(struct tripwire *wire)
{
	if (!IS_ERR(wire->event))
		unregister_hw_breakpoint(wire->event);
	tl_memory_refund(TRIPWIRE_KERNEL_BYTES);
	tl_memory_free(wire, sizeof(*wire));
}

bool tl_tripwire_prepare(void)
{
	struct perf_event_attr attributes;
	struct tripwire *wire;

	if (tripwire_own())
		return true;
	wire = tl_memory_alloc(sizeof(*wire), NUMA_NO_NODE);
	if (!wire || !tl_memory_charge(TRIPWIRE_KERNEL_BYTES)) {
		tl_memory_free(wire, sizeof(*wire));
		return false;
	}
	hw_breakpoint_init(&attributes);
	attributes.bp_len = HW_BREAKPOINT_LEN_1;
	attributes.bp_type = HW_BREAKPOINT_RW;
	attributes.exclude_kernel = true;
	wire->event = register_user_hw_breakpoint(&attributes, word_touched, NULL, current);
	if (IS_ERR(wire->event) || READ_ONCE(wire->event->state) != PERF_EVENT_STATE_ACTIVE) {
		tripwire_free(wire);
		return false;
	}
	raw_spin_lock(&tripwires_lock);
	hash_add(tripwires, &wire->node, (unsigned long)current);
	raw_spin_unlock(&tripwires_lock);
	return true;
}

u64 tl_tripwire_move(u64 address)
{
	struct perf_event *event;
	unsigned long flags;
	u64 before = 0;

	local_irq_save(flags);
	event = tripwire_own();
	if (event)
		before = tl_watchpoint_address(event);
	if (event && before != address)
		tl_watchpoint_move(event, address);
	local_irq_restore(flags);
	return before;
}

static void tripwires_free(bool living_too)
{
	for (u32 i = 0; i < HASH_SIZE(tripwires); i++) {
		struct hlist_node *next;
		struct tripwire *wire;
		HLIST_HEAD(removed);

		raw_spin_lock(&tripwires_lock);
		hlist_for_each_entry_safe(wire, next, &tripwires[i], node) {
			if (living_too || READ_ONCE(wire->event->hw.target->exit_state)) {
				hlist_del(&wire->node);
				hlist_add_head(&wire->node, &removed);
			}
		}
		raw_spin_unlock(&tripwires_lock);
		hlist_for_each_entry_safe(wire, next, &removed, node)
			tripwire_free(wire);
	}
}

void tl_tripwires_sweep(void)
{
	tripwires_free(false);
}

/* To take an event from a running thread, perf waits until its CPU has interrupts on. */
void tl_tripwires_remove(void)
{
	tripwires_free(true);
}
