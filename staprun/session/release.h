/* Showing the symbols' sweep what the script still holds, so that the rest can go. */
#ifndef STAPRUN_SESSION_RELEASE_H
#define STAPRUN_SESSION_RELEASE_H

#include "staprun/run/run.h"

/* These two return the time of the next tick. */
u64 release_start(const struct tl_script *script, u64 now);
u64 release_tick(struct run *run);
/* Lets go of the frames that no string has any more, if many have piled up. */
void release_frames(struct run *run);

#endif
