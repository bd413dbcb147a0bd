/* Putting an interpreter's frames in their places among the native ones. */
#ifndef STAPRUN_SYMBOLS_UNWIND_WEAVE_H
#define STAPRUN_SYMBOLS_UNWIND_WEAVE_H

#include "abi/script.h"
#include "staprun/symbols/unwind/unwind.h"

#define WEAVE_MOST_FRAMES (UNWIND_MOST_FRAMES + TL_MOST_ITEMS + 1)

/* Keeps a record with TL_FRAMES_TAG for the snapshot that follows it. False if it is malformed. */
bool weave_take(const struct tl_record *record);
/* Whether that was this one. */
bool weave_awaits(u64 snapshot);
/*
 * Each frame comes after the call of the interpreter's loop that is running it, as if it had made
 * that call. Fills in at most WEAVE_MOST_FRAMES, and returns how many.
 */
size_t weave(const struct unwound *native, struct user_frame *frames);

#endif
