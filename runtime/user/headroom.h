/* How much more memory staprun can use before the kernel would kill or throttle somebody for it. */
#ifndef TL_USER_HEADROOM_H
#define TL_USER_HEADROOM_H

#include "abi/base.h"

/*
 * The least of what the machine has available, and of what each cgroup above us has left under its
 * limits. It is read afresh, since limits change and processes are moved. `proc` is where procfs
 * is.
 */
u64 headroom_read(const char *proc);

#endif
