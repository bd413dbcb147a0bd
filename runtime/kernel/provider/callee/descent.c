/*
 * Following a task down from a function. ftrace reports calls as they are made, so it does not
 * matter whether one goes through a pointer, by a jump or into a module.
 *
 * Each call that is followed has its return diverted, as by a return probe. The kernel lists those
 * in the task, innermost first, and lets its unwinder past them. So that list is our stack of
 * calls, and a task with an empty one costs two tests.
 */
#include "kernel/provider/callee/callee.h"

#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/stringhash.h>

#include "kernel/context/lane.h"
#include "kernel/stack/symbol.h"

#define CALLER_BITS 12
#define FAMILY_BITS 8
#define MOST_HELPERS 16
#define LEVEL_MASK (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)

typedef u64 handler_with_data(const struct tl_probe *probe, u64 regs, u64 data);

struct call {
	unsigned long function;
	unsigned long slot; /* where its return address is */
	struct call *outer; /* the nearest one above it that is of some point's caller */
	const struct callee_point *awaiting; /* whose handler its return runs, or NULL */
	u32 depth, level;
	bool is_of_caller, is_ignored, has_returned;
	u64 data[];
};

/* A call that is being entered. */
struct arrival {
	struct pt_regs *regs;
	unsigned long return_address;
	bool is_diverted;
	struct call *call; /* what its instances start as */
};

static struct hlist_head callers[1 << CALLER_BITS];
static struct kretprobe call_pool;
static DEFINE_PER_CPU(struct arrival *, arriving);
/* The low half of an address above its family, or 0. */
static u64 families[1 << FAMILY_BITS];

/* The functions that the kernel calls as it diverts a return. To follow one would never end. */
static unsigned long helpers[MOST_HELPERS];
static u32 helper_count;
static struct task_struct *rehearser;
static bool rehearsal_was_diverted, is_rehearsed, is_registered;

static __always_inline struct hlist_head *callers_at(unsigned long address)
{
	return &callers[hash_32(address, CALLER_BITS)];
}

#define callers_each(key, at) \
	hlist_for_each_entry_rcu_notrace(key, callers_at(at), link) if (key->address == (at))

/* A number that a function shares with the pieces that the compiler has split from it. */
static noinline u32 family_find(unsigned long address)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol(name, address);
	return full_name_hash(NULL, name, strcspn(name, ".+"));
}

static u32 family_of(unsigned long address)
{
	u64 *known = &families[hash_32(address, FAMILY_BITS)], word = READ_ONCE(*known);

	if (word >> 32 != (u32)address) {
		word = (u64)address << 32 | family_find(address);
		WRITE_ONCE(*known, word);
	}
	return word;
}

void tl_descent_forget(void)
{
	for (u32 i = 0; i < ARRAY_SIZE(families); i++)
		WRITE_ONCE(families[i], 0);
}

/* Returns are in reverse, since the last to be diverted is the first to run. */
void tl_callee_link(struct callee_point *point)
{
	point->family = family_find(point->caller);
	for (u32 i = 0; i <= !!TL_LANDING_PAD_BYTES; i++) {
		struct caller_key *key = &point->keys[i];

		key->address = point->caller + (unsigned long)i * TL_LANDING_PAD_BYTES;
		key->point = point;
		if (point->returns)
			hlist_add_head_rcu(&key->link, callers_at(key->address));
		else
			hlist_add_tail_rcu(&key->link, callers_at(key->address));
	}
}

void tl_callee_unlink(struct callee_point *point)
{
	for (u32 i = 0; i <= !!TL_LANDING_PAD_BYTES; i++)
		hlist_del_rcu(&point->keys[i].link);
}

static void handler_run(const struct tl_probe *probe, struct pt_regs *regs, struct call *call)
{
	struct tl_callee callee = { regs, call->function, &call->outer->is_ignored };
	const struct tl_callee *outer = __this_cpu_xchg(tl_callee, &callee);

	if (call->awaiting)
		((handler_with_data *)probe->handler)(probe, (u64)regs, (u64)call->data);
	else
		tl_probe_call(probe, (u64)regs);
	__this_cpu_write(tl_callee, outer);
}

