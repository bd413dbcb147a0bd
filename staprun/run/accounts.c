#include "staprun/run/accounts.h"

#include <errno.h>
#include <string.h>

#include "core/bytes.h"
#include "staprun/base/buffer.h"
#include "staprun/base/message.h"
#include "staprun/output/json.h"
#include "staprun/output/output.h"
#include "staprun/run/report.h"
#include "staprun/script/programs.h"
#include "staprun/symbols/common/quota.h"
#include "user/growth.h"

struct explanation {
	const char *what, *cause, *remedy;
};

static const char budget_remedy[] = "use fewer keys, or raise -DMAXUSERMEMORY";

static const struct explanation explanations[LOST_KINDS] = {
	[TL_LOST_REENTRY] = { "events", "they fired inside another handler",
			      "probe fewer of the points that handlers reach" },
	[TL_LOST_LOCK] = { "events", "a global stayed locked",
			   "share less between CPUs, as --explain shows, or raise -DMAXTRYLOCK" },
	[TL_LOST_FAULT] = { "events", "a handler used a bad address",
			    "test the pointer first, or use try/catch" },
	[TL_LOST_ABSENT] = { "events", "a user page was not in memory",
			     "read it when the call returns, or use try/catch" },
	[TL_LOST_MEMORY] = { "events", "the module ran out of memory",
			     "delete rows that are done with, or raise -DMAXMEMORY" },
	[TL_LOST_ERROR] = { "events", "their handlers failed",
			    "run without --suppress-handler-errors to see why" },
	[TL_LOST_UNFILTERED] = { "events", "a filter met a bad address",
				 "filter on another field" },
	[TL_LOST_UNTRIED] = { "events", "a user page was not in memory, so no handler ran",
			      "read it when the call returns" },
	[TL_LOST_MISSED] = { "events", "the kernel missed them",
			     "probe fewer functions, sample less often, or raise .maxactive on "
			     "return probes" },
	[TL_LOST_RETURNS] = { "returns", "they could not be followed",
			      "probe the function that this one ends by jumping to" },
	[TL_LOST_SAMPLES] = { "timer samples", "the kernel missed them while a CPU was held up",
			      "lengthen the period, or use a less busy machine" },
	[TL_LOST_PAUSES] = { "runs of samples, each of unknown length", "the kernel throttled them",
			     "sample less often, or raise kernel.perf_event_max_sample_rate" },
	[TL_LOST_UPDATES] = { "updates", "staprun fell behind and the buffers filled",
			      "use fewer keys, or raise -DMAXMEMORY" },
	[TL_LOST_RECORDS] = { "printed records", "the output buffer filled",
			      "print less, write to a faster place, or raise stap's -s" },
	[TL_LOST_STRING_ENDS] = { "string ends", "they passed the length limit",
				  "raise -DMAXSTRINGLEN" },
	[TL_LOST_STACKS] = { "user stacks", "the buffer filled, so they are one frame deep",
			     "take fewer, or raise stap's -s" },
	[LOST_BUDGET] = { "updates", "staprun's tables reached their memory budget",
			  budget_remedy },
	[LOST_OVERFULL] = { "updates", "an array was at its declared size",
			    "declare it larger, or with no size" },
	[LOST_UNSAVED] = { "saved updates", "staprun's tables reached their memory budget",
			   budget_remedy },
	[LOST_HISTORY] = { "records of processes and stacks", "staprun reached its memory budget",
			   budget_remedy },
	[LOST_NAMES] = { "user-space names", "staprun reached its memory budget", budget_remedy },
	[LOST_UNOPENED] = { "user-space names", "staprun had no descriptor left for their files",
			    "raise the limit on open files, with ulimit -n" },
	[LOST_OVERWRITTEN] = { "user-space names", "their file was overwritten before it was read",
			       "put a new file in its place, as install and mv do" },
};

void accounts_gather(struct accounts *a)
{
	if (a->run->link)
		run_check(a->run, link_status(a->run->link, &a->kernel));
}

static struct explanation lines_explain(void)
{
	struct explanation e = { "lines of output", strerror(output_error()),
				 "make room, or write elsewhere with -o" };

