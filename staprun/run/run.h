/* A script as it runs: its two halves, and how far it has come. */
#ifndef STAPRUN_RUN_RUN_H
#define STAPRUN_RUN_RUN_H

#include "staprun/base/options.h"
#include "staprun/link/link.h"
#include "staprun/save/save.h"
#include "user/merge.h"

enum phase {
	PHASE_BEGINNING, /* staprun's copy of a resident global is the only one */
	PHASE_ARMED,
	PHASE_ENDING, /* and so it is again */
};

struct run {
	struct tl_context context; /* of reports, and of the printers that are not plain */
	const struct options *options;
	const struct tl_script *script;
	const char *name;
	struct selection selection;
	struct link *link; /* NULL if the script has no kernel half */
	struct tl_merge merge;
	struct save save;

	enum phase phase;
	bool exiting;
	bool failed;	   /* by an error, so `error` probes run instead of `end` probes */
	bool ended_at_cut; /* by a report, so what came after `last_epoch` is dropped */
	u64 last_epoch;

	struct {
		struct link_words answer;
		const struct tl_note *next, *last;
	} step;					      /* of the current report */
	struct tl_text answer;			      /* the parts put for a procfs file */
	struct postponed *postponed, *last_postponed; /* effects, until the probes are armed */
	struct tl_timing *timings;		      /* of reports, by probe; or NULL */
};

/* How a primitive finds its run. Other threads' contexts have none, and call no such primitive. */
static inline struct run *run_of(struct tl_context *c)
{
	return (struct run *)((char *)c - offsetof(struct run, context));
}

/* Stops the probes, and ends the run once the current report has finished. */
void run_exit(struct run *run);
/* The same after an error, which has been reported. */
void run_fail(struct run *run);
/* Takes a result of the link's. A failure is reported and fails the run. */
bool run_check(struct run *run, int result);
bool run_is_over(const struct run *run);

#endif
