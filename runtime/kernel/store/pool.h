/* What the allocator of resident globals, in pool.c, shares with its worker, in pool_refill.c. */
#ifndef TL_KERNEL_STORE_POOL_H
#define TL_KERNEL_STORE_POOL_H

#include "kernel/store/store.h"

#include <linux/llist.h>

#define POOL_GRAIN 16
#define POOL_LINEAR_BITS 8 /* up to this size, there is a class for each grain */
#define POOL_LINEAR_CLASSES ((1 << POOL_LINEAR_BITS) / POOL_GRAIN)
#define POOL_STEP_BITS 2 /* and from there on, four for each doubling */
#define POOL_MAX_BITS 16
#define POOL_CLASSES (POOL_LINEAR_CLASSES + ((POOL_MAX_BITS - POOL_LINEAR_BITS) << POOL_STEP_BITS))

/* Gets a stretch of free memory, which is now the callee's. */
typedef void tl_pool_piece_fn(char *start, size_t bytes);

/* pool.c */
bool tl_pool_exists(void);
/* Makes a stretch of free memory available, for blocks of any size that fits. */
void tl_pool_offer(char *start, size_t bytes);
/* The bytes on offer in stretches that fit the largest block. */
size_t tl_pool_reserve_bytes(void);
/* The bytes of the free blocks that contexts have passed on. */
size_t tl_pool_depot_bytes(void);
/* Has each CPU put the free blocks of its idle contexts on offer. */
void tl_pool_empty_caches(void);
/* Takes out the depots' blocks, and then the stretches that are too short for the reserve. */
void tl_pool_collect(tl_pool_piece_fn *take);

/* pool_refill.c. These two are for any context. */
/* The reserve has been drawn on, or has been found empty. */
void tl_pool_note_demand(struct tl_context *c, bool starved);
/* A batch has reached a depot. */
void tl_pool_note_supply(struct tl_context *c);
void tl_pool_chunks_destroy(void);

#endif