/* An entry's handler that did not get to its end has counted the loss. */
static int call_begin(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct arrival *arrival = __this_cpu_read(arriving);
	struct call *call = (struct call *)instance->data;

	*call = *arrival->call;
	arrival->is_diverted = true;
	if (!call->awaiting || !call->awaiting->entry)
		return 0;
	call->data[0] = false;
	handler_run(call->awaiting->entry, regs, call);
	if (!call->data[0])
		call->awaiting = NULL;
	return 0;
}

static int call_end(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct call *call = (struct call *)instance->data;

	call->has_returned = true;
	if (call->awaiting)
		handler_run(call->awaiting->probe, regs, call);
	return 0;
}

/* As in ftrace.c, the kernel cannot do this inside a breakpoint, which counts as an NMI. */
static bool arrival_divert(struct arrival *arrival, const struct callee_point *awaiting)
{
	arrival->is_diverted = false;
	arrival->call->awaiting = awaiting;
	if (!in_nmi() && rcu_is_watching())
		call_pool.kp.pre_handler(&call_pool.kp, arrival->regs);
	return arrival->is_diverted;
}

/* The call that this one is made in, or NULL. An interrupt, or another stack, starts afresh. */
static struct call *parent_find(struct arrival *arrival)
{
	struct call *call = arrival->call, *parent = NULL;

	for (struct llist_node *at = current->rethooks.first; at; at = at->next) {
		struct kretprobe_instance *instance =
			container_of(at, struct kretprobe_instance, node.llist);

		if (instance->node.frame == call->slot)
			arrival->return_address = instance->node.ret_addr;
		else if (parent)
			break;
		if (!parent && instance->node.rethook == call_pool.rh)
			parent = (struct call *)instance->data;
	}
	if (!parent || parent->has_returned || parent->level != call->level ||
	    parent->slot - call->slot >= THREAD_SIZE)
		return NULL;
	return parent;
}

static bool point_takes(const struct callee_point *point, const struct call *above,
			const struct arrival *arrival)
{
	const struct call *call = arrival->call;

	if (point->depth)
		return call->depth - above->depth <= point->depth;
	return call->function - point->callee <= TL_LANDING_PAD_BYTES &&
	       (call->slot == above->slot ||
		family_of(arrival->return_address - 1) == point->family);
}

/* A function that calls itself counts where it is nearest. */
static bool call_is_repeated(const struct call *above, const struct call *nearer)
{
	while (nearer->function != above->function)
		nearer = nearer->outer;
	return nearer != above;
}

/* Calls `visit` for each point that takes this call. Returns whether it ever returned true. */
static __always_inline bool points_visit(struct arrival *arrival,
					 bool (*visit)(struct arrival *, struct callee_point *))
{
	const struct call *nearest = arrival->call->outer;
	struct caller_key *key;
	bool any = false;

	for (const struct call *above = nearest; above; above = above->outer)
		if (!above->is_ignored && !call_is_repeated(above, nearest))
			callers_each(key,
				     above->function) if (point_takes(key->point, above, arrival))
				any |= visit(arrival, key->point);
	return any;
}

/* Returns whether the point needs to tell the calls under this one from those beside it. */
static bool point_enter(struct arrival *arrival, struct callee_point *point)
{
	if (!point->returns)
		handler_run(point->probe, arrival->regs, arrival->call);
	return point->depth;
}

static bool point_await(struct arrival *arrival, struct callee_point *point)
{
	if (!point->returns)
		return false;
	if (!arrival_divert(arrival, point))
		atomic64_inc(&point->missed);
	return arrival->is_diverted;
}

static bool point_miss(struct arrival *arrival, struct callee_point *point)
{
	if (point->depth && !point->returns)
		atomic64_inc(&point->missed);
	return false;
}

static void caller_miss(const struct call *call)
{
	struct caller_key *key;

	callers_each(key, call->function) atomic64_inc(&key->point->missed);
}

