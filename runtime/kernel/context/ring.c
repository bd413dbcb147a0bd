/* A context's output ring. */
#include "kernel/context/lane.h"

#include <linux/log2.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#define RING_DEFAULT_BYTES SZ_1M
#define RING_ALL_DEFAULT_BYTES SZ_64M
#define RING_MIN_BYTES SZ_16K
#define RING_NESTED_SHARE 8
#define RING_WAKES_PER_TURN 4

static size_t ring_size(u32 depth)
{
	u64 share = div_u64(min_t(u64, tl_memory_budget() / 8, RING_ALL_DEFAULT_BYTES),
			    num_possible_cpus());
	u64 bytes = tl_limits.ring_bytes ?: min_t(u64, RING_DEFAULT_BYTES, share);

	if (depth)
		bytes /= RING_NESTED_SHARE;
	return roundup_pow_of_two(clamp_t(u64, bytes, RING_MIN_BYTES, SZ_1G));
}

static size_t ring_page_list_bytes(size_t ring_bytes)
{
	return 2 * (ring_bytes / PAGE_SIZE) * sizeof(struct page *);
}

int tl_ring_create(struct tl_lane *lane, u32 depth)
{
	struct tl_context *c = &lane->context;
	size_t bytes = ring_size(depth), count = bytes / PAGE_SIZE;
	int node = cpu_to_node(c->cpu);

	if (!tl_module.prints)
		return 0;
	lane->ring_memory = tl_memory_alloc_pages(bytes, node);
	lane->channel->ring_bytes = bytes;
	if (!lane->ring_memory)
		return -ENOMEM;

	struct page **pages = tl_memory_alloc(ring_page_list_bytes(bytes), node);

	if (!pages)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		pages[i] = pages[count + i] = vmalloc_to_page(lane->ring_memory + i * PAGE_SIZE);
	c->ring = vmap(pages, 2 * count, VM_MAP, PAGE_KERNEL);
	tl_memory_free(pages, ring_page_list_bytes(bytes));
	c->ring_mask = bytes - 1;
	c->ring_limit = lane->ring_wake_at = bytes / RING_WAKES_PER_TURN;
	return c->ring ? 0 : -ENOMEM;
}

void tl_ring_destroy(struct tl_lane *lane)
{
	if (lane->context.ring)
		vunmap(lane->context.ring);
	if (lane->ring_memory)
		tl_memory_free(lane->ring_memory, lane->channel->ring_bytes);
}

int tl_ring_take(struct tl_lane *lane, const struct tl_take *take)
{
	const struct tl_context *c = &lane->context;
	u64 tail = lane->ring_tail;

	/* Pairs with tl_publish_records(). */
	if (!take->bytes || take->bytes > smp_load_acquire(&lane->channel->ring_head) - tail)
		return -EINVAL;
	if (copy_to_user(u64_to_user_ptr(take->to), c->ring + (tail & c->ring_mask), take->bytes))
		return -EFAULT;
	/* Reading before overwriting; pairs with tl_ring_make_room(). */
	smp_store_release(&lane->ring_tail, tail + take->bytes);
	return 0;
}

static struct tl_record *ring_record(const struct tl_context *c, u64 at)
{
	return (struct tl_record *)(c->ring + (at & c->ring_mask));
}

u64 tl_ring_take_back(struct tl_context *c)
{
	u64 count = 0;

	for (u64 at = *c->ring_head; at < c->ring_next; count++)
		at += ring_record(c, at)->bytes;
	c->ring_next = *c->ring_head;
	tl_lane_of(c)->take_backs++;
	return count;
}

void tl_ring_restamp(struct tl_context *c)
{
	struct tl_lane *lane = tl_lane_of(c);
	u64 stamp = tl_stamp();

	if (lane->dropped_stamp == c->stamp)
		lane->dropped_stamp = stamp;
	c->stamp = stamp;
	for (u64 at = *c->ring_head; at < c->ring_next; at += ring_record(c, at)->bytes)
		ring_record(c, at)->stamp = stamp;
}

TL_ASIDE u64 tl_ring_make_room(struct tl_context *c, u64 bytes)
{
	struct tl_lane *lane = tl_lane_of(c);
	u64 size = c->ring_mask + 1;
	u64 full_at = smp_load_acquire(&lane->ring_tail) + size;
	u64 end = c->ring_next + bytes;

	if (end > full_at || c->stamp == lane->dropped_stamp) {
		tl_lose(c, TL_LOST_RECORDS, 1 + tl_ring_take_back(c));
		lane->dropped_stamp = c->stamp;
		c->ring_limit = 0;
		tl_cpu_signal(c, TL_NEED_DRAIN);
		return 0;
	}
	if (end > lane->ring_wake_at) {
		lane->ring_wake_at = end + size / RING_WAKES_PER_TURN;
		tl_cpu_signal(c, TL_NEED_DRAIN);
	}
	c->ring_limit = min(full_at, lane->ring_wake_at);
	return 1;
}
