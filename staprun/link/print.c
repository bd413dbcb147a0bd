/*
 * Printing the records of all rings in order. The stamp is taken before the rings are read, and
 * only records up to it are handed over. Whatever led to one of those was in its ring by then, so
 * an effect is never printed before its cause. Records from after a cut wait for all from before
 * it.
 *
 * One thread cannot format what many CPUs make. So while the queue is long, each drain thread that
 * its CPU wakes takes slices of that queue and formats them. It waits for no other thread, since
 * its CPU's ring would fill meanwhile. Only the main thread writes. If the output is slow, the text
 * uses up its budget and the drain threads sleep.
 */
#include "staprun/link/private.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "abi/text.h"
#include "user/printer.h"

#define SHARED_QUOTA_BYTES (32 << 10) /* of each stream, in one slice */
#define TEXT_BYTES (64 << 10)
/* A claim is not tried twice, so the rest are saved for when the main thread has found a name. */
#define MOST_UNFINISHED 16

static struct slice *slice_in(struct chunk *chunk)
{
	return (struct slice *)chunk->words;
}

bool press_init(struct link *link)
{
	size_t streams = (size_t)link->cpu_count * TL_DEPTHS;
	struct press *press = &link->press;

	lock_init(&press->lock);
	press->streams.all = calloc(streams, sizeof(struct stream *));
	press->own = calloc(1, slice_bytes(streams));
	return press->streams.all && press->own;
}

static void claim_destroy(struct link *link, struct chunk *claim)
{
	struct slice *slice = slice_in(claim);

	chunk_list_destroy(&link->pool, TRAFFIC_TEXT, &slice->text);
	while (slice->count)
		slice_advance(slice, slice->spans[0].end);
	sem_destroy(&slice->formatted);
	chunk_destroy(&link->pool, TRAFFIC_TEXT, claim);
}

void press_destroy(struct link *link)
{
	struct press *press = &link->press;

	while (press->claims.first)
		claim_destroy(link, chunk_list_pop(&press->claims));
	free(press->own);
	free(press->streams.all);
	pthread_mutex_destroy(&press->lock);
}

static void stream_gather(struct press *press, struct stream *stream)
{
	while (stream->arrived.first && stream->arrived.first->epoch <= press->epoch) {
		if (!stream->waiting.first)
			press->streams.all[press->streams.count++] = stream;
		chunk_list_append(&stream->waiting, chunk_list_pop(&stream->arrived));
	}
}

/*
 * Under the lock, begins a round, which ends at the present. A drain thread gives up at a CPU whose
 * lock is taken or whose ring does not fit the budget.
 */
static bool round_begin(struct link *link, bool urgent)
{
	struct press *press = &link->press;
	struct tl_moment now = { .stamp = ~0ULL };

	/* Even if it gives up, what it has gathered is no part of the last round. */
	press->round++;
	if (!(urgent && atomic_load(&link->disarmed)))
		link_control(link, TL_IOC_STAMP, &now, NULL);
	for (struct drain *drain = link->drains; drain < link->drains + link->cpu_count; drain++) {
		bool all;

		if ((urgent ? pthread_mutex_lock : pthread_mutex_trylock)(&drain->lock))
			return false;
		all = drain_records(drain, urgent);
		for (u32 depth = 0; depth < TL_DEPTHS; depth++)
			stream_gather(press, &drain->streams[depth]);
		pthread_mutex_unlock(&drain->lock);
		if (!all && !urgent)
			return false;
	}
	press->until = now.stamp;
	return true;
}

/* With this, text keeps its NULs as the output's does, and is cut when it is full. */
static bool text_stay(struct tl_text *text, u64 bytes)
{
	(void)text;
	(void)bytes;
	return false;
}

/*
 * Formats into one chunk, up to the first record that does not fit, is not plain, or has a name
 * that only the main thread can find.
 */
static void text_fill(const struct link *link, struct slice *slice, struct chunk *chunk)
{
	char *start = (char *)chunk->words, scratch[TEXT_BYTES];
	struct tl_context c = { .top = scratch, .limit = scratch + TEXT_BYTES, .in_company = true };
	const struct tl_script *script = link->script;
	struct tl_text text = {
		.start = start, .next = start, .end = start + TEXT_BYTES, .grow = text_stay
	};

	chunk->length = 0;
	while (slice->count) {
		const char *at = slice->spans[0].at, *end = slice_run_end(slice);

		while (at < end) {
			const struct tl_record *record = (const void *)at;
			bool is_plain = record_is_plain(script, record);

			if (is_plain)
				printer_run(&c, &script->printers[record->tag], record->words,
					    &text);
			if (!is_plain || text.cut || c.error) {
				slice_advance(slice, at);
				return;
			}
			chunk->length = text.next - start;
			at += record->bytes;
		}
		slice_advance(slice, end);
	}
}

