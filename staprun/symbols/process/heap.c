#include "staprun/symbols/process/heap.h"

#include <malloc.h>
#include <stdlib.h>

#define SLACK_BYTES (16 << 10)

/* A thread's cache has this many blocks of each of these sizes. Other figures do no harm. */
#define CACHE_DEPTH 7
#define CACHE_SIZES 64
#define CACHE_LEAST_BYTES 24
#define CACHE_STEP_BYTES 16

/* Volatile, or the compiler may drop a malloc() and its free(). */
typedef void *volatile handful[CACHE_DEPTH];

static handful plugs[CACHE_SIZES];

static void handful_take(handful blocks, size_t size)
{
	for (size_t i = 0; i < CACHE_DEPTH; i++)
		blocks[i] = malloc(CACHE_LEAST_BYTES + size * CACHE_STEP_BYTES);
}

static void handful_free(handful blocks)
{
	for (size_t i = 0; i < CACHE_DEPTH; i++)
		free(blocks[i]);
}

/*
 * The tracker's thread has a heap of its own, whose end malloc_trim() leaves alone. Only free()
 * shortens it, and by default only past twice the largest block so far, so it would keep what any
 * burst took. Blocks in the fast bins would join that end without a call of free().
 */
void heap_prepare(void)
{
	mallopt(M_TRIM_THRESHOLD, SLACK_BYTES);
	mallopt(M_TOP_PAD, SLACK_BYTES);
	mallopt(M_MXFAST, 0);
	for (size_t size = 0; size < CACHE_SIZES; size++)
		handful_take(plugs[size], size);
}

/*
 * libdw leaves scraps of every size, which nothing asks for again. Over thousands of files they
 * fill the cache, and each pins a page. No call empties it, and only the environment turns it off.
 * But a block that is freed while the cache is full goes past it, so we fill it for a moment with
 * the plugs, which lie together.
 */
void heap_empty_cache(void)
{
	handful scraps;

	for (size_t size = 0; size < CACHE_SIZES; size++) {
		/* It is made full first, since a malloc() that finds it empty would restock it. */
		handful_take(scraps, size);
		handful_free(scraps);
		handful_take(scraps, size);
		handful_free(plugs[size]);
		handful_free(scraps);
		handful_take(plugs[size], size);
	}
}
