/*
 * The allocator behind resident globals, which works in any context. Each context keeps free blocks
 * by size class, and cuts new ones from a stretch of its own. It takes the shortest stretch on
 * offer that will do, and the longest are a reserve that a worker refills. A context that frees
 * more than it allocates passes whole batches on through a depot.
 */
#include "kernel/store/pool.h"
#include "kernel/store/stay.h"

#include <linux/sizes.h>
#include <linux/smp.h>

#define POOL_SCARCE_BYTES 8192
#define POOL_BATCH_BYTES SZ_4K
#define POOL_NMI_POP_TRIES 256
#define POOL_RESERVE (POOL_CLASSES - 1)

struct pool_block {
	struct llist_node batch; /* links the first block of each batch in a depot */
	struct pool_block *next;
};

struct pool_stretch {
	struct llist_node link;
	size_t bytes;
};

/* Anybody may push, but only one at a time may pop. */
struct pool_stack {
	struct llist_head list;
	unsigned long popping;
};

/* Two lists, so that allocating and freeing by turns never reaches the depot. */
struct pool_bin {
	struct pool_block *blocks, *full_batch;
	u32 count;
};

struct tl_cache {
	char *next, *end;
	struct pool_bin bins[POOL_CLASSES];
} ____cacheline_aligned;

/* A stretch is under the largest class that fits in it. */
static struct pool_stack pool_depots[POOL_CLASSES], pool_stretches[POOL_CLASSES];
static atomic_long_t pool_depot_bytes, pool_reserve_bytes;
static struct tl_cache *pool_caches;

static u32 pool_class(u64 size)
{
	u32 bits;

	if (size <= 1 << POOL_LINEAR_BITS)
		return (size - !!size) / POOL_GRAIN;
	bits = __fls(size - 1);
	return POOL_LINEAR_CLASSES + ((bits - POOL_LINEAR_BITS) << POOL_STEP_BITS) +
	       ((size - 1 - BIT(bits)) >> (bits - POOL_STEP_BITS));
}

static u32 pool_class_bytes(u32 class)
{
	u32 step = class - POOL_LINEAR_CLASSES, bits = POOL_LINEAR_BITS + (step >> POOL_STEP_BITS);

	if (class < POOL_LINEAR_CLASSES)
		return (class + 1) * POOL_GRAIN;
	return BIT(bits) + ((step % BIT(POOL_STEP_BITS) + 1) << (bits - POOL_STEP_BITS));
}

static u32 pool_batch_count(u32 class)
{
	return DIV_ROUND_UP(POOL_BATCH_BYTES, pool_class_bytes(class));
}

static long pool_batch_bytes(u32 class)
{
	return (long)pool_batch_count(class) * pool_class_bytes(class);
}

/* Takes the first, or all. An NMI may have interrupted the one who is popping, so it gives up. */
static struct llist_node *pool_pop(struct pool_stack *stack, bool all)
{
	struct llist_node *node = NULL;
	unsigned long interrupts;

	raw_local_irq_save(interrupts);
	for (u32 tries = 0; !llist_empty(&stack->list) && (tries < POOL_NMI_POP_TRIES || !in_nmi());
	     tries++) {
		if (!test_and_set_bit_lock(0, &stack->popping)) {
			node = all ? llist_del_all(&stack->list) : llist_del_first(&stack->list);
			clear_bit_unlock(0, &stack->popping);
			break;
		}
		cpu_relax();
	}
	raw_local_irq_restore(interrupts);
	return node;
}

static struct pool_block *pool_batch_take(u32 class)
{
	struct pool_block *first = (struct pool_block *)pool_pop(&pool_depots[class], false);

	if (first)
		atomic_long_sub(pool_batch_bytes(class), &pool_depot_bytes);
	return first;
}

static noinline void pool_bin_close(struct tl_context *c, struct pool_bin *bin, u32 class)
{
	if (bin->full_batch) {
		atomic_long_add(pool_batch_bytes(class), &pool_depot_bytes);
		llist_add(&bin->full_batch->batch, &pool_depots[class].list);
		tl_pool_note_supply(c);
	}
	bin->full_batch = bin->blocks;
	bin->blocks = NULL;
	bin->count = 0;
}

static struct pool_block *pool_bin_get(struct pool_bin *bin, u32 class)
{
	struct pool_block *block = bin->blocks;

	if (!block) {
		block = bin->full_batch;
		if (!block && !llist_empty(&pool_depots[class].list))
			block = pool_batch_take(class);
		if (!block)
			return NULL;
		bin->full_batch = NULL;
		bin->count = pool_batch_count(class);
	}
	bin->blocks = block->next;
	bin->count--;
	return block;
}

void tl_pool_offer(char *start, size_t bytes)
{
	struct pool_stretch *stretch = (struct pool_stretch *)start;
	u32 class = bytes < BIT(POOL_MAX_BITS) ? pool_class(bytes + 1) - 1 : POOL_RESERVE;

	if (!bytes)
		return;
	stretch->bytes = bytes;
	if (class == POOL_RESERVE)
		atomic_long_add(bytes, &pool_reserve_bytes);
	llist_add(&stretch->link, &pool_stretches[class].list);
}