	if (output_has_skipped() && !output_error()) {
		e.cause = "the reader was too far behind when the run ended";
		e.remedy = "read faster, or write to a file with -o";
	} else if (output_is_recorded()) {
		e.cause = "nobody was attached to read them";
		e.remedy = "attach sooner, raise staprun's -b, or write to a file with -o";
	} else if (output_error() == EPIPE || output_error() == EBADF) {
		e.cause = "the output was closed";
		e.remedy = "read it to its end, or write to a file with -o";
	} else if (output_error() == ETIMEDOUT) {
		e.cause = "nothing was reading the output when the run ended";
		e.remedy = "keep reading, or write to a file with -o";
	}
	return e;
}

static bool kind_cuts_short(u32 kind)
{
	return kind == TL_LOST_FAULT || kind == TL_LOST_ABSENT || kind == TL_LOST_MEMORY ||
	       kind == TL_LOST_ERROR;
}

struct loss accounts_total(struct accounts *a, u32 kind)
{
	const struct run *run = a->run;
	const struct tl_context *c = &run->context;
	struct explanation e = kind == LOST_LINES ? lines_explain() : explanations[kind];
	struct loss loss = { .what = e.what, .cause = e.cause, .remedy = e.remedy };
	const u64 own[LOST_KINDS] = {
		[LOST_BUDGET] = run->merge.lost,
		[LOST_OVERFULL] = run->merge.refused,
		[LOST_UNSAVED] = run->save.merge.lost,
		[LOST_HISTORY] = quota_lost(SHORTAGE_RECORDS),
		[LOST_NAMES] = quota_lost(SHORTAGE_MEMORY),
		[LOST_UNOPENED] = quota_lost(SHORTAGE_DESCRIPTORS),
		[LOST_OVERWRITTEN] = quota_lost(SHORTAGE_OVERWRITTEN),
		[LOST_LINES] = output_lost_lines(),
	};

	if (kind < TL_LOSS_KINDS) {
		loss.count = a->kernel.lost[kind] + c->lost[kind];
		loss.place = report_position(run->script, a->kernel.lost_position[kind]
								  ?: c->lost_position[kind]);
	} else {
		loss.count = own[kind];
	}
	loss.cut_short = kind_cuts_short(kind);
	if (loss.remedy == budget_remedy && growth_was_refused())
		loss.remedy = "use fewer keys, or give staprun's cgroup or the machine more memory";
	return loss;
}

/* What has been lost of a kind beyond `told`, which it brings up to date. */
static struct loss news_take(struct accounts *a, u64 *told, u32 kind)
{
	struct loss loss = accounts_total(a, kind);

	loss.count -= tl_least(loss.count, told[kind]);
	told[kind] += loss.count;
	return loss;
}

/* Lines that the output could not take are no news for that output. */
void accounts_record(struct accounts *a)
{
	for (u32 kind = 0; kind < LOST_LINES; kind++) {
		struct loss loss = news_take(a, a->recorded, kind);

		if (loss.count && output_format() == FORMAT_JSON)
			json_put_loss(output_structured(), &loss);
		if (loss.count)
			save_loss(&a->run->save, &loss);
	}
}

/* A combined tick loses no event, so it is not told as a loss. */
static void ticks_report(struct accounts *a)
{
	if (a->combined_ticks > a->reported_ticks)
		message_warning("%llu late timer ticks were combined with the next; lengthen the "
				"period, or do less in each report",
				a->combined_ticks - a->reported_ticks);
	a->reported_ticks = a->combined_ticks;
}

void accounts_report(struct accounts *a)
{
	for (u32 kind = 0; kind < LOST_KINDS; kind++) {
		struct loss loss = news_take(a, a->reported, kind);

		if (loss.count)
			loss_tell(&loss);
	}
	ticks_report(a);
	programs_check();
}

void accounts_report_silence(struct accounts *a)
{
	const struct tl_script *script = a->run->script;
	struct tl_text names = buffer_new();

	for (u32 debut = 1; debut < script->debut_count && debut <= TL_DEBUTS; debut++)
		if (!a->kernel.fired[debut])
			buffer_printf(&names, "%s%s", names.start ? ", " : "",
				      script->debuts[debut]);
	if (names.start && !names.cut)
		message_warning("never fired: %.*s", (int)(names.next - names.start), names.start);
	buffer_free(&names);
}
