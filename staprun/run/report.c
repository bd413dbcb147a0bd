#include "staprun/run/report.h"

#include <stdlib.h>
#include <string.h>

#include "abi/primitives.h"
#include "abi/session.h"
#include "abi/task.h"
#include "staprun/base/message.h"
#include "staprun/output/escape.h"
#include "staprun/run/answer.h"
#include "staprun/run/events.h"
#include "staprun/run/note.h"
#include "staprun/run/postpone.h"
#include "staprun/run/step.h"
#include "staprun/run/timing.h"
#include "user/context.h"
#include "user/interpreter.h"

const struct tl_probe *report_probe(const struct tl_script *script, const struct tl_report *report)
{
	return &script->probes[report->probe];
}

const char *report_position(const struct tl_script *script, u32 position)
{
	return position < script->position_count ? script->positions[position] : NULL;
}

/* abort() unwinds as an error does. */
static bool error_is_abort(enum tl_error error, struct tl_str message)
{
	return error == TL_ERROR_LIMIT && !message.length;
}

void report_failure(struct run *run, enum tl_error error, struct tl_str message, u32 position)
{
	const char *place = report_position(run->script, position);
	char *text;

	if (error_is_abort(error, message)) {
		run_exit(run);
		return;
	}
	run_fail(run);
	postponed_run(run);
	text = escape_message(message);
	message_error("%s%s%s", text ?: "out of memory", place ? " near " : "", place ?: "");
	free(text);
}

bool report_conclude(struct run *run)
{
	struct tl_context *c = &run->context;
	u32 position = c->position ?: c->probe ? c->probe->position : 0;

	if (!c->error)
		return true;
	if (tl_once(c->attention)) {
		report_failure(run, c->error, TL_STR("a report was interrupted"), position);
	} else if (tl_limits.flags & TL_SUPPRESS_ERRORS && !error_is_abort(c->error, c->message)) {
		c->lost[TL_LOST_ERROR]++;
		c->lost_position[TL_LOST_ERROR] = position;
	} else {
		report_failure(run, c->error, c->message, position);
	}
	context_prepare(c, NULL);
	return false;
}

/* Returns whether the report is to run. */
static bool report_prepare(struct run *run, const struct tl_report *report, struct tl_str value)
{
	if (!run->link)
		return true;
	if (run->phase != PHASE_ARMED)
		return !report->moved || resident_give(run, report->uses, TL_ROLE_LENT);
	if (report->cuts)
		return step_begin(run, report, value);
	if (report->prints)
		events_print(run);
	return !run->failed;
}

/* Takes in what a report did in the kernel, when there is no loop to do so. */
static void report_collect(struct run *run, const struct tl_report *report)
{
	struct tl_status status;

	if (events_have_records(run->script))
		events_print_queued(run);
	report_conclude(run);
	events_cut(run);
	events_release_held(run, true);
	if (resident_take(run, report->uses, TL_ROLE_COPIED) &&
	    run_check(run, link_status(run->link, &status)) && status.stop)
		run_exit(run);
}

static void report_finish(struct run *run, const struct tl_report *report)
{
	bool armed = run->link && run->phase == PHASE_ARMED;

	if (report->moved && !armed)
		report_collect(run, report);
	else if (report->cuts && armed)
		step_finish(run, report, report_conclude(run));
	else
		report_conclude(run);
}

struct tl_str report_run(struct run *run, const struct tl_report *report, struct tl_str value)
{
	struct tl_context *c = &run->context;
	const struct tl_probe *probe = report_probe(run->script, report);
	bool answers = report->trigger == TL_TRIGGER_PROCFS_READ;
	u64 start;

	if (answers)
		value = answer_begin(run, value);
	if (!report_prepare(run, report, value))
		return TL_STR("");
	context_prepare(c, probe);
	c->value = value;
	start = tl_get_cycles(c);
	if (report->moved)
		note_take(run, link_run_moved(run->link, report->probe, value), NULL, &c->value);
	else
		interpreter_run_report(c, report->routine);
	timing_add(run, report->probe, tl_get_cycles(c) - start);
	if (answers)
		value = c->error ? TL_STR("") : answer_finish(run, report);
	report_finish(run, report);
	return value;
}

static bool report_is_of_file(const struct tl_script *script, const struct tl_report *report,
			      enum tl_trigger trigger, const char *file)
{
	return report->trigger == trigger && !strcmp(report_probe(script, report)->symbol, file);
}

const struct tl_report *report_of_file(const struct tl_script *script, enum tl_trigger trigger,
				       const char *file)
{
	for (u32 i = 0; i < script->report_count; i++)
		if (report_is_of_file(script, &script->reports[i], trigger, file))
			return &script->reports[i];
	return NULL;
}

struct tl_str reports_run_file(struct run *run, const struct tl_report *first, struct tl_str value)
{
	const struct tl_report *end = run->script->reports + run->script->report_count;

	for (const struct tl_report *report = first; report < end && !run->failed; report++)
		if (report_is_of_file(run->script, report, first->trigger,
				      report_probe(run->script, first)->symbol))
			value = report_run(run, report, value);
	return value;
}

static int report_compare(const void *left, const void *right, void *probes)
{
	const struct tl_report *a = *(const struct tl_report *const *)left;
	const struct tl_report *b = *(const struct tl_report *const *)right;
	const struct tl_probe *all = probes;
	s64 first = all[a->probe].parameters[0], second = all[b->probe].parameters[0];

	if (first != second)
		return first < second ? -1 : 1;
	return (a > b) - (a < b);
}

static bool trigger_is_due(const struct run *run, enum tl_trigger trigger)
{
	if (trigger == TL_TRIGGER_BEGIN)
		return !run->exiting;
	return trigger == TL_TRIGGER_ERROR || !run->failed;
}

void reports_run_all(struct run *run, enum tl_trigger trigger)
{
	const struct tl_script *script = run->script;
	const struct tl_report **order = calloc(script->report_count + 1, sizeof(void *));
	u32 count = 0;

	if (!order) {
		report_failure(run, TL_ERROR_MEMORY, TL_STR("out of memory"), 0);
		return;
	}
	for (u32 i = 0; i < script->report_count; i++)
		if (script->reports[i].trigger == trigger)
			order[count++] = &script->reports[i];
	qsort_r(order, count, sizeof(void *), report_compare, (void *)script->probes);
	for (u32 i = 0; i < count && trigger_is_due(run, trigger); i++)
		report_run(run, order[i], TL_STR(""));
	free(order);
}
