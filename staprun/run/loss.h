/* The accounts of what was lost. Each line tells of what is new, so that the numbers add up. */
#ifndef STAPRUN_RUN_LOSS_H
#define STAPRUN_RUN_LOSS_H

#include "abi/base.h"

struct loss {
	const char *what, *cause, *remedy;
	const char *place; /* in the script, of the latest; or NULL */
	u64 count;
	bool cut_short; /* the handlers ran in part, and what they did is in the results */
};

typedef void loss_visit_fn(const struct loss *loss, void *data);

/* Reads the kernel half's counters. */
void loss_gather(void);
/* On standard error. */
void loss_report(void);
/* In the output if that is JSON, and in the saved file. */
void loss_record(void);
/* Each kind of which the run has lost any, with its count since the start. */
void loss_totals_visit(loss_visit_fn *visit, void *data);

/* Writes its line on standard error. */
void loss_tell(const struct loss *loss);

/* Names the points that the script spelled out and that had not fired when last gathered. */
void silence_report(void);

#endif
