/* Catching crossings in the kernel, with the item's script. */
#ifndef STAPSTAT_WATCH_HOOK_H
#define STAPSTAT_WATCH_HOOK_H

#include "stapstat/lib/script.h"
#include "stapstat/watch/threshold.h"

/* Returns once the probes are armed. */
int hook_start(const struct gauge *gauge, const struct subject *subject,
	       const struct threshold *threshold, struct script **script);

/* Returns 1 with a crossing, or 0 if there is none yet and `wait` is false. */
int hook_read(struct script *script, bool wait, struct stapstat_crossing *crossing);
/* After this, a read that waits gives each crossing up to now, and then returns 0. */
int hook_finish(struct script *script);

#endif
