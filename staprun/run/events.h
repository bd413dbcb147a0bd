/* Taking in what event handlers made. These run between reports, and need a link. */
#ifndef STAPRUN_RUN_EVENTS_H
#define STAPRUN_RUN_EVENTS_H

#include "staprun/run/run.h"

/* Whether event handlers put anything in the rings. */
bool events_have_records(const struct tl_script *script);
/* Unwinds the user stacks that tokens from the kernel may refer to, before those are expanded. */
void events_take_snapshots(struct run *run);
/* Merges the partials that have arrived. */
void events_merge(struct run *run);
/* Merges all that was folded up to now, or up to the step just taken, and prints as far. */
void events_cut(struct run *run);
/* Merges the partials that were waiting for a JIT's names and have them, or `all`. */
void events_release_held(struct run *run, bool all);
/* Formats all that was printed up to now. */
void events_print(struct run *run);
/* Likewise, after a moved report. It leaves that report's result and error alone. */
void events_print_queued(struct run *run);
/* Formats the records that came with a note, in the middle of a report. */
void events_print_own(struct run *run, struct tl_str records);
/* Nothing from after the last cut is to count. */
void events_end_at_cut(struct run *run);
/*
 * Once the probes are off, takes in what is left, and tells of any error that stopped them. Returns
 * false if it dropped that instead, because the run had ended at a cut.
 */
bool events_finish(struct run *run);

#endif
