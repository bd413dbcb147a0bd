/*
 * Keeping the pool's reserve full, outside probe context. Free blocks are joined with their
 * neighbours first, so memory that one size of row has given up serves any other, and only then
 * does the pool grow by a chunk.
 */
#include "kernel/store/pool.h"

#include <linux/bitmap.h>
#include <linux/rbtree.h>
#include <linux/sizes.h>

#include "kernel/probe/probes.h"

#define CHUNK_BYTES SZ_128K
#define CHUNK_GRAINS (CHUNK_BYTES / POOL_GRAIN)
#define CHUNKS_PER_CPU 4 /* in reserve, at first */
#define MOST_CHUNKS_PER_CPU 64
/* Joining reads every chunk's map, so it waits until this share of the pool has been freed. */
#define JOINING_SHARE 16
/* After a refill that fell short, the worker rests at least this long, and 8 times what it took. */
#define REST_JIFFIES (HZ / 10)
#define REST_FACTOR 8

struct chunk {
	struct llist_node arrival;
	struct rb_node node;
	DECLARE_BITMAP(free, CHUNK_GRAINS); /* clear, except while blocks are being joined */
	char bytes[] __aligned(64);
};

/* Growing never waits for joining: a new chunk goes in a list, and from there into the tree. */
static LLIST_HEAD(new_chunks);
static atomic_t chunk_count;
static DEFINE_MUTEX(joining_lock);
static struct rb_root chunks = RB_ROOT;

static bool fell_short, has_starved;
static unsigned long resting_until;

static bool chunk_precedes(struct rb_node *a, const struct rb_node *b)
{
	return a < b;
}

static void chunks_take_in(void)
{
	struct chunk *chunk, *next;

	llist_for_each_entry_safe(chunk, next, llist_del_all(&new_chunks), arrival)
		rb_add(&chunk->node, &chunks, chunk_precedes);
}

static int chunk_compare(const void *address, const struct rb_node *node)
{
	const void *chunk = rb_entry(node, struct chunk, node);

	return address < chunk ? -1 : address >= chunk + CHUNK_BYTES;
}

static void piece_mark(char *start, size_t bytes)
{
	struct chunk *chunk;

	if (!llist_empty(&new_chunks))
		chunks_take_in();
	chunk = rb_entry(rb_find(start, &chunks, chunk_compare), struct chunk, node);
	bitmap_set(chunk->free, (start - chunk->bytes) / POOL_GRAIN, bytes / POOL_GRAIN);
}

static void blocks_join(bool thoroughly)
{
	if (thoroughly)
		tl_pool_empty_caches();
	tl_pool_collect(piece_mark);
	for (struct rb_node *node = rb_first(&chunks); node; node = rb_next(node)) {
		struct chunk *chunk = rb_entry(node, struct chunk, node);
		unsigned int first, end;

		for_each_set_bitrange(first, end, chunk->free, CHUNK_GRAINS)
			tl_pool_offer(chunk->bytes + (size_t)first * POOL_GRAIN,
				      (size_t)(end - first) * POOL_GRAIN);
		bitmap_zero(chunk->free, CHUNK_GRAINS);
		cond_resched();
	}
}

static bool chunk_add(void)
{
	struct chunk *chunk = tl_memory_alloc(CHUNK_BYTES, NUMA_NO_NODE);

	if (!chunk)
		return false;
	llist_add(&chunk->arrival, &new_chunks);
	atomic_inc(&chunk_count);
	tl_pool_offer(chunk->bytes, CHUNK_BYTES - sizeof(*chunk));
	return true;
}

static bool joining_would_pay(void)
{
	return tl_pool_depot_bytes() >
	       (size_t)max(atomic_read(&chunk_count) / JOINING_SHARE, 1) * CHUNK_BYTES;
}

/* The reserve grows with the pool, since a table that has grown is likely to go on. */
static bool reserve_is_short(size_t extra)
{
	int cpus = num_online_cpus();
	size_t count = min(cpus * CHUNKS_PER_CPU + atomic_read(&chunk_count) / 2,
			   cpus * MOST_CHUNKS_PER_CPU);

	/* Until the probes have what they need, it leaves them a share of a small budget. */
	if (!tl_probes_were_tried() && tl_memory_room() < tl_memory_budget() / 4)
		count = 1;
	return tl_pool_reserve_bytes() < count * (CHUNK_BYTES - sizeof(struct chunk)) + 2 * extra;
}

static void blocks_join_unless_busy(bool thoroughly)
{
	if (!mutex_trylock(&joining_lock))
		return;
	blocks_join(thoroughly);
	mutex_unlock(&joining_lock);
}

void tl_pool_refill(size_t extra)
{
	unsigned long started = jiffies;
	bool is_short;

	if (!tl_pool_exists() || !reserve_is_short(extra))
		return;
	/* Joining takes a while, so handlers get something to go on with. */
	if (tl_pool_reserve_bytes() < CHUNK_BYTES)
		chunk_add();
	if (joining_would_pay())
		blocks_join_unless_busy(false);
	while ((is_short = reserve_is_short(extra)) && chunk_add())
		cond_resched();
	if (xchg(&has_starved, false) && is_short)
		blocks_join_unless_busy(true);
	WRITE_ONCE(resting_until,
		   jiffies + max(REST_FACTOR * (jiffies - started), (unsigned long)REST_JIFFIES));
	WRITE_ONCE(fell_short, is_short);
}

void tl_pool_note_demand(struct tl_context *c, bool starved)
{
	if (starved && !READ_ONCE(has_starved))
		WRITE_ONCE(has_starved, true);
	if (!READ_ONCE(fell_short) || time_after(jiffies, READ_ONCE(resting_until)))
		tl_cpu_signal(c, TL_NEED_REFILL);
}

void tl_pool_note_supply(struct tl_context *c)
{
	if (READ_ONCE(fell_short) && joining_would_pay())
		tl_cpu_signal(c, TL_NEED_REFILL);
}

void tl_pool_chunks_destroy(void)
{
	struct chunk *chunk, *next;

	chunks_take_in();
	rbtree_postorder_for_each_entry_safe(chunk, next, &chunks, node)
	{
		tl_memory_free(chunk, CHUNK_BYTES);
		cond_resched();
	}
}
