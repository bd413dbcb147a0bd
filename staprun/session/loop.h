/* What staprun does while the probes are armed. */
#ifndef STAPRUN_SESSION_LOOP_H
#define STAPRUN_SESSION_LOOP_H

#include "staprun/metrics/metrics.h"
#include "staprun/session/command.h"

/* Releases the command of -c, and returns when something ends the run. */
void loop_run(struct run *run, struct accounts *accounts, struct metrics *metrics,
	      struct command *command);

#endif
