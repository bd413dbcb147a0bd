/*
 * Whoever sees a script's banner, or is started by its `begin`, expects the probes to work. So what
 * `begin` does to the world outside waits until they are armed.
 */
#ifndef STAPRUN_RUN_POSTPONE_H
#define STAPRUN_RUN_POSTPONE_H

#include "staprun/run/run.h"

typedef void effect_fn(struct tl_str text);

/* Runs `effect` after the text that has been printed: at once, unless probes are yet to be armed.
 */
void postpone(struct run *run, effect_fn *effect, struct tl_str text);
/* Writes the printed text, and then runs the effects that have waited, in order. */
void postponed_run(struct run *run);

#endif
