/*
 * Partials that have a JIT's frames that it has yet to name. Once merged they would be text,
 * and stay nameless, so they are held until the names come or a report needs the table.
 */
#ifndef STAPRUN_RUN_HOLD_H
#define STAPRUN_RUN_HOLD_H

#include "staprun/run/run.h"

/* A `hold` for struct tl_merge. */
bool hold_offer(struct tl_context *c, const struct tl_global *g, const struct tl_partial *partial,
		u32 cpu);
/* Merges those whose names have come, or `all`. The rest are needed in this round of the sweep. */
void hold_release(struct run *run, bool all);

#endif
