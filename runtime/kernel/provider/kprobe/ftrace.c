/*
 * Function entries through one ftrace_ops. That costs half as much as a kprobe at each hit, and
 * patches the kernel once for any number of functions instead of once for each.
 *
 * The ops have neither the RECURSION nor the RCU flag, since a handler's prologue does that work.
 */
#include "kernel/provider/kprobe/kprobe.h"

#include <linux/ftrace.h>
#include <linux/hash.h>
#include <linux/reboot.h>

#ifdef CONFIG_KPROBES_ON_FTRACE

struct function_slot {
	unsigned long address; /* 0 if it has never been used */
	struct point *points;  /* NULL if its module has gone, and then it can be used again */
};

/* Open addressing, with at most half in use. */
static struct function_slot *function_slots;
static unsigned int function_bits;
static u32 function_count; /* in the filter */
/* The addresses that are about to go into the filter, or out of it. */
static unsigned long *function_changes;
static u32 function_change_count;
static const struct tl_probe *only_probe;
static struct ftrace_ops functions_ops;

/* The slot with this address, or NULL. With `or_free`, failing that, one to put it in. */
static noinline struct function_slot *function_slot_search(unsigned long address, bool or_free)
{
	u32 at = hash_64(address, function_bits), mask = BIT(function_bits) - 1;
	struct function_slot *spare = NULL;

	for (u32 i = 0; i <= mask; i++) {
		struct function_slot *slot = &function_slots[(at + i) & mask];

		if (slot->address == address)
			return slot;
		if (or_free && !spare && !slot->points)
			spare = slot;
		if (!slot->address)
			break;
	}
	return spare;
}

static __always_inline struct point *function_points(unsigned long address)
{
	struct function_slot *slot = &function_slots[hash_64(address, function_bits)];

	if (unlikely(slot->address != address)) {
		slot = function_slot_search(address, false);
		if (!slot)
			return NULL;
	}
	return READ_ONCE(slot->points);
}

/*
 * A kretprobe's own pre-handler is what diverts the return. Unlike our handlers it needs guarding
 * against recursion and preemption, which the kprobe core would have seen to.
 *
 * The core would also skip it inside another kprobe, because the return clears the CPU's record of
 * the running kprobe, which a breakpoint needs in order to resume. That record is not exported, but
 * a breakpoint counts as an NMI.
 */
static noinline void return_divert(struct point *point, struct pt_regs *regs)
{
	struct kprobe *kprobe = &point->kretprobe.kp;
	int guard = !in_nmi() && rcu_is_watching() ? ftrace_test_recursion_trylock(0, 0) : -1;

	if (guard < 0) {
		atomic64_inc(&point->missed);
		return;
	}
	kprobe->pre_handler(kprobe, regs);
	ftrace_test_recursion_unlock(guard);
}

static void functions_hit(unsigned long address, unsigned long caller, struct ftrace_ops *ops,
			  struct ftrace_regs *saved)
{
	for (struct point *point = function_points(address); point; point = point->next) {
		if (point->kind != POINT_INSTRUCTION)
			return_divert(point, tl_ftrace_registers(saved));
		else
			tl_probe_call(point->probe, (u64)tl_ftrace_registers(saved));
	}
}

static void only_function_hit(unsigned long address, unsigned long caller, struct ftrace_ops *ops,
			      struct ftrace_regs *saved)
{
	tl_probe_call(only_probe, (u64)tl_ftrace_registers(saved));
}

/*
 * Entries run first, so they see the real return address. The last return to be diverted is the
 * first to run, so returns are in reverse.
 */
void tl_function_add(struct point *point)
{
	unsigned long address = (unsigned long)point->kretprobe.kp.addr;
	struct function_slot *slot = function_slot_search(address, true);
	struct point **link = &slot->points;

	/* A module that came while the probes were being armed is announced afterwards too. */
	for (const struct point *other = slot->points; other; other = other->next)
		if (other == point)
			return;
	if (!slot->points)
		function_changes[function_change_count++] = address;
	WRITE_ONCE(slot->address, address);
	while (*link && (*link)->kind == POINT_INSTRUCTION)
		link = &(*link)->next;
	point->next = *link;
	/* Pairs with the dependent load in function_points(). */
	smp_store_release(link, point);
}

/* Its module is going, so none of that code is running. */
void tl_function_remove(struct point *point)
{
	unsigned long address = (unsigned long)point->kretprobe.kp.addr;
	struct function_slot *slot = function_count ? function_slot_search(address, false) : NULL;

	if (!slot || !slot->points)
		return;
	function_changes[function_change_count++] = slot->address;
	WRITE_ONCE(slot->points, NULL);
}

