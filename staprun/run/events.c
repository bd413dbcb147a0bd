#include "staprun/run/events.h"

#include "core/bytes.h"
#include "staprun/base/message.h"
#include "staprun/output/output.h"
#include "staprun/run/hold.h"
#include "staprun/run/report.h"
#include "staprun/symbols/unwind/snapshots.h"
#include "user/context.h"
#include "user/memory.h"
#include "user/printer.h"

static void data_reject(struct run *run, const char *what, u32 cpu)
{
	message_error("CPU %u sent a malformed %s; embedded C may have overwritten it", cpu, what);
	run_fail(run);
}

static bool script_takes_snapshots(const struct tl_script *script)
{
	return script->tokens & 1u << TL_TOKEN_USER_SNAPSHOT;
}

bool events_have_records(const struct tl_script *script)
{
	return script->printer_count || script_takes_snapshots(script);
}

void events_take_snapshots(struct run *run)
{
	if (script_takes_snapshots(run->script))
		events_print(run);
}

static void partials_merge(void *arg, u32 cpu, const struct tl_partial *first, size_t bytes)
{
	struct run *run = arg;

	events_take_snapshots(run);
	memory_set_collecting(true);
	if (!tl_merge_partials(&run->merge, (const u64 *)first, bytes / sizeof(u64), cpu))
		data_reject(run, "partial", cpu);
	else
		save_partials(&run->save, (const u64 *)first, bytes / sizeof(u64), cpu);
	memory_set_collecting(false);
}

static size_t partials_thin(void *arg, u32 cpu, struct tl_partial *first, size_t bytes)
{
	const struct run *run = arg;
	u64 words = tl_merge_shared(&run->merge, (u64 *)first, bytes / sizeof(u64), cpu);

	memory_leave_company();
	return words * sizeof(u64);
}

/* A run that is saved has to see every partial. */
static struct link_merger merge_begin(struct run *run)
{
	context_prepare(&run->context, NULL);
	return (struct link_merger){ partials_merge, run->options->save ? NULL : partials_thin,
				     run };
}

/* A declared size is a limit wherever the array lives, so passing it is an error here too. */
static void merge_end(struct run *run)
{
	const struct tl_global *g = run->merge.overfull;

	if (!g || run->failed || tl_limits.flags & TL_SUPPRESS_ERRORS)
		return;
	run_fail(run);
	output_flush();
	message_error("array %s has more than its %llu rows; declare it larger, or with no size",
		      g->name, g->size);
}

void events_merge(struct run *run)
{
	struct link_merger merger = merge_begin(run);

	if (run->ended_at_cut)
		return;
	link_merge(run->link, &merger);
	merge_end(run);
}

static void epoch_end(struct run *run, const struct link_merger *merger)
{
	run_check(run, link_cut(run->link, merger));
	run->context.epoch = link_epoch(run->link);
}

void events_cut(struct run *run)
{
	struct link_merger merger = merge_begin(run);

	if (run->ended_at_cut)
		return;
	epoch_end(run, &merger);
	events_print(run);
	link_pass_cut(run->link);
	merge_end(run);
}

void events_release_held(struct run *run, bool all)
{
	context_prepare(&run->context, NULL);
	hold_release(run, all);
	merge_end(run);
}

/* Drops the records that would only be formatted, up to the first that would do more. */
static const struct tl_record *records_skip(struct run *run, const struct tl_record *record,
					    const char *end)
{
	while ((const char *)record < end && record_is_plain(run->script, record)) {
		run->context.lost[TL_LOST_RECORDS]++;
		record = (const void *)((const char *)record + record->bytes);
	}
	return record;
}

static u64 stamp_time(void *link, u64 stamp)
{
	return link_time_of(link, stamp);
}

static void records_print(void *arg, u32 cpu, const struct tl_record *record, size_t bytes)
{
	struct run *run = arg;
	struct tl_context *c = &run->context;
	const struct tl_printer *printers = run->script->printers;
	u32 printer_count = run->script->printer_count;
	const char *end = (const char *)record + bytes;
	char *top = c->top;

	if (output_is_skipping())
		record = records_skip(run, record, end);
	while ((const char *)record < end) {
		if (tl_likely(record->tag < printer_count && record->bytes >= sizeof(*record))) {
			printer_run(c, &printers[record->tag], record->words, &tl_output_text);
		} else if (!snapshots_take(record, stamp_time, run->link)) {
			data_reject(run, "record", cpu);
			return;
		}
		if (tl_unlikely(c->error))
			report_conclude(run);
		c->top = top;
		record = (const void *)((const char *)record + record->bytes);
	}
}

static void queue_print(struct run *run)
{
	link_print(run->link, &(struct link_printer){ records_print, output_put, run });
}

void events_print(struct run *run)
{
	if (!events_have_records(run->script) || run->ended_at_cut)
		return;
	context_prepare(&run->context, NULL);
	queue_print(run);
}

void events_print_queued(struct run *run)
{
	struct tl_context *c = &run->context;
	u32 error = c->error;
	struct tl_str message = c->message;

	c->error = TL_OK;
	queue_print(run);
	c->error = error;
	c->message = message;
}

void events_print_own(struct run *run, struct tl_str records)
{
	if (records.length)
		records_print(run, 0, (const struct tl_record *)records.bytes, records.length);
}

void events_end_at_cut(struct run *run)
{
	run->ended_at_cut = true;
	run->last_epoch = link_epoch(run->link) - 1;
}

static void partials_drop(void *unused, u32 cpu, const struct tl_partial *first, size_t bytes)
{
	(void)unused, (void)cpu, (void)first, (void)bytes;
}

static void records_drop(void *unused, u32 cpu, const struct tl_record *first, size_t bytes)
{
	(void)unused, (void)cpu, (void)first, (void)bytes;
}

static void text_drop(struct tl_str text)
{
	(void)text;
}

static void failure_check(struct run *run, u64 last_epoch)
{
	struct tl_status status;
	const struct tl_failure *failure = &status.failure;

	if (run_check(run, link_status(run->link, &status)) && failure->error &&
	    status.failure_epoch <= last_epoch)
		report_failure(run, failure->error, tl_c_string(failure->message),
			       failure->position);
}

bool events_finish(struct run *run)
{
	if (!run->ended_at_cut) {
		events_cut(run);
		events_release_held(run, true);
		failure_check(run, ~0ULL);
		return true;
	}
	events_release_held(run, true);
	epoch_end(run, &(struct link_merger){ .merge = partials_drop });
	link_pass_cut(run->link);
	link_print(run->link, &(struct link_printer){ records_drop, text_drop, NULL });
	run->ended_at_cut = false;
	failure_check(run, run->last_epoch);
	return false;
}
