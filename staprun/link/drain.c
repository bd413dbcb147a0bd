/*
 * Moving sealed buffers and printed records from the kernel into queues. Each CPU has a real-time
 * thread pinned to it, so that whatever fills a buffer there is preempted by its draining.
 */
#include "staprun/link/private.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define DRAIN_STACK_BYTES (256 << 10)
#define DRAIN_PRIORITY 1
#define MERGE_BATCH_BYTES (2 << 20)
#define FULL_QUEUE_PAUSE_US 2000

/* Moves bytes from a slot, or with TL_SLOTS from the ring, into a chunk. NULL leaves them there. */
static struct chunk *stream_take(struct drain *drain, const struct stream *stream, u32 slot,
				 size_t bytes, bool urgent)
{
	enum traffic traffic = slot == TL_SLOTS ? TRAFFIC_RECORDS : TRAFFIC_PARTIALS;
	struct chunk *chunk = chunk_create(&drain->link->pool, traffic, bytes, urgent);
	struct tl_take take = { .channel = stream->number, .slot = slot, .bytes = bytes };

	if (!chunk)
		return NULL;
	chunk->cpu = drain->cpu;
	take.to = (uintptr_t)chunk->words;
	if (link_control(drain->link, TL_IOC_TAKE, &take, NULL) == 0)
		return chunk;
	chunk_destroy(&drain->link->pool, traffic, chunk);
	return NULL;
}

static bool slot_drain(struct drain *drain, struct stream *stream, u32 slot, u64 urgent_epochs,
		       bool *exempt)
{
	const struct tl_slot *shared = &stream->channel->slots[slot];
	struct chunk *chunk;
	u64 epoch;

	if (!__atomic_load_n(&shared->sealed, __ATOMIC_ACQUIRE))
		return true;
	epoch = shared->epoch;
	chunk = stream_take(drain, stream, slot, shared->bytes, *exempt && epoch < urgent_epochs);
	if (!chunk)
		return urgent_epochs && epoch >= urgent_epochs;
	*exempt &= epoch >= urgent_epochs;
	chunk->epoch = epoch;
	chunk_list_append(&drain->partials, chunk);
	return true;
}

bool drain_partials(struct drain *drain, u64 urgent_epochs)
{
	bool all = true, exempt = true;

	for (u32 depth = 0; depth < TL_DEPTHS; depth++)
		for (u32 slot = 0; slot < TL_SLOTS; slot++)
			all &= slot_drain(drain, &drain->streams[depth], slot, urgent_epochs,
					  &exempt);
	return all;
}

static bool ring_drain_to(struct drain *drain, struct stream *stream, u64 end, bool urgent)
{
	struct chunk *chunk;

	if (end <= stream->tail)
		return true;
	chunk = stream_take(drain, stream, TL_SLOTS, end - stream->tail, urgent);
	if (!chunk)
		return false;
	chunk->epoch = stream->epoch;
	chunk_list_append(&stream->arrived, chunk);
	stream->tail = end;
	return true;
}

/* The epoch is read after the head, so no record up to that is of a later one. */
static bool ring_drain(struct drain *drain, struct stream *stream, bool urgent)
{
	const struct tl_channel *channel = stream->channel;
	u64 head = __atomic_load_n(&channel->ring_head, __ATOMIC_ACQUIRE);
	u64 epoch = __atomic_load_n(&channel->epoch, __ATOMIC_ACQUIRE);

	if (epoch != stream->epoch &&
	    !ring_drain_to(drain, stream, tl_once(channel->epoch_start), urgent))
		return false;
	stream->epoch = epoch;
	return ring_drain_to(drain, stream, head, urgent);
}

bool drain_records(struct drain *drain, bool urgent)
{
	bool all = true;

	for (u32 depth = 0; depth < TL_DEPTHS; depth++)
		all &= ring_drain(drain, &drain->streams[depth], urgent);
	return all;
}

/* Nobody waits for partials before the next cut, so they are merged in batches. */
static bool queues_want_work(const struct chunk_pool *pool)
{
	size_t partials = atomic_load(&pool->queued[TRAFFIC_PARTIALS]);

	return atomic_load(&pool->queued[TRAFFIC_RECORDS]) ||
	       atomic_load(&pool->queued[TRAFFIC_TEXT]) || partials >= MERGE_BATCH_BYTES ||
	       partials >= pool->budget[TRAFFIC_PARTIALS] / 4;
}

/* What a full queue cannot take stays in the kernel, which counts what it then has to drop. */
static bool drain_once(struct drain *drain)
{
	bool all;

	pthread_mutex_lock(&drain->lock);
	all = drain_partials(drain, 0);
	all &= drain_records(drain, false);
	pthread_mutex_unlock(&drain->lock);
	if (!all || queues_want_work(&drain->link->pool))
		eventfd_write(drain->link->bell, 1);
	return all;
}

static void drain_all(struct drain *drain)
{
	struct link *link = drain->link;

	while (!atomic_load(&link->disarmed)) {
		bool all = drain_once(drain);

		/* A cpuset may keep this thread from its CPU, and others are not its to use. */
		if (drain->real_time && sched_getcpu() == (int)drain->cpu &&
		    (press_help(link) || offer_help(link)))
			continue;
		if (all)
			return;
		usleep(FULL_QUEUE_PAUSE_US);
	}
}

