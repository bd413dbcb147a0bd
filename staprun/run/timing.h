/* stap -t: how often each probe's handler ran, and what it cost. Without -t these do nothing. */
#ifndef STAPRUN_RUN_TIMING_H
#define STAPRUN_RUN_TIMING_H

#include "staprun/run/run.h"

/* Counts a run of a report handler. */
void timing_add(struct run *run, u32 probe, u64 cycles);
/* Prints a line for each probe that fired, in either half. */
void timing_print(struct run *run);

#endif
