/* Chunks, and the budget that they share. Used ones are kept, since fresh pages cost faults. */
#include "staprun/link/private.h"

#include <stdint.h>
#include <stdlib.h>

#include "core/bytes.h"

#define CHUNK_MIN_ORDER 9
/*
 * To get more memory takes the lock of the address space, which the main thread may hold while it
 * is preempted. A drain thread that waited would leave its CPU to the producer. So chunks come from
 * a reserve, which costs nothing until it is used, until a queue is long enough for pace.c to act.
 */
#define RESERVE_BYTES (40 << 20)
#define POOL_KEPT_BYTES (16 << 20)
/* Output that is this far behind is of little use. */
#define RECORDS_MAX_BYTES (64 << 20)

/* Real-time threads take these locks too, and must not wait for a holder that has been preempted.
 */
void lock_init(pthread_mutex_t *lock)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(lock, &attributes);
	pthread_mutexattr_destroy(&attributes);
}

bool chunk_pool_init(struct chunk_pool *pool, size_t budget, bool has_records)
{
	size_t records = has_records ? tl_least(budget / 4, RECORDS_MAX_BYTES) : 0;

	lock_init(&pool->lock);
	pool->budget[TRAFFIC_RECORDS] = records;
	pool->budget[TRAFFIC_TEXT] = records / 2;
	pool->budget[TRAFFIC_PARTIALS] = budget - records - records / 2;
	pool->reserve_bytes = RESERVE_BYTES + records;
	pool->reserve = malloc(pool->reserve_bytes);
	return pool->reserve != NULL;
}

/* Buffers and rings are drained just after they have passed a power of two. */
static size_t order_room(unsigned order)
{
	return (size_t)9 << order >> 3;
}

static bool pool_reserve_holds(const struct chunk_pool *pool, const struct chunk *chunk)
{
	return (uintptr_t)chunk - (uintptr_t)pool->reserve < pool->reserve_bytes;
}

void chunk_pool_destroy(struct chunk_pool *pool)
{
	for (unsigned order = 0; order < CHUNK_ORDERS; order++) {
		while (pool->free[order]) {
			struct chunk *chunk = pool->free[order];

			pool->free[order] = chunk->next;
			if (!pool_reserve_holds(pool, chunk))
				free(chunk);
		}
	}
	free(pool->reserve);
	pthread_mutex_destroy(&pool->lock);
}

/* The lock's holder may be on a virtual CPU that has stalled, so this never waits for it. */
static struct chunk *pool_reuse(struct chunk_pool *pool, unsigned order)
{
	struct chunk *chunk;

	if (pthread_mutex_trylock(&pool->lock) != 0)
		return NULL;
	chunk = pool->free[order];
	while (chunk && !atomic_compare_exchange_weak(&pool->free[order], &chunk, chunk->next))
		;
	if (chunk)
		pool->free_bytes -= order_room(order);
	pthread_mutex_unlock(&pool->lock);
	return chunk;
}

static struct chunk *pool_extend(struct chunk_pool *pool, unsigned order)
{
	size_t bytes = sizeof(struct chunk) + order_room(order);
	size_t used = atomic_load(&pool->reserve_used);

	while (used + bytes <= pool->reserve_bytes)
		if (atomic_compare_exchange_weak(&pool->reserve_used, &used, used + bytes))
			return (struct chunk *)(pool->reserve + used);
	return malloc(bytes);
}

/* An empty queue takes anything, so that a small budget cannot stop the flow. */
bool chunk_pool_is_full(const struct chunk_pool *pool, enum traffic traffic, size_t wanted)
{
	size_t queued = atomic_load(&pool->queued[traffic]);

	return queued && queued + wanted > pool->budget[traffic];
}

struct chunk *chunk_create(struct chunk_pool *pool, enum traffic traffic, size_t length,
			   bool urgent)
{
	unsigned order = CHUNK_MIN_ORDER;
	struct chunk *chunk;

	while (order_room(order) < length)
		order++;
	if (order >= CHUNK_ORDERS ||
	    (!urgent && chunk_pool_is_full(pool, traffic, order_room(order))))
		return NULL;
	chunk = pool_reuse(pool, order) ?: pool_extend(pool, order);
	if (!chunk)
		return NULL;
	*chunk = (struct chunk){ .order = order, .length = length };
	atomic_fetch_add(&pool->queued[traffic], order_room(order));
	return chunk;
}

void chunk_destroy(struct chunk_pool *pool, enum traffic traffic, struct chunk *chunk)
{
	_Atomic(struct chunk *) *list = &pool->free[chunk->order];
	size_t room = order_room(chunk->order);

	atomic_fetch_sub(&pool->queued[traffic], room);
	if (!pool_reserve_holds(pool, chunk) && pool->free_bytes + room > POOL_KEPT_BYTES) {
		free(chunk);
		return;
	}
	pool->free_bytes += room;
	chunk->next = *list;
	while (!atomic_compare_exchange_weak(list, &chunk->next, chunk))
		;
}

void chunk_list_destroy(struct chunk_pool *pool, enum traffic traffic, struct chunk_list *list)
{
	while (list->first)
		chunk_destroy(pool, traffic, chunk_list_pop(list));
}

void chunk_list_append(struct chunk_list *list, struct chunk *chunk)
{
	chunk->next = NULL;
	*(list->first ? &list->last->next : &list->first) = chunk;
	list->last = chunk;
}

struct chunk *chunk_list_pop(struct chunk_list *list)
{
	struct chunk *chunk = list->first;

	if (chunk)
		list->first = chunk->next;
	return chunk;
}