static void *drain_run(void *argument)
{
	struct drain *drain = argument;

	while (ioctl(drain->link->device, TL_IOC_WAIT, (unsigned long)drain->cpu) == 0 ||
	       errno == EINTR) {
		if (drain->real_time && sched_getcpu() != (int)drain->cpu)
			thread_pin(pthread_self(), drain->cpu);
		if (drain->real_time)
			atomic_store(&drain->link->pace.producer, drain->cpu);
		drain_all(drain);
	}
	return NULL;
}

static int drain_start(struct drain *drain, const pthread_attr_t *attributes)
{
	const struct sched_param priority = { .sched_priority = DRAIN_PRIORITY };
	int error = pthread_create(&drain->thread, attributes, drain_run, drain);

	if (error)
		return link_fail(error, "cannot start a thread to drain CPU %u: %s", drain->cpu,
				 strerror(error));
	drain->running = true;
	if (!drain->streams[0].channel->isolated &&
	    pthread_setschedparam(drain->thread, SCHED_FIFO, &priority) == 0) {
		thread_pin(drain->thread, drain->cpu);
		drain->real_time = true;
	}
	return 0;
}

static int drains_start(struct link *link)
{
	pthread_attr_t attributes;
	sigset_t all;
	int err = 0;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, DRAIN_STACK_BYTES);
	pthread_attr_setsigmask_np(&attributes, &all);
	for (u32 cpu = 0; cpu < link->cpu_count && !err; cpu++)
		err = drain_start(&link->drains[cpu], &attributes);
	pthread_attr_destroy(&attributes);
	return err;
}

/* Threads that start later inherit this. It fails, harmlessly, if it would leave no CPU. */
static void isolated_cpus_leave(const struct link *link)
{
	size_t size = CPU_ALLOC_SIZE(link->cpu_count);
	cpu_set_t *set = CPU_ALLOC(link->cpu_count);
	bool any = false;

	if (set && sched_getaffinity(0, size, set) == 0)
		for (u32 cpu = 0; cpu < link->cpu_count; cpu++)
			if (link->drains[cpu].streams[0].channel->isolated) {
				CPU_CLR_S(cpu, size, set);
				any = true;
			}
	if (any)
		sched_setaffinity(0, size, set);
	CPU_FREE(set);
}

static void drain_init(struct link *link, u32 cpu)
{
	struct drain *drain = &link->drains[cpu];

	drain->link = link;
	drain->cpu = cpu;
	lock_init(&drain->lock);
	for (u32 depth = 0; depth < TL_DEPTHS; depth++) {
		struct stream *stream = &drain->streams[depth];

		stream->number = cpu * TL_DEPTHS + depth;
		stream->channel = link->channels + stream->number;
	}
}

static size_t channels_bytes(const struct link *link)
{
	return (size_t)link->cpu_count * TL_DEPTHS * sizeof(struct tl_channel);
}

int drains_create(struct link *link, bool threads)
{
	void *channels = mmap(NULL, channels_bytes(link), PROT_READ, MAP_SHARED, link->device, 0);

	if (channels == MAP_FAILED)
		return link_fail(errno, "cannot map the module's channels: %m");
	/* A child with this mapping would keep the device open, and the probes armed. */
	madvise(channels, channels_bytes(link), MADV_DONTFORK);
	link->channels = channels;
	link->pace.producer = -1;
	pthread_rwlock_init(&link->offer.lock, NULL);
	if (press_init(link) && chunk_pool_init(&link->pool, link->script->limits.user_bytes / 4,
						link->channels->ring_bytes))
		link->drains = calloc(link->cpu_count, sizeof(*link->drains));
	if (!link->drains)
		return link_fail(ENOMEM, "out of memory");
	for (u32 cpu = 0; cpu < link->cpu_count; cpu++)
		drain_init(link, cpu);
	isolated_cpus_leave(link);
	return threads ? drains_start(link) : 0;
}

static void drain_destroy(struct drain *drain)
{
	struct chunk_pool *pool = &drain->link->pool;

	chunk_list_destroy(pool, TRAFFIC_PARTIALS, &drain->partials);
	for (struct stream *stream = drain->streams; stream < drain->streams + TL_DEPTHS;
	     stream++) {
		chunk_list_destroy(pool, TRAFFIC_RECORDS, &stream->arrived);
		chunk_list_destroy(pool, TRAFFIC_RECORDS, &stream->waiting);
	}
	pthread_mutex_destroy(&drain->lock);
}

void drains_destroy(struct link *link)
{
	if (!link->channels)
		return;
	for (u32 cpu = 0; link->drains && cpu < link->cpu_count; cpu++)
		if (link->drains[cpu].running)
			pthread_join(link->drains[cpu].thread, NULL);
	press_destroy(link);
	pthread_rwlock_destroy(&link->offer.lock);
	if (link->drains) {
		for (u32 cpu = 0; cpu < link->cpu_count; cpu++)
			drain_destroy(&link->drains[cpu]);
		chunk_pool_destroy(&link->pool);
	}
	free(link->drains);
	munmap((void *)link->channels, channels_bytes(link));
}
