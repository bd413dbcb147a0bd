#include "staprun/run/step.h"

#include <errno.h>
#include <stdint.h>

#include "abi/session.h"
#include "staprun/link/link.h"
#include "staprun/run/events.h"
#include "staprun/run/note.h"
#include "staprun/run/report.h"
#include "staprun/session/session.h"
#include "user/context.h"

static struct {
	struct link_words answer;
	const struct tl_note *next, *last;
} step;

static bool step_take(struct tl_step_request request, struct tl_uses uses)
{
	int err;

	request.uses = (uintptr_t)uses.items;
	request.use_count = uses.count;
	err = link_step(session.link, &request, &step.answer);
	step.next = step.last = (const struct tl_note *)(step.answer.words + request.last_note);
	return err != -ECANCELED && session_check(err);
}

/* Goes through the frozen globals that have a role, or that lack it. The scalars came at once. */
static bool frozen_visit(struct tl_uses uses, unsigned role, bool has, resident_visit_fn *visit)
{
	const u64 *at = step.answer.words;

	context_prepare(&session.context, NULL);
	uses_each(use, uses, TL_ROLE_FROZEN) {
		const struct tl_entry *entry = (const struct tl_entry *)at;
		bool is_array = session.script->stores[use->id]->table;

		at += is_array ? 0 : entry->words;
		if (has == !!(use->roles & role) &&
		    !(is_array ? resident_visit(use, visit) : visit(use, entry)))
			return false;
	}
	step.next = (const struct tl_note *)at;
	return true;
}

static void step_conclude(void)
{
	note_take(&session.context, step.last, NULL, NULL);
	report_conclude();
}

static void run_end_at_cut(const struct tl_report *report)
{
	events_end_at_cut();
	frozen_visit(report->uses, TL_ROLE_COPIED, false, resident_import);
}

bool step_begin(const struct tl_report *report, struct tl_str value)
{
	const struct tl_step_request request = {
		.run = { report->probe, (uintptr_t)value.bytes, value.length, { 0 } },
		.scratch_bytes = report->step_scratch,
		.walks = report->step_walks,
	};

	if (!resident_give(report->uses, TL_ROLE_LENT) || !step_take(request, report->uses))
		return false;
	events_cut();
	uses_each(use, report->uses, TL_ROLE_CLEARED)
		tl_clear(&session.context, session.script->stores[use->id]);
	/* The report would not come to the same end, since the limit is the kernel's own. */
	if (frozen_visit(report->uses, TL_ROLE_COPIED, true, resident_import) &&
	    step.last->error > TL_ERROR_LAST_CATCHABLE) {
		note_take(&session.context, step.last, NULL, NULL);
		report_failure(session.context.error, session.context.message,
			       session.context.site);
	}
	if (session.failed)
		run_end_at_cut(report);
	return !session.failed;
}

void tl_recall(struct tl_context *c, s64 *number, struct tl_str *string)
{
	if (step.next < step.last)
		step.next = note_take(c, step.next, number, string);
	else if (step.last->error)
		note_take(c, step.last, NULL, NULL);
	else
		tl_raise(c, TL_ERROR_LIMIT,
			 TL_STR("a report has gone another way than its step in the kernel"));
}

void step_finish(const struct tl_report *report, bool succeeded)
{
	if (succeeded && step.last->error)
		step_conclude();
	if (session.exiting)
		run_end_at_cut(report);
	else if (!report->uses.count || session_check(link_thaw(session.link, report->uses)))
		resident_give(report->uses, TL_ROLE_REPLACED | TL_ROLE_ADDED);
}

bool step_inspect(bool (*wanted)(const struct tl_global *g), resident_visit_fn *visit,
		  void (*catch_up)(void))
{
	struct tl_uses uses = globals_select(wanted, TL_ROLE_LOCKED | TL_ROLE_FROZEN);

	if (!step_take((struct tl_step_request){ .run.index = TL_NO_PROBE }, uses))
		return false;
	catch_up();
	return frozen_visit(uses, TL_ROLE_FROZEN, true, visit);
}