/*
 * With kernel.ftrace_enabled at 0 nothing would fire. The kernel refuses permanent ops then, and
 * refuses that setting while it has any.
 */
int tl_ftrace_register(struct ftrace_ops *ops)
{
	int err;

	ops->flags |= FTRACE_OPS_FL_PERMANENT;
	err = register_ftrace_function(ops);
	return err == -EBUSY ? -ESHUTDOWN : err;
}

static void nothing_hit(unsigned long address, unsigned long caller, struct ftrace_ops *ops,
			struct ftrace_regs *saved)
{
}

/* For a kprobe that the kernel puts on ftrace, and for modules, which come and go. */
static struct ftrace_ops keeping_ops = { .func = nothing_hit };

static int ftrace_keep_on(void)
{
	/* An empty filter would mean every function. */
	return ftrace_set_filter_ip(&keeping_ops, (unsigned long)kernel_halt, 0, 1)
		       ?: tl_ftrace_register(&keeping_ops);
}

int tl_functions_commit_added(void)
{
	u32 count = function_change_count;
	int err;

	if (!count)
		return 0;
	function_change_count = 0;
	err = ftrace_set_filter_ips(&functions_ops, function_changes, count, 0, !function_count);
	if (!err && !function_count)
		err = tl_ftrace_register(&functions_ops);
	function_count += err ? 0 : count;
	for (u32 i = 0; err && i < count; i++)
		WRITE_ONCE(function_slot_search(function_changes[i], false)->points, NULL);
	return err;
}

void tl_functions_commit_removed(void)
{
	u32 count = function_change_count;

	if (!count)
		return;
	function_change_count = 0;
	function_count -= count;
	/* An empty filter would mean every function. */
	if (function_count)
		ftrace_set_filter_ips(&functions_ops, function_changes, count, 1, 0);
	else
		unregister_ftrace_function(&functions_ops);
}

static bool point_needs_registers(const struct point *point)
{
	return !TL_FTRACE_SAVES_ARGUMENTS || (point->entry && point->entry->uses_regs) ||
	       (point->kind == POINT_INSTRUCTION && point->probe->uses_regs);
}

static size_t functions_bytes(void)
{
	return (sizeof(*function_slots) + sizeof(*function_changes) / 2) << function_bits;
}

int tl_functions_prepare(struct tl_hook *hooks, u32 count)
{
	const struct point *last = NULL;
	bool keeps_on = false;
	u32 served = 0;

	function_bits = order_base_2(count) + 1;
	function_slots = tl_memory_alloc(functions_bytes(), NUMA_NO_NODE);
	if (!function_slots)
		return -ENOMEM;
	function_changes = (unsigned long *)(function_slots + BIT(function_bits));
	for (u32 i = 0; i < count; i++) {
		struct point *point = hooks[i].state;

		keeps_on |= point->probe &&
			    (*point->probe->module || (hooks[i].armed && !point->under_ftrace &&
						       kprobe_ftrace(&point->kretprobe.kp)));
		/* One whose module is yet to come may turn out to be ours. */
		if (!point->probe ||
		    !(hooks[i].armed ? point->under_ftrace : *point->probe->module))
			continue;
		if (point_needs_registers(point))
			functions_ops.flags |= FTRACE_OPS_FL_SAVE_REGS;
		last = point;
		served++;
	}
	if (served == 1 && last->kind == POINT_INSTRUCTION && !*last->probe->module)
		only_probe = last->probe;
	functions_ops.func = only_probe ? only_function_hit : functions_hit;
	return keeps_on ? ftrace_keep_on() : 0;
}

void tl_functions_disarm(void)
{
	if (function_count)
		unregister_ftrace_function(&functions_ops);
	if (functions_ops.func)
		ftrace_free_filter(&functions_ops);
	if (keeping_ops.flags & FTRACE_OPS_FL_ENABLED)
		unregister_ftrace_function(&keeping_ops);
	ftrace_free_filter(&keeping_ops);
	tl_memory_free(function_slots, functions_bytes());
}

bool tl_function_is_offered(unsigned long start)
{
	struct ftrace_ops *asking = tl_memory_alloc(sizeof(*asking), NUMA_NO_NODE);
	bool offered = asking && !ftrace_set_filter_ip(asking, start, 0, 1);

	if (asking)
		ftrace_free_filter(asking);
	tl_memory_free(asking, sizeof(*asking));
	return offered;
}

#endif
