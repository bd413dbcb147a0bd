/*
 * Following what every process maps, from perf's records and /proc. A thread of its own does it, to
 * get hold of a file before a short-lived process has gone.
 */
#ifndef STAPRUN_SYMBOLS_WATCH_H
#define STAPRUN_SYMBOLS_WATCH_H

#include "staprun/symbols/spaces.h"

/* Without it, or if it fails and warns, only a process that is still there can be looked up. */
void watch_start(void);
/* Stops the thread, and tells of records that were lost. */
void watch_stop(void);

/* False if there was none. */
bool watch_find(struct tl_space space, u64 address, enum sought sought,
		struct code_mapping *mapping);
/* For code or data that has come without its process: in the target, or else in any. */
bool watch_guess(u64 address, struct code_mapping *mapping);

/* The processes that have exited since this was last called. */
u32 watch_take_exits(void);

/* The rest take the lock for sweep.c. This looks for what has ended; false if nothing has. */
bool watch_audit(void);
void watch_begin_round(void);
void watch_sweep(u32 target);
/* The first of a list, which only the main thread shortens. */
struct binary *watch_binaries(void);
/* Takes it off that list, unless it has been mapped again. */
bool watch_remove(struct binary *binary);

#endif
