/* The timers that run reports. */
#ifndef STAPRUN_SESSION_TIMERS_H
#define STAPRUN_SESSION_TIMERS_H

#include "staprun/run/run.h"

struct timer;

struct timers {
	struct timer *list;
	u32 count;
};

/* False if there is no memory. */
bool timers_start(const struct tl_script *script, struct timers *timers);
void timers_stop(struct timers *timers);
/* When the next one is due on the monotonic clock, or CLOCK_NEVER. */
u64 timers_next(const struct timers *timers);
/* Runs each one that is due, once, the longest overdue first. Returns the ticks left out. */
u64 timers_run(struct run *run, struct timers *timers);

#endif