/* Entries run first, so that they see the real return address. */
static void arrival_follow(struct arrival *arrival)
{
	struct call *call = arrival->call, *parent = parent_find(arrival);
	struct caller_key *key;
	bool is_needed;

	callers_each(key, call->function) call->is_of_caller = true;
	if (parent) {
		call->outer = parent->is_of_caller ? parent : parent->outer;
		call->depth = parent->depth + 1;
	}
	is_needed = points_visit(arrival, point_enter) || call->is_of_caller;
	if (points_visit(arrival, point_await)) {
		tl_result_clear(arrival->regs);
	} else if (is_needed && !arrival_divert(arrival, NULL)) {
		points_visit(arrival, point_miss);
		caller_miss(call);
	}
}

static bool function_is_helper(unsigned long function)
{
	for (u32 i = 0; i < helper_count; i++)
		if (helpers[i] == function)
			return true;
	return false;
}

static void arrival_rehearse(struct arrival *arrival)
{
	unsigned long function = arrival->call->function;

	if (function_is_helper(function) || helper_count == MOST_HELPERS)
		return;
	if (function - (unsigned long)TL_REHEARSED_FUNCTION > TL_LANDING_PAD_BYTES)
		helpers[helper_count++] = function;
	else if (arrival_divert(arrival, NULL))
		rehearsal_was_diverted = true;
}

/* What a handler calls, or we do, is no call of the function that was interrupted for that. */
static bool call_is_ours(const struct call *call, const struct arrival *outer)
{
	u32 busy = READ_ONCE(__this_cpu_read(tl_first_context)->busy);

	return (outer && outer->call->level == call->level) ||
	       (busy && (busy & LEVEL_MASK) == call->level) || function_is_helper(call->function);
}

static noinline void function_arrive(unsigned long function, unsigned long return_address,
				     struct pt_regs *regs)
{
	struct call call = { function, kernel_stack_pointer(regs),
			     .level = preempt_count() & LEVEL_MASK };
	struct arrival arrival = { regs, return_address, .call = &call }, *outer;

	preempt_disable_notrace();
	outer = __this_cpu_xchg(arriving, &arrival);
	/* Pairs with the release in tl_descent_start(). */
	if (!smp_load_acquire(&is_rehearsed)) {
		if (current == READ_ONCE(rehearser) && in_task())
			arrival_rehearse(&arrival);
	} else if (!call_is_ours(&call, outer)) {
		arrival_follow(&arrival);
	} else {
		caller_miss(&call);
	}
	__this_cpu_write(arriving, outer);
	preempt_enable_notrace();
}

static void function_hit(unsigned long function, unsigned long return_address,
			 struct ftrace_ops *ops, struct ftrace_regs *saved)
{
	if (unlikely(current->rethooks.first || !hlist_empty(callers_at(function)) ||
		     READ_ONCE(rehearser)))
		function_arrive(function, return_address, tl_ftrace_registers(saved));
}

/* Which helpers can be traced depends on the kernel and its options, so one diversion shows. */
static int descent_rehearse(void)
{
	local_irq_disable();
	WRITE_ONCE(rehearser, current);
	TL_REHEARSED_FUNCTION(1970, 1, 1, 0, 0, 0);
	WRITE_ONCE(rehearser, NULL);
	local_irq_enable();
	return rehearsal_was_diverted && helper_count < MOST_HELPERS ? 0 : -EOPNOTSUPP;
}

int tl_descent_start(struct ftrace_ops *ops, size_t data_bytes)
{
	int err;

	call_pool = (struct kretprobe){ .handler = call_end,
					.entry_handler = call_begin,
					.data_size = sizeof(struct call) + data_bytes };
	ops->func = function_hit;
	err = tl_instances_create(&call_pool, U64_MAX) ?: tl_ftrace_register(ops);
	is_registered = !err;
	err = err ?: descent_rehearse();
	smp_store_release(&is_rehearsed, !err);
	return err;
}

void tl_descent_stop(struct ftrace_ops *ops)
{
	if (is_registered)
		unregister_ftrace_function(ops);
	tl_instances_destroy(&call_pool);
}
