/*
 * Handing queued partials over, and keeping those from after a cut apart from those before it.
 *
 * One thread cannot merge what many CPUs make. So the main thread first offers a long queue to the
 * drain threads that their CPUs wake, and together they merge all but what needs a name. It
 * then merges what is left alone.
 */
#include "staprun/link/private.h"

#include <errno.h>
#include <unistd.h>

/* A context that is still pending after this many rounds has a slow handler in it. */
#define CUT_EAGER_ROUNDS 4
#define CUT_PAUSE_US 100
#define OFFER_TRIAL_BYTES (2 << 20)
#define OFFER_PAUSE_BYTES (8 << 20) /* merged alone between offers */

struct merger {
	const struct link_merger *calls;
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

static bool offer_serve(struct offer *offer)
{
	struct chunk *chunk = offer->next;

	while (chunk && !atomic_compare_exchange_weak(&offer->next, &chunk, chunk->next))
		;
	if (!chunk)
		return false;
	offer->tried_bytes += chunk->length;
	chunk->length = offer->merger->thin(offer->merger->arg, chunk->cpu, (void *)chunk->words,
					    chunk->length);
	offer->left_bytes += chunk->length;
	/* Going through partials that mostly have to be left is no help. */
	if (offer->tried_bytes >= OFFER_TRIAL_BYTES && offer->left_bytes > offer->tried_bytes / 2)
		offer->next = NULL;
	return true;
}

bool offer_help(struct link *link)
{
	struct offer *offer = &link->offer;
	bool served;

	if (!offer->next || pthread_rwlock_tryrdlock(&offer->lock))
		return false;
	served = offer_serve(offer);
	pthread_rwlock_unlock(&offer->lock);
	return served;
}

/* The main thread keeps up with one CPU by running there. */
static bool cpus_share_load(const struct chunk *first)
{
	size_t all = 0, own = 0, most = 0;

	for (const struct chunk *chunk = first; chunk; chunk = chunk->next) {
		all += chunk->length;
		own += chunk->length;
		most = own > most ? own : most;
		if (chunk->next && chunk->next->cpu != chunk->cpu)
			own = 0;
	}
	return all - most > all / 8;
}

static void offer_make(struct link *link, const struct link_merger *merger, struct chunk *first)
{
	struct offer *offer = &link->offer;

	offer->merger = merger;
	offer->tried_bytes = offer->left_bytes = 0;
	offer->next = first;
	do
		pace_step(link, TRAFFIC_PARTIALS);
	while (offer_serve(offer));
	pthread_rwlock_wrlock(&offer->lock);
	pthread_rwlock_unlock(&offer->lock);
}

static void chunks_merge(struct link *link, const struct link_merger *merger,
			 struct chunk_list *chunks)
{
	bool may_offer = merger->thin && cpus_share_load(chunks->first);
	size_t alone_bytes = OFFER_PAUSE_BYTES;
	struct chunk *chunk;

	while ((chunk = chunks->first)) {
		pace_step(link, TRAFFIC_PARTIALS);
		if (may_offer && link->pace.hurrying && alone_bytes >= OFFER_PAUSE_BYTES) {
			offer_make(link, merger, chunk);
			alone_bytes = 0;
		}
		alone_bytes += chunk->length;
		merger->merge(merger->arg, chunk->cpu, (const void *)chunk->words, chunk->length);
		chunk_destroy(&link->pool, TRAFFIC_PARTIALS, chunk_list_pop(chunks));
	}
	pace_relax(link);
}

/* Returns whether there was anything. */
static bool queues_merge(struct link *link, const struct merger *merger)
{
	struct chunk_list taken = { 0 };
	bool any;

	for (struct drain *drain = link->drains; drain < link->drains + link->cpu_count; drain++) {
		pthread_mutex_lock(&drain->lock);
		drain_take(drain, merger->epochs, &taken);
		pthread_mutex_unlock(&drain->lock);
	}
	any = taken.first;
	chunks_merge(link, merger->calls, &taken);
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

void link_merge(struct link *link, const struct link_merger *merger)
{
	queues_merge(link, &(struct merger){ merger, link->epoch + 1 });
}

int link_cut(struct link *link, const struct link_merger *merger)
{
	struct tl_cut cut = { .epoch = link->epoch++ };
	const struct merger ending = { merger, link->epoch };

	for (unsigned round = 0;; round++) {
		int err = link_control(link, TL_IOC_CUT, &cut, "collect the CPUs' buffers");

		if (err)
			return err;
		if (!cut.pending)
			press_close_epoch(link);
		if (!buffers_merge(link, &ending))
			return link_fail(ENOMEM, "out of memory for the CPUs' buffers");
		if (!cut.pending)
			return 0;
		if (round >= CUT_EAGER_ROUNDS)
			usleep(CUT_PAUSE_US);
	}
}

u64 link_epoch(const struct link *link)
{
	return link->epoch;
}
