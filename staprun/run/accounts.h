/* The accounts of what was lost. Each line tells of what is new, so that the numbers add up. */
#ifndef STAPRUN_RUN_ACCOUNTS_H
#define STAPRUN_RUN_ACCOUNTS_H

#include "staprun/base/loss.h"
#include "staprun/run/run.h"

/* What only staprun can lose follows the kinds that a context counts. */
enum {
	LOST_BUDGET = TL_LOSS_KINDS,
	LOST_OVERFULL,
	LOST_UNSAVED,
	LOST_HISTORY,
	LOST_NAMES,
	LOST_UNOPENED,
	LOST_OVERWRITTEN,
	LOST_LINES,
	LOST_KINDS,
};

/* The caller sets the run, and zeroes the rest. */
struct accounts {
	struct run *run;
	struct tl_status kernel; /* as last gathered */
	u64 reported[LOST_KINDS], recorded[LOST_KINDS];
	u64 combined_ticks, reported_ticks;
};

/* Reads the kernel half's counters. */
void accounts_gather(struct accounts *a);
/* On standard error. */
void accounts_report(struct accounts *a);
/* In the output if that is JSON, and in the saved file. */
void accounts_record(struct accounts *a);
/* With its count since the start, which may be 0. */
struct loss accounts_total(struct accounts *a, u32 kind);

/* Names the points that the script spelled out and that had not fired when last gathered. */
void accounts_report_silence(struct accounts *a);

#endif
