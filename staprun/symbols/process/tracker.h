/*
 * Following what every process maps, from perf's records and /proc. A thread of its own does it, to
 * get hold of a file before a short-lived process has gone.
 */
#ifndef STAPRUN_SYMBOLS_PROCESS_TRACKER_H
#define STAPRUN_SYMBOLS_PROCESS_TRACKER_H

#include "staprun/symbols/process/spaces.h"

/* Without it, or if it fails and warns, only a process that is still there can be looked up. */
void tracker_start(void);
/* Stops the thread, and tells of records that were lost. */
void tracker_stop(void);

/* False if there was none. */
bool tracker_find(struct tl_space space, u64 address, enum sought sought,
		  struct code_mapping *mapping);
/* For code or data that has come without its process: in the target, or else in any. */
bool tracker_guess(u64 address, struct code_mapping *mapping);

/* The binary for an interpreter's code, or NULL. It has a copy of that. */
struct binary *tracker_adopt(const struct code *code);

/* The processes that have exited since this was last called. */
u32 tracker_take_exits(void);

/* The rest take the lock for sweep.c. This looks for what has ended; false if nothing has. */
bool tracker_audit(void);
void tracker_begin_round(void);
void tracker_sweep(u32 target);
/* The first of a list, which only the main thread shortens. */
struct binary *tracker_binaries(void);
/* Takes it off that list, unless it has been mapped again. */
bool tracker_remove(struct binary *binary);

#endif
