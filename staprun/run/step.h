/*
 * A report that shares anything with events happens at one instant, its cut. Its step in the kernel
 * makes its writes to what events use. Then all of it runs here, on the data as it was at the cut.
 */
#ifndef STAPRUN_RUN_STEP_H
#define STAPRUN_RUN_STEP_H

#include "staprun/run/resident.h"

/* Takes the step, and brings staprun up to the cut. False if the report is not to run. */
bool step_begin(struct run *run, const struct tl_report *report, struct tl_str value);
/* The report has run, and has been concluded. If it ended the run, that was at its cut. */
void step_finish(struct run *run, const struct tl_report *report, bool succeeded);

/* Shows what those globals hold at a cut, which `catch_up` completes. False if the run is ending.
 */
bool step_inspect(struct run *run, bool (*wanted)(const struct tl_global *g),
		  resident_visit_fn *visit, void (*catch_up)(struct run *run));

#endif
