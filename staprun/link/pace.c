/*
 * Keeping up with a flood. While the main thread works through a long queue it runs at real-time
 * priority, on a CPU that is adding to that queue. So producers are slowed only by work that their
 * events have caused, and never by waiting: whenever the main thread blocks, they run on, and the
 * module counts what it has no room for.
 */
#include "staprun/link/private.h"

#include <sched.h>
#include <time.h>

#define HURRY_PRIORITY 2 /* above the drain threads, one of which shares its CPU */

static const size_t long_queue[TRAFFIC_KINDS] = {
	[TRAFFIC_PARTIALS] = 32 << 20,
	[TRAFFIC_RECORDS] = 4 << 20,
	[TRAFFIC_TEXT] = 4 << 20,
};

void thread_pin(pthread_t thread, u32 cpu)
{
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	cpu_set_t *set = CPU_ALLOC(cpu + 1);

	if (!set)
		return;
	CPU_ZERO_S(size, set);
	CPU_SET_S(cpu, size, set);
	pthread_setaffinity_np(thread, size, set);
	CPU_FREE(set);
}

/* A real-time thread stays where it is put. Left pinned, it would pass that on to commands. */
static void pace_move(const struct link *link, u32 cpu)
{
	size_t size = CPU_ALLOC_SIZE(link->cpu_count);
	cpu_set_t *usual = CPU_ALLOC(link->cpu_count);

	if (usual && sched_getaffinity(0, size, usual) == 0 && CPU_ISSET_S(cpu, size, usual)) {
		thread_pin(pthread_self(), cpu);
		sched_setaffinity(0, size, usual);
	}
	CPU_FREE(usual);
}

/* At most once in a tick. The coarse clock needs no system call, which a script might be tracing.
 */
static void pace_follow(struct link *link)
{
	struct pace *pace = &link->pace;
	struct timespec now;
	int cpu;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	if (now.tv_nsec == pace->last_tick)
		return;
	pace->last_tick = now.tv_nsec;
	cpu = atomic_load(&pace->producer);
	if (cpu >= 0 && cpu != sched_getcpu())
		pace_move(link, cpu);
}

static bool pace_hurry(struct pace *pace)
{
	const struct sched_param priority = { .sched_priority = HURRY_PRIORITY };

	pace->usual_policy = sched_getscheduler(0);
	sched_getparam(0, &pace->usual_priority);
	return sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &priority) == 0;
}

void pace_relax(struct link *link)
{
	if (atomic_exchange(&link->pace.hurrying, false))
		sched_setscheduler(0, link->pace.usual_policy, &link->pace.usual_priority);
}

bool pace_queue_is_long(const struct link *link, enum traffic traffic)
{
	const struct chunk_pool *pool = &link->pool;
	size_t queued = atomic_load(&pool->queued[traffic]);

	return queued >= long_queue[traffic] || queued >= pool->budget[traffic] / 2;
}

void pace_step(struct link *link, enum traffic traffic)
{
	struct pace *pace = &link->pace;

	if (pace->refused || atomic_load(&link->disarmed))
		return;
	if (!atomic_load(&pace->hurrying)) {
		if (!pace_queue_is_long(link, traffic) &&
		    !(traffic == TRAFFIC_RECORDS && pace_queue_is_long(link, TRAFFIC_TEXT)))
			return;
		pace->refused = !pace_hurry(pace);
		atomic_store(&pace->hurrying, !pace->refused);
	}
	if (!pace->refused)
		pace_follow(link);
}
