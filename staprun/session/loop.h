/* What staprun does while the probes are armed. */
#ifndef STAPRUN_SESSION_LOOP_H
#define STAPRUN_SESSION_LOOP_H

/* Releases the command of -c, and returns when something ends the run. */
void loop_run(void);

#endif
