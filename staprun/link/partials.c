/* Handing queued partials over, and keeping those from after a cut apart from those before it. */
#include "staprun/link/private.h"

#include <errno.h>
#include <unistd.h>

/* A context that is still pending after this many rounds has a slow handler in it. */
#define CUT_EAGER_ROUNDS 4
#define CUT_PAUSE_US 100

struct merger {
	link_merge_fn *merge;
	void *arg;
	u64 epochs; /* only those below this are taken */
};

static void drain_take(struct drain *drain, u64 epochs, struct chunk_list *taken)
{
	struct chunk_list later = { 0 };
	struct chunk *chunk;

	while ((chunk = chunk_list_pop(&drain->partials)))
		chunk_list_append(chunk->epoch < epochs ? taken : &later, chunk);
	drain->partials = later;
}

/* Returns whether there was anything. */
static bool queues_merge(struct link *link, const struct merger *merger)
{
	struct chunk_list taken = { 0 };
	struct chunk *chunk;
	bool any;

	for (struct drain *drain = link->drains; drain < link->drains + link->cpu_count; drain++) {
		pthread_mutex_lock(&drain->lock);
		drain_take(drain, merger->epochs, &taken);
		pthread_mutex_unlock(&drain->lock);
	}
	any = taken.first;
	while ((chunk = chunk_list_pop(&taken))) {
		pace_step(link, TRAFFIC_PARTIALS);
		merger->merge(merger->arg, chunk->cpu, (const void *)chunk->words, chunk->length);
		chunk_destroy(&link->pool, TRAFFIC_PARTIALS, chunk);
	}
	pace_relax(link);
	return any;
}

/* Does not wait for drain threads: one that has not woken yet will find less to do. */
static bool buffers_merge(struct link *link, const struct merger *merger)
{
	for (struct drain *drain = link->drains; drain < link->drains + link->cpu_count;) {
		bool all;

		if (link->pool.queued[TRAFFIC_PARTIALS] > link->pool.budget[TRAFFIC_PARTIALS] / 2)
			queues_merge(link, merger);
		pthread_mutex_lock(&drain->lock);
		all = drain_partials(drain, merger->epochs);
		pthread_mutex_unlock(&drain->lock);
		if (all)
			drain++;
		else if (!queues_merge(link, merger))
			return false;
	}
	queues_merge(link, merger);
	return true;
}

void link_merge(struct link *link, link_merge_fn *merge, void *arg)
{
	queues_merge(link, &(struct merger){ merge, arg, link->epoch + 1 });
}

int link_cut(struct link *link, link_merge_fn *merge, void *arg)
{
	struct tl_cut cut = { .epoch = link->epoch++ };
	const struct merger merger = { merge, arg, link->epoch };

	for (unsigned round = 0;; round++) {
		int err = link_control(link, TL_IOC_CUT, &cut, "collect the CPUs' buffers");

		if (err)
			return err;
		if (!buffers_merge(link, &merger))
			return link_fail(ENOMEM, "out of memory for the CPUs' buffers");
		if (!cut.pending)
			return 0;
		if (round >= CUT_EAGER_ROUNDS)
			usleep(CUT_PAUSE_US);
	}
}