/* Returns whether it got to the end. The main thread does whatever is left. */
static bool slice_format(struct link *link, struct slice *slice)
{
	struct chunk *chunk;

	while (slice->count &&
	       (chunk = chunk_create(&link->pool, TRAFFIC_TEXT, TEXT_BYTES, false))) {
		text_fill(link, slice, chunk);
		if (!chunk->length) {
			chunk_destroy(&link->pool, TRAFFIC_TEXT, chunk);
			break;
		}
		chunk_list_append(&slice->text, chunk);
	}
	return !slice->count;
}

/* Under the lock. */
static struct slice *slice_claim(struct link *link)
{
	struct press *press = &link->press;
	struct chunk *claim;
	struct slice *slice;

	if (!streams_have_records(&press->streams, press->until) && !round_begin(link, false))
		return NULL;
	claim = chunk_create(&link->pool, TRAFFIC_TEXT, slice_bytes(press->streams.count), false);
	if (!claim)
		return NULL;
	slice = slice_in(claim);
	slice_cut(slice, &link->pool, &press->streams, SHARED_QUOTA_BYTES, press->until);
	slice->round = press->round;
	sem_init(&slice->formatted, 0, 0);
	chunk_list_append(&press->claims, claim);
	return slice;
}

bool press_help(struct link *link)
{
	struct press *press = &link->press;
	struct slice *slice;
	bool more;

	if (!link->script->has_plain_printers || !pace_queue_is_long(link, TRAFFIC_RECORDS) ||
	    atomic_load(&press->unfinished) >= MOST_UNFINISHED ||
	    chunk_pool_is_full(&link->pool, TRAFFIC_TEXT, 2 * TEXT_BYTES) ||
	    pthread_mutex_trylock(&press->lock))
		return false;
	slice = slice_claim(link);
	pthread_mutex_unlock(&press->lock);
	if (!slice)
		return false;
	more = slice->count && slice_format(link, slice);
	if (slice->count)
		atomic_fetch_add(&press->unfinished, 1);
	sem_post(&slice->formatted);
	return more;
}

static void slice_print(struct link *link, struct slice *slice, const struct link_printer *printer)
{
	struct chunk *chunk;

	while ((chunk = chunk_list_pop(&slice->text))) {
		printer->write((struct tl_str){ (const char *)chunk->words, chunk->length });
		chunk_destroy(&link->pool, TRAFFIC_TEXT, chunk);
	}
	while (slice->count) {
		const struct span *top = slice->spans;
		const char *end = slice_run_end(slice);

		printer->print(printer->arg, top->chunk->cpu, (const void *)top->at, end - top->at);
		slice_advance(slice, end);
	}
}

/* Prints the oldest slice, unless it is of a later round than this. */
static bool round_step(struct link *link, u64 round, const struct link_printer *printer)
{
	size_t quota = atomic_load(&link->pace.hurrying) ? SHARED_QUOTA_BYTES : SIZE_MAX;
	struct press *press = &link->press;
	struct chunk *claim = NULL;

	pthread_mutex_lock(&press->lock);
	if (press->claims.first && slice_in(press->claims.first)->round <= round)
		claim = chunk_list_pop(&press->claims);
	else if (press->round == round)
		slice_cut(press->own, &link->pool, &press->streams, quota, press->until);
	pthread_mutex_unlock(&press->lock);
	if (claim) {
		TEMP_FAILURE_RETRY(sem_wait(&slice_in(claim)->formatted));
		if (slice_in(claim)->count)
			atomic_fetch_sub(&press->unfinished, 1);
		slice_print(link, slice_in(claim), printer);
		claim_destroy(link, claim);
		return true;
	}
	if (!press->own->count)
		return false;
	slice_print(link, press->own, printer);
	return true;
}

/* Drain threads may go on to later records at once, since they only format them. */
void press_close_epoch(struct link *link)
{
	struct press *press = &link->press;

	if (!link->channels->ring_bytes)
		return;
	pthread_mutex_lock(&press->lock);
	round_begin(link, true);
	press->closing_round = press->round;
	press->epoch = link->epoch;
	pthread_mutex_unlock(&press->lock);
}

void link_pass_cut(struct link *link)
{
	link->press.closing_round = 0;
}

void link_print(struct link *link, const struct link_printer *printer)
{
	u64 round = link->press.closing_round;

	if (!round) {
		pthread_mutex_lock(&link->press.lock);
		round_begin(link, true);
		round = link->press.round;
		pthread_mutex_unlock(&link->press.lock);
	}
	do
		pace_step(link, TRAFFIC_RECORDS);
	while (round_step(link, round, printer));
	pace_relax(link);
}