static noinline bool pool_stretch_take(struct tl_context *c, struct tl_cache *cache, u32 class)
{
	const size_t share = max_t(size_t, pool_class_bytes(class), POOL_SCARCE_BYTES);
	struct pool_stretch *stretch = NULL;

	for (; class < POOL_CLASSES && !stretch; class ++)
		if (!llist_empty(&pool_stretches[class].list))
			stretch = (struct pool_stretch *)pool_pop(&pool_stretches[class], false);
	if (class > POOL_RESERVE) {
		atomic_long_sub(stretch ? stretch->bytes : 0, &pool_reserve_bytes);
		tl_pool_note_demand(c, !stretch);
	}
	if (!stretch)
		return false;
	tl_pool_offer(cache->next, cache->end - cache->next);
	cache->next = (char *)stretch;
	cache->end = cache->next + stretch->bytes;
	/* Or under a small budget one CPU would sit on what the others need. */
	if (stretch->bytes > share &&
	    tl_pool_reserve_bytes() < num_online_cpus() * stretch->bytes) {
		tl_pool_offer(cache->next + share, stretch->bytes - share);
		cache->end = cache->next + share;
	}
	return true;
}

static __always_inline void *pool_take(struct tl_context *c, u64 size)
{
	struct tl_cache *cache = tl_lane_of(c)->cache;
	u32 class, bytes;
	void *block;

	if (size > BIT(POOL_MAX_BITS) || !cache)
		return NULL;
	class = pool_class(size);
	block = pool_bin_get(&cache->bins[class], class);
	if (block)
		return block;
	bytes = pool_class_bytes(class);
	if (cache->end - cache->next < bytes && !pool_stretch_take(c, cache, class))
		return NULL;
	cache->next += bytes;
	return cache->next - bytes;
}

void *tl_alloc(struct tl_context *c, u64 size)
{
	void *block = pool_take(c, size);

	if (likely(block) || !c->stay)
		return block;
	tl_stay_pause(c->stay);
	tl_pool_refill(size);
	tl_stay_resume(c->stay);
	return pool_take(c, size);
}

void tl_free(struct tl_context *c, void *block, u64 size)
{
	u32 class = pool_class(size);
	struct pool_bin *bin;

	if (!block)
		return;
	bin = &tl_lane_of(c)->cache->bins[class];
	((struct pool_block *)block)->next = bin->blocks;
	bin->blocks = block;
	if (++bin->count >= pool_batch_count(class))
		pool_bin_close(c, bin, class);
}

size_t tl_pool_reserve_bytes(void)
{
	return atomic_long_read(&pool_reserve_bytes);
}

size_t tl_pool_depot_bytes(void)
{
	return atomic_long_read(&pool_depot_bytes);
}

static void pool_blocks_give(struct pool_block *block, u32 class, tl_pool_piece_fn *take)
{
	for (struct pool_block *next; block; block = next) {
		next = block->next;
		take((char *)block, pool_class_bytes(class));
	}
}

static void pool_cache_empty(struct tl_lane *lane)
{
	struct tl_cache *cache = lane->cache;

	for (u32 class = 0; class < POOL_CLASSES; class ++) {
		pool_blocks_give(cache->bins[class].blocks, class, tl_pool_offer);
		pool_blocks_give(cache->bins[class].full_batch, class, tl_pool_offer);
	}
	tl_pool_offer(cache->next, cache->end - cache->next);
	memset(cache, 0, sizeof(*cache));
}

/* Only a hint, since that CPU may be using them. */
static bool pool_cpu_has_blocks(int cpu, void *unused)
{
	return memchr_inv(tl_cpus[cpu]->lanes[0].cache, 0, TL_DEPTHS * sizeof(struct tl_cache));
}

static void pool_cpu_empty(void *unused)
{
	tl_lanes_visit_idle(tl_cpus[smp_processor_id()], pool_cache_empty);
}

void tl_pool_empty_caches(void)
{
	on_each_cpu_cond(pool_cpu_has_blocks, pool_cpu_empty, NULL, true);
}

/* Batches go one by one, so that handlers can use the rest meanwhile. They may also add more. */
void tl_pool_collect(tl_pool_piece_fn *take)
{
	struct pool_stretch *stretch, *next;

	for (u32 class = 0; class < POOL_CLASSES; class ++) {
		long left = atomic_long_read(&pool_depot_bytes);

		for (; left > 0 && !llist_empty(&pool_depots[class].list);
		     left -= pool_batch_bytes(class)) {
			pool_blocks_give(pool_batch_take(class), class, take);
			cond_resched();
		}
	}
	for (u32 class = 0; class < POOL_RESERVE; class ++) {
		llist_for_each_entry_safe(stretch, next, pool_pop(&pool_stretches[class], true),
					  link) {
			take((char *)stretch, stretch->bytes);
			cond_resched();
		}
	}
}

bool tl_pool_exists(void)
{
	return pool_caches;
}

static bool pool_is_needed(void)
{
	for (u32 id = 0; id < tl_module.global_count; id++) {
		const struct tl_global *g = tl_module.globals[id];

		if (tl_module.stores[id] &&
		    (g->key_count || g->type == TL_STRING || g->histogram_count))
			return true;
	}
	return tl_module.uses_state;
}

static size_t pool_caches_bytes(void)
{
	return array3_size(nr_cpu_ids, TL_DEPTHS, sizeof(*pool_caches));
}

int tl_pool_create(void)
{
	int cpu;

	if (!pool_is_needed())
		return 0;
	pool_caches = tl_memory_alloc(pool_caches_bytes(), NUMA_NO_NODE);
	if (!pool_caches)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		for (u32 depth = 0; depth < TL_DEPTHS; depth++)
			tl_cpus[cpu]->lanes[depth].cache = &pool_caches[cpu * TL_DEPTHS + depth];
	return 0;
}

void tl_pool_destroy(void)
{
	tl_pool_chunks_destroy();
	tl_memory_free(pool_caches, pool_caches_bytes());
}
