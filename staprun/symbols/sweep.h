/*
 * Letting go of processes, files and stacks. It goes in rounds. In each, the caller shows what the
 * script has stored, and sees that every token which was pending when the round began is expanded.
 * What has ended, and has not been shown for two rounds, then goes.
 */
#ifndef STAPRUN_SYMBOLS_SWEEP_H
#define STAPRUN_SYMBOLS_SWEEP_H

#include "abi/context.h"

/* What a round may let go of. */
enum sweep_kind {
	SWEEP_SNAPSHOTS = 1 << 0,
	SWEEP_MAPPINGS = 1 << 1,
	SWEEP_BINARIES = 1 << 2,
	SWEEP_CACHES = 1 << 3, /* what could be worked out again; it goes with the binaries */
};

/* Finds out what has ended, and returns the kinds of that. */
unsigned sweep_find_ended(void);
void sweep_begin(void);
/* expand.c: text from the kernel, whose snapshots have arrived. */
void sweep_keep_tokens(struct tl_context *c, struct tl_str s);
/* A number that may be named one day, and text that may have such numbers in hexadecimal. */
void sweep_keep_number(u64 number);
void sweep_keep_text(struct tl_str s);
void sweep_finish(unsigned kinds);
/* Apart from the rounds: drops the frames that catalog_keep() has not been shown. */
void sweep_frames(void);
/* Has files read again whose debug data has come, or for which there may be room by now. */
void sweep_refresh(void);

#endif
