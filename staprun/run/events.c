#include "staprun/run/events.h"

#include "core/bytes.h"
#include "staprun/base/message.h"
#include "staprun/link/link.h"
#include "staprun/output/output.h"
#include "staprun/run/report.h"
#include "staprun/save/save.h"
#include "staprun/session/session.h"
#include "staprun/symbols/unwind/snapshots.h"
#include "user/context.h"
#include "user/memory.h"

/* A report has ended the run at the cut that ended this epoch. What came after is dropped. */
static struct {
	bool is_set;
	u64 epoch;
} ending;

static u64 cuts;

static void data_reject(const char *what, u32 cpu)
{
	message_error("CPU %u sent a malformed %s; embedded C may have overwritten it", cpu, what);
	session_fail();
}

static bool script_takes_snapshots(void)
{
	return session.script->tokens & 1u << TL_TOKEN_USER_SNAPSHOT;
}

bool events_have_records(void)
{
	return session.script->printer_count || script_takes_snapshots();
}

void events_take_snapshots(void)
{
	if (script_takes_snapshots())
		events_print();
}

static void partials_merge(void *merge, u32 cpu, const struct tl_partial *first, size_t bytes)
{
	events_take_snapshots();
	memory_set_collecting(true);
	if (!tl_merge_partials(merge, (const u64 *)first, bytes / sizeof(u64), cpu))
		data_reject("partial", cpu);
	else
		save_partials((const u64 *)first, bytes / sizeof(u64), cpu);
	memory_set_collecting(false);
}

static size_t partials_thin(void *merge, u32 cpu, struct tl_partial *first, size_t bytes)
{
	u64 words = tl_merge_shared(merge, (u64 *)first, bytes / sizeof(u64), cpu);

	memory_leave_company();
	return words * sizeof(u64);
}

/* A run that is saved has to see every partial. */
static struct link_merger merge_begin(void)
{
	context_prepare(&session.context, NULL);
	return (struct link_merger){ partials_merge, session.options->save ? NULL : partials_thin,
				     &session.merge };
}

/* A declared size is a limit wherever the array lives, so passing it is an error here too. */
static void merge_end(void)
{
	const struct tl_global *g = session.merge.overfull;

	if (!g || session.failed || tl_limits.flags & TL_SUPPRESS_ERRORS)
		return;
	session_fail();
	output_flush();
	message_error("array %s has more than its %llu rows; declare it larger, or with no size",
		      g->name, g->size);
}

void events_merge(void)
{
	struct link_merger merger = merge_begin();

	if (ending.is_set)
		return;
	link_merge(session.link, &merger);
	merge_end();
}

void events_cut(void)
{
	struct link_merger merger = merge_begin();

	if (ending.is_set)
		return;
	session_check(link_cut(session.link, &merger));
	session.context.epoch = ++cuts;
	events_print();
	link_pass_cut(session.link);
	merge_end();
}

/* Drops the records that would only be formatted, up to the first that would do more. */
static const struct tl_record *records_skip(const struct tl_record *record, const char *end)
{
	while ((const char *)record < end &&
	       record_is_plain(session.script, session.plain_printers, record)) {
		session.context.lost[TL_LOST_RECORDS]++;
		record = (const void *)((const char *)record + record->bytes);
	}
	return record;
}

static void records_print(void *context, u32 cpu, const struct tl_record *record, size_t bytes)
{
	struct tl_context *c = context;
	tl_printer_fn *const *printers = session.script->printers;
	u32 printer_count = session.script->printer_count;
	const char *end = (const char *)record + bytes;
	char *top = c->top;

	if (output_is_skipping())
		record = records_skip(record, end);
	while ((const char *)record < end) {
		if (tl_likely(record->tag < printer_count && record->bytes >= sizeof(*record))) {
			printers[record->tag](c, record->words, &tl_output_text);
		} else if (record->tag != TL_SNAPSHOT_TAG || !snapshots_take(record)) {
			data_reject("record", cpu);
			return;
		}
		if (tl_unlikely(c->error))
			report_conclude();
		c->top = top;
		record = (const void *)((const char *)record + record->bytes);
	}
}

static void queue_print(struct tl_context *c)
{
	link_print(session.link, &(struct link_printer){ records_print, output_put, c });
}

void events_print(void)
{
	if (!events_have_records() || ending.is_set)
		return;
	context_prepare(&session.context, NULL);
	queue_print(&session.context);
}

void events_print_queued(struct tl_context *c)
{
	u32 error = c->error;
	struct tl_str message = c->message;

	c->error = TL_OK;
	queue_print(c);
	c->error = error;
	c->message = message;
}

void events_print_own(struct tl_context *c, struct tl_str records)
{
	if (records.length)
		records_print(c, 0, (const struct tl_record *)records.bytes, records.length);
}

void events_end_at_cut(void)
{
	ending.is_set = true;
	ending.epoch = cuts - 1;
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

static void failure_check(u64 last_epoch)
{
	struct tl_status status;
	const struct tl_failure *failure = &status.failure;

	if (session_check(link_status(session.link, &status)) && failure->error &&
	    status.failure_epoch <= last_epoch)
		report_failure(failure->error, tl_c_string(failure->message), failure->site);
}

bool events_finish(void)
{
	if (!ending.is_set) {
		events_cut();
		failure_check(~0ULL);
		return true;
	}
	session_check(link_cut(session.link, &(struct link_merger){ .merge = partials_drop }));
	session.context.epoch = ++cuts;
	link_pass_cut(session.link);
	link_print(session.link, &(struct link_printer){ records_drop, text_drop, NULL });
	ending.is_set = false;
	failure_check(ending.epoch);
	return false;
}
