/*
 * Callers remember the size of a block, so small ones need no header: they are cut from slabs and
 * kept on a free list for each size. A row costs exactly its own words. Buckets, which come in
 * powers of two, share the slabs for the sake of their huge pages.
 */
#include "user/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi/context.h"
#include "user/growth.h"

#define SMALL_WORDS 64
#define HANDFUL 256
#define LARGEST_POWER 17 /* of words */
#define LISTS (SMALL_WORDS + LARGEST_POWER + 1)
#define HUGE_PAGE_BYTES (2 << 20)
#define SLAB_BYTES (8 * HUGE_PAGE_BYTES)

/* Under LeakSanitizer, which has to be told that rows point to blocks. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
void __lsan_register_root_region(const void *start, size_t bytes) __attribute__((__weak__));

struct block {
	struct block *next;
};

static struct {
	u64 budget, used; /* in words; other threads only read them */
	u64 withheld;	  /* for reports */
	atomic_ullong borrowed_bytes;
	struct block *unused[LISTS];
	u64 *next;
	u64 room; /* words after `next` */
} heap;

u64 memory_default_budget(void)
{
	return (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
}

void memory_set_budget(u64 bytes)
{
	heap.budget = bytes / sizeof(u64);
}

void memory_set_collecting(bool collecting)
{
	heap.withheld = collecting ? heap.budget / 8 : 0;
}

static u64 size_words(u64 size)
{
	return size ? (size - 1) / sizeof(u64) + 1 : 1;
}

bool memory_borrow(u64 bytes)
{
	u64 borrowed = size_words(atomic_fetch_add(&heap.borrowed_bytes, bytes) + bytes);
	bool fits = borrowed <= heap.budget / 2 && borrowed + tl_once(heap.used) <= heap.budget;

	if ((fits || borrowed <= heap.budget / 8) && growth_take(bytes, GROWTH_NAMING))
		return true;
	atomic_fetch_sub(&heap.borrowed_bytes, bytes);
	return false;
}

void memory_repay(u64 bytes)
{
	atomic_fetch_sub(&heap.borrowed_bytes, bytes);
	growth_return(bytes);
}

static bool heap_may_grow(u64 bytes)
{
	return growth_take(bytes, heap.withheld ? GROWTH_COLLECTING : GROWTH_REPORTING);
}

static void *heap_checked(void *memory, u64 bytes)
{
	if (!memory)
		growth_return(bytes);
	return memory;
}

static void block_push(struct block **list, void *memory)
{
	struct block *block = memory;

	block->next = *list;
	*list = block;
}

/* What aligning leaves over is unmapped, or the kernel would in time fill it to make huge pages. */
static void *slab_map(u64 bytes)
{
	char *start = mmap(NULL, bytes + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	u64 before = -(unsigned long)start % HUGE_PAGE_BYTES;

	if (start == MAP_FAILED)
		return NULL;
	if (before)
		munmap(start, before);
	munmap(start + before + bytes, HUGE_PAGE_BYTES - before);
	return start + before;
}

static TL_COLD bool slab_add(void)
{
	bool large = heap.used * sizeof(u64) >= (u64)SLAB_BYTES && heap_may_grow((u64)SLAB_BYTES);
	u64 bytes = large ? SLAB_BYTES : HUGE_PAGE_BYTES;
	u64 *slab;

	if (!large && !heap_may_grow(bytes))
		return false;
	slab = heap_checked(slab_map(bytes), bytes);
	if (!slab)
		return false;
	/*
	 * Merging into a large table is bound by TLB misses. A small script stays small, even where
	 * the kernel would make a huge page unasked, at once or hours later.
	 */
	madvise(slab, bytes, heap.next ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
	if (__lsan_register_root_region)
		__lsan_register_root_region(slab, bytes);
	heap.next = slab;
	heap.room = bytes / sizeof(u64);
	return true;
}

/* The free list for blocks of this size, or NULL if they are malloc's. */
static struct block **list_for(u64 words)
{
	if (words <= SMALL_WORDS)
		return &heap.unused[words];
	if (words & (words - 1) || words > 1 << LARGEST_POWER)
		return NULL;
	return &heap.unused[SMALL_WORDS + __builtin_ctzll(words)];
}

static void *block_take(struct block **list, u64 words)
{
	struct block *block = *list;

	if (block) {
		*list = block->next;
		return block;
	}
	if (heap.room < words && !slab_add())
		return NULL;
	heap.room -= words;
	heap.next += words;
	return heap.next - words;
}

static void *block_create(u64 size)
{
	return heap_may_grow(size) ? heap_checked(malloc(size), size) : NULL;
}

static void *heap_alloc(u64 size)
{
	u64 words = size_words(size);
	struct block **list = list_for(words);
	u64 borrowed =
		atomic_load_explicit(&heap.borrowed_bytes, memory_order_relaxed) / sizeof(u64);
	void *block;

	if (heap.used + words + borrowed + heap.withheld > heap.budget)
		return NULL;
	block = list ? block_take(list, words) : block_create(size);
	if (block)
		tl_once(heap.used) = heap.used + words;
	return block;
}

static void heap_free(void *block, u64 size)
{
	u64 words = size_words(size);
	struct block **list = list_for(words);

	tl_once(heap.used) = heap.used - words;
	if (list) {
		block_push(list, block);
	} else {
		free(block);
		growth_return(size);
	}
}

/* Threads in company take small blocks a handful at a time, so that they seldom meet here. */
static pthread_mutex_t company_lock = PTHREAD_MUTEX_INITIALIZER;
static __thread struct block *own_blocks[SMALL_WORDS + 1];

static __attribute__((__noinline__)) void *company_alloc(u64 size)
{
	u64 words = size_words(size), count = 0, wanted = words <= SMALL_WORDS ? HANDFUL : 1;
	void *taken[HANDFUL];

	if (words <= SMALL_WORDS && own_blocks[words])
		return block_take(&own_blocks[words], words);
	pthread_mutex_lock(&company_lock);
	memory_set_collecting(true);
	while (count < wanted && (taken[count] = heap_alloc(size)))
		count++;
	memory_set_collecting(false);
	pthread_mutex_unlock(&company_lock);
	while (count > 1)
		block_push(&own_blocks[words], taken[--count]);
	return count ? taken[0] : NULL;
}

static __attribute__((__noinline__)) void company_free(void *block, u64 size)
{
	if (size_words(size) <= SMALL_WORDS)
		return block_push(&own_blocks[size_words(size)], block);
	pthread_mutex_lock(&company_lock);
	heap_free(block, size);
	pthread_mutex_unlock(&company_lock);
}

void memory_leave_company(void)
{
	pthread_mutex_lock(&company_lock);
	for (u64 words = 1; words <= SMALL_WORDS; words++)
		while (own_blocks[words])
			heap_free(block_take(&own_blocks[words], words), words * sizeof(u64));
	pthread_mutex_unlock(&company_lock);
}

void *tl_alloc(struct tl_context *c, u64 size)
{
	return tl_unlikely(c->in_company) ? company_alloc(size) : heap_alloc(size);
}

void tl_free(struct tl_context *c, void *block, u64 size)
{
	if (block && tl_unlikely(c->in_company))
		company_free(block, size);
	else if (block)
		heap_free(block, size);
}
