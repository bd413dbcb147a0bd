#include "staprun/run/report.h"

#include <stdlib.h>
#include <string.h>

#include "abi/session.h"
#include "abi/task.h"
#include "staprun/base/message.h"
#include "staprun/link/link.h"
#include "staprun/output/escape.h"
#include "staprun/run/answer.h"
#include "staprun/run/events.h"
#include "staprun/run/note.h"
#include "staprun/run/postpone.h"
#include "staprun/run/step.h"
#include "staprun/run/timing.h"
#include "staprun/session/session.h"
#include "user/context.h"

const struct tl_probe *report_probe(const struct tl_report *report)
{
	return &session.script->probes[report->probe];
}

const char *report_site(u32 site)
{
	return site < session.script->site_count ? session.script->sites[site] : NULL;
}

/* abort() unwinds as an error does. */
static bool error_is_abort(enum tl_error error, struct tl_str message)
{
	return error == TL_ERROR_LIMIT && !message.length;
}

void report_failure(enum tl_error error, struct tl_str message, u32 site)
{
	const char *place = report_site(site);
	char *text;

	if (error_is_abort(error, message)) {
		session_exit();
		return;
	}
	session_fail();
	postponed_run();
	text = escape_message(message);
	message_error("%s%s%s", text ?: "out of memory", place ? " near " : "", place ?: "");
	free(text);
}

bool report_conclude(void)
{
	struct tl_context *c = &session.context;
	u32 site = c->site ?: c->probe ? c->probe->site : 0;

	if (!c->error)
		return true;
	if (tl_once(c->attention)) {
		report_failure(c->error, TL_STR("a report was interrupted"), site);
	} else if (tl_limits.flags & TL_SUPPRESS_ERRORS && !error_is_abort(c->error, c->message)) {
		c->lost[TL_LOST_ERROR]++;
		c->lost_site[TL_LOST_ERROR] = site;
	} else {
		report_failure(c->error, c->message, site);
	}
	context_prepare(c, NULL);
	return false;
}

/* Returns whether the report is to run. */
static bool report_prepare(const struct tl_report *report, struct tl_str value)
{
	if (!session.link)
		return true;
	if (session.phase != PHASE_ARMED)
		return !report->moved || resident_give(report->uses, TL_ROLE_LENT);
	if (report->cuts)
		return step_begin(report, value);
	if (report->prints)
		events_print();
	return !session.failed;
}

/* Takes in what a report did in the kernel, when there is no loop to do so. */
static void report_collect(const struct tl_report *report)
{
	struct tl_status status;

	if (events_have_records())
		events_print_queued(&session.context);
	report_conclude();
	events_cut();
	if (resident_take(report->uses, TL_ROLE_COPIED) &&
	    session_check(link_status(session.link, &status)) && status.stop)
		session_exit();
}

static void report_finish(const struct tl_report *report)
{
	bool armed = session.link && session.phase == PHASE_ARMED;

	if (report->moved && !armed)
		report_collect(report);
	else if (report->cuts && armed)
		step_finish(report, report_conclude());
	else
		report_conclude();
}

struct tl_str report_run(const struct tl_report *report, struct tl_str value)
{
	struct tl_context *c = &session.context;
	const struct tl_probe *probe = report_probe(report);
	bool answers = report->trigger == TL_TRIGGER_PROCFS_READ;
	u64 start;

	if (answers)
		value = answer_begin(value);
	if (!report_prepare(report, value))
		return TL_STR("");
	context_prepare(c, probe);
	c->value = value;
	start = tl_cycles();
	if (report->moved)
		note_take(c, link_run_moved(session.link, report->probe, value), NULL, &c->value);
	else if (probe->handler)
		((tl_report_fn *)probe->handler)(c);
	timing_add(report->probe, tl_cycles() - start);
	if (answers)
		value = c->error ? TL_STR("") : answer_finish(c, report);
	report_finish(report);
	return value;
}

static bool report_is_of_file(const struct tl_report *report, enum tl_trigger trigger,
			      const char *file)
{
	return report->trigger == trigger && !strcmp(report_probe(report)->symbol, file);
}

const struct tl_report *report_of_file(enum tl_trigger trigger, const char *file)
{
	for (u32 i = 0; i < session.script->report_count; i++)
		if (report_is_of_file(&session.script->reports[i], trigger, file))
			return &session.script->reports[i];
	return NULL;
}

struct tl_str reports_run_file(const struct tl_report *first, struct tl_str value)
{
	const struct tl_report *end = session.script->reports + session.script->report_count;

	for (const struct tl_report *report = first; report < end && !session.failed; report++)
		if (report_is_of_file(report, first->trigger, report_probe(first)->symbol))
			value = report_run(report, value);
	return value;
}

static int report_compare(const void *left, const void *right)
{
	const struct tl_report *a = *(const struct tl_report *const *)left;
	const struct tl_report *b = *(const struct tl_report *const *)right;
	s64 first = report_probe(a)->parameters[0], second = report_probe(b)->parameters[0];

	if (first != second)
		return first < second ? -1 : 1;
	return (a > b) - (a < b);
}

static bool trigger_is_due(enum tl_trigger trigger)
{
	if (trigger == TL_TRIGGER_BEGIN)
		return !session.exiting;
	return trigger == TL_TRIGGER_ERROR || !session.failed;
}

void reports_run_all(enum tl_trigger trigger)
{
	const struct tl_script *script = session.script;
	const struct tl_report **order = calloc(script->report_count + 1, sizeof(void *));
	u32 count = 0;

	if (!order) {
		report_failure(TL_ERROR_MEMORY, TL_STR("out of memory"), 0);
		return;
	}
	for (u32 i = 0; i < script->report_count; i++)
		if (script->reports[i].trigger == trigger)
			order[count++] = &script->reports[i];
	qsort(order, count, sizeof(void *), report_compare);
	for (u32 i = 0; i < count && trigger_is_due(trigger); i++)
		report_run(order[i], TL_STR(""));
	free(order);
}
