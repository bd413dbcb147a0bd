/*
 * Slices of time. A slice has every stream's records between two stamps, so slices can be put in
 * order and formatted apart from each other, and their texts joined.
 */
#include "staprun/link/private.h"

static const struct tl_record *record_at(const char *at)
{
	return (const struct tl_record *)at;
}

static const char *chunk_start(const struct chunk *chunk)
{
	return (const char *)chunk->words + chunk->used;
}

static const char *chunk_end(const struct chunk *chunk)
{
	return (const char *)chunk->words + chunk->length;
}

/* Passes the records that start before `stop` and are no newer than `limit`, but never `end`. */
static const char *records_pass(const char *at, const char *stop, const char *end, u64 limit)
{
	while (at < stop && record_at(at)->stamp <= limit) {
		/* A record that has been overwritten is for the printer to report. */
		if (!record_at(at)->bytes)
			return end;
		at += record_at(at)->bytes;
	}
	return at < end ? at : end;
}

/* Takes about `quota` bytes of the first chunk, and lowers the limit to what follows them. */
static struct span span_begin(struct chunk *chunk, size_t quota, u64 limit)
{
	struct span span = { .at = chunk_start(chunk), .limit = limit, .chunk = chunk };
	const char *end = chunk_end(chunk), *next;

	span.end = records_pass(span.at, (size_t)(end - span.at) > quota ? span.at + quota : end,
				end, limit);
	next = span.end < end ? span.end : chunk->next ? chunk_start(chunk->next) : NULL;
	if (!next || record_at(next)->stamp > limit)
		return span;
	span.limit = record_at(next)->stamp;
	/* A record that has to wait for the next slice keeps those that tie with it there too. */
	if (span.end == end && span.limit > record_at(span.at)->stamp)
		span.limit--;
	return span;
}

/* Ends the span at the slice's limit. Going through a tie keeps a handler's records whole. */
static void span_finish(struct span *span, u64 limit)
{
	const char *end = chunk_end(span->chunk);

	span->end = records_pass(span->limit == limit ? span->end : span->at, end, end, limit);
	span->chunk->used += span->end - span->at;
}

static u64 span_stamp(const struct span *span)
{
	return record_at(span->at)->stamp;
}

/* A tie goes by CPU, as one of plain stores does. */
static bool span_is_before(const struct span *a, const struct span *b)
{
	return span_stamp(a) < span_stamp(b) ||
	       (span_stamp(a) == span_stamp(b) && a->chunk->cpu < b->chunk->cpu);
}

static void heap_sink(struct slice *slice, size_t at)
{
	struct span *spans = slice->spans, sinking = spans[at];

	for (size_t child; (child = 2 * at + 1) < slice->count; at = child) {
		if (child + 1 < slice->count && span_is_before(&spans[child + 1], &spans[child]))
			child++;
		if (!span_is_before(&spans[child], &sinking))
			break;
		spans[at] = spans[child];
	}
	spans[at] = sinking;
}

size_t slice_bytes(size_t streams)
{
	return sizeof(struct slice) + streams * sizeof(struct span);
}

bool streams_have_records(const struct streams *streams, u64 limit)
{
	for (size_t i = 0; i < streams->count; i++)
		if (record_at(chunk_start(streams->all[i]->waiting.first))->stamp <= limit)
			return true;
	return false;
}

void slice_cut(struct slice *slice, struct chunk_pool *pool, struct streams *streams, size_t quota,
	       u64 limit)
{
	size_t left = 0;

	*slice = (struct slice){ .pool = pool };
	for (size_t i = 0; i < streams->count; i++) {
		slice->spans[i] = span_begin(streams->all[i]->waiting.first, quota, limit);
		limit = slice->spans[i].limit;
	}
	for (size_t i = 0; i < streams->count; i++) {
		struct chunk_list *waiting = &streams->all[i]->waiting;
		struct span span = slice->spans[i];

		span_finish(&span, limit);
		if (span.at < span.end)
			slice->spans[slice->count++] = span;
		/* The last span takes over the stream's share. */
		if (span.end == chunk_end(span.chunk))
			chunk_list_pop(waiting);
		else if (span.at < span.end)
			atomic_fetch_add(&span.chunk->sharers, 1);
		if (waiting->first)
			streams->all[left++] = streams->all[i];
	}
	streams->count = left;
	for (size_t at = slice->count / 2; at-- > 0;)
		heap_sink(slice, at);
}

const char *slice_run_end(const struct slice *slice)
{
	const struct span *top = slice->spans, *second = top + 1;

	if (slice->count == 1)
		return top->end;
	if (slice->count > 2 && span_is_before(&top[2], second))
		second = &top[2];
	return records_pass(top->at, top->end, top->end,
			    span_stamp(second) - (second->chunk->cpu < top->chunk->cpu));
}

void slice_advance(struct slice *slice, const char *to)
{
	struct span *top = slice->spans;

	top->at = to;
	if (to == top->end) {
		if (atomic_fetch_sub(&top->chunk->sharers, 1) == 0)
			chunk_destroy(slice->pool, TRAFFIC_RECORDS, top->chunk);
		*top = slice->spans[--slice->count];
	}
	if (slice->count > 1)
		heap_sink(slice, 0);
}
