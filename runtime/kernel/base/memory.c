/*
 * The one budget that all of the module's memory comes from, with what the kernel allocates on its
 * behalf. However large that is, the module leaves the machine as much as it has taken.
 */
#include "kernel/base/memory.h"

#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

/* A tracer does without rather than wake the out-of-memory killer. */
#define MEMORY_FLAGS (GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)
/* Past this, kmalloc() would round up to a power of two, and compact memory to find it. */
#define MEMORY_SLAB_BYTES (2 * PAGE_SIZE)

static u64 memory_budget, memory_boost;
static atomic64_t memory_used;

/*
 * When allocations such as ours fragment a zone, the kernel raises its watermarks for a while, by
 * default up to this. Memory that it still calls available is then out of any process's reach.
 */
static u64 boost_most(void)
{
	u64 pages = 0;
	int node;

	for_each_online_node(node)
		for (struct zone *zone = NODE_DATA(node)->node_zones;
		     zone < NODE_DATA(node)->node_zones + MAX_NR_ZONES; zone++)
			if (managed_zone(zone))
				pages += max_t(u64, pageblock_nr_pages,
					       zone->_watermark[WMARK_HIGH] * 3 / 2);
	return pages * PAGE_SIZE;
}

void tl_memory_set_budget(u64 bytes)
{
	u64 ram = (u64)totalram_pages() * PAGE_SIZE;

	memory_budget = bytes ?: min_t(u64, ram / 4, SZ_1G + (u64)nr_cpu_ids * SZ_4M);
	memory_boost = boost_most();
	atomic64_set(&memory_used, tl_module_bytes(THIS_MODULE));
}

u64 tl_memory_budget(void)
{
	return memory_budget;
}

u64 tl_memory_used(void)
{
	return atomic64_read(&memory_used);
}

u64 tl_memory_float(void)
{
	return min_t(u64, memory_budget / 8, SZ_1M);
}

/* Each byte that is taken is also one less that is available. */
static u64 memory_room_beside(u64 used)
{
	s64 allowed = memory_budget - tl_memory_float() - used;
	s64 available = (s64)si_mem_available() * PAGE_SIZE - memory_boost;

	return max_t(s64, min(allowed, (available - (s64)used) / 2), 0);
}

u64 tl_memory_room(void)
{
	return memory_room_beside(tl_memory_used());
}

void tl_memory_refund(size_t bytes)
{
	atomic64_sub(bytes, &memory_used);
}

bool tl_memory_charge(size_t bytes)
{
	if (bytes > INT_MAX)
		return false;
	if (bytes <= memory_room_beside(atomic64_fetch_add(bytes, &memory_used)))
		return true;
	tl_memory_refund(bytes);
	return false;
}

static size_t memory_cost(size_t bytes)
{
	return bytes > MEMORY_SLAB_BYTES && bytes <= INT_MAX ? PAGE_ALIGN(bytes)
							     : kmalloc_size_roundup(bytes);
}

struct pages_order {
	struct work_struct work;
	size_t bytes;
	void *memory;
};

static void pages_order_fill(struct work_struct *work)
{
	struct pages_order *order = container_of(work, struct pages_order, work);

	order->memory = __vmalloc(order->bytes, MEMORY_FLAGS);
}

/* The one form of vmalloc() that takes flags has no node, so it is called from that node. */
static void *pages_take(size_t bytes, int node)
{
	struct pages_order order = { .bytes = bytes };

	if (node == NUMA_NO_NODE || node == numa_node_id())
		return __vmalloc(bytes, MEMORY_FLAGS);
	INIT_WORK_ONSTACK(&order.work, pages_order_fill);
	queue_work_node(node, tl_unbound_queue, &order.work);
	flush_work(&order.work);
	destroy_work_on_stack(&order.work);
	return order.memory;
}

/* The bytes have been charged. */
static void *memory_take(size_t bytes, int node, bool in_pages)
{
	void *memory = NULL;

	if (!in_pages && bytes <= MEMORY_SLAB_BYTES)
		memory = kmalloc_node(bytes, MEMORY_FLAGS, node);
	/* Contiguous memory spares handlers misses in the TLB, if it is there for the taking. */
	else if (!in_pages && is_power_of_2(bytes))
		memory = kmalloc_node(bytes, MEMORY_FLAGS & ~__GFP_RECLAIM, node);
	if (!memory && (in_pages || bytes > MEMORY_SLAB_BYTES))
		memory = pages_take(bytes, node);
	if (!memory)
		tl_memory_refund(memory_cost(bytes));
	return memory;
}

void *tl_memory_alloc(size_t bytes, int node)
{
	return tl_memory_charge(memory_cost(bytes)) ? memory_take(bytes, node, false) : NULL;
}

void *tl_memory_alloc_pages(size_t bytes, int node)
{
	return tl_memory_charge(memory_cost(bytes)) ? memory_take(bytes, node, true) : NULL;
}

void *tl_memory_borrow(size_t bytes, size_t leaving)
{
	size_t cost = memory_cost(bytes);

	if (cost > INT_MAX)
		return NULL;
	if (atomic64_add_return(cost, &memory_used) + leaving <= memory_budget)
		return memory_take(bytes, NUMA_NO_NODE, false);
	tl_memory_refund(cost);
	return NULL;
}

void *tl_memory_borrow_copy(const void __user *from, size_t bytes, size_t leaving)
{
	void *memory = tl_memory_borrow(bytes, leaving);

	if (!memory)
		return ERR_PTR(-ENOMEM);
	if (!copy_from_user(memory, from, bytes))
		return memory;
	tl_memory_free(memory, bytes);
	return ERR_PTR(-EFAULT);
}

void tl_memory_free(void *memory, size_t bytes)
{
	if (!memory)
		return;
	kvfree(memory);
	tl_memory_refund(memory_cost(bytes));
}
