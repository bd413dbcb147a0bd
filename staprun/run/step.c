#include "staprun/run/step.h"

#include <errno.h>
#include <stdint.h>

#include "abi/session.h"
#include "staprun/run/events.h"
#include "staprun/run/note.h"
#include "staprun/run/report.h"
#include "user/context.h"

static bool step_take(struct run *run, struct tl_step_request request, struct tl_uses uses)
{
	int err;

	request.uses = (uintptr_t)uses.items;
	request.use_count = uses.count;
	err = link_step(run->link, &request, &run->step.answer);
	run->step.next = run->step.last =
		(const struct tl_note *)(run->step.answer.words + request.last_note);
	return err != -ECANCELED && run_check(run, err);
}

/* Goes through the frozen globals that have a role, or that lack it. The scalars came at once. */
static bool frozen_visit(struct run *run, struct tl_uses uses, unsigned role, bool has,
			 resident_visit_fn *visit)
{
	const u64 *at = run->step.answer.words;

	context_prepare(&run->context, NULL);
	uses_each(use, uses, TL_ROLE_FROZEN) {
		const struct tl_entry *entry = (const struct tl_entry *)at;
		bool is_array = run->script->stores[use->id]->table;

		at += is_array ? 0 : entry->words;
		if (has == !!(use->roles & role) &&
		    !(is_array ? resident_visit(run, use, visit) : visit(run, use, entry)))
			return false;
	}
	run->step.next = (const struct tl_note *)at;
	return true;
}

/* Prints what the step printed last, and raises the error that it ended in. */
static void step_raise(struct run *run)
{
	note_take(run, run->step.last, NULL, NULL);
}

static void step_end_run(struct run *run, const struct tl_report *report)
{
	events_end_at_cut(run);
	frozen_visit(run, report->uses, TL_ROLE_COPIED, false, resident_import);
}

bool step_begin(struct run *run, const struct tl_report *report, struct tl_str value)
{
	const struct tl_step_request request = {
		.run = { report->probe, (uintptr_t)value.bytes, value.length, { 0 } },
		.scratch_bytes = report->step_scratch,
		.walks = report->step_walks,
	};

	if (!resident_give(run, report->uses, TL_ROLE_LENT) ||
	    !step_take(run, request, report->uses))
		return false;
	events_cut(run);
	if (report->sees_names)
		events_release_held(run, true);
	uses_each(use, report->uses, TL_ROLE_CLEARED)
		tl_clear(&run->context, run->script->stores[use->id]);
	/* The report would not come to the same end, since the limit is the kernel's own. */
	if (frozen_visit(run, report->uses, TL_ROLE_COPIED, true, resident_import) &&
	    run->step.last->error > TL_ERROR_LAST_CATCHABLE) {
		step_raise(run);
		report_failure(run, run->context.error, run->context.message,
			       run->context.position);
	}
	if (run->failed)
		step_end_run(run, report);
	return !run->failed;
}

void tl_recall(struct tl_context *c, s64 *number, struct tl_str *string)
{
	struct run *run = run_of(c);

	if (run->step.next < run->step.last)
		run->step.next = note_take(run, run->step.next, number, string);
	else if (run->step.last->error)
		step_raise(run);
	else
		tl_raise(c, TL_ERROR_LIMIT,
			 TL_STR("a report has gone another way than its step in the kernel"));
}

void step_finish(struct run *run, const struct tl_report *report, bool succeeded)
{
	if (succeeded && run->step.last->error) {
		step_raise(run);
		report_conclude(run);
	}
	if (run->exiting)
		step_end_run(run, report);
	else if (!report->uses.count || run_check(run, link_thaw(run->link, report->uses)))
		resident_give(run, report->uses, TL_ROLE_REPLACED | TL_ROLE_ADDED);
}

bool step_inspect(struct run *run, bool (*wanted)(const struct tl_global *g),
		  resident_visit_fn *visit, void (*catch_up)(struct run *run))
{
	struct tl_uses uses = globals_select(run->script, wanted, TL_ROLE_LOCKED | TL_ROLE_FROZEN);

	if (!step_take(run, (struct tl_step_request){ .run.index = TL_NO_PROBE }, uses))
		return false;
	catch_up(run);
	return frozen_visit(run, uses, TL_ROLE_FROZEN, true, visit);
}
