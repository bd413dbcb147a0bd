/* A sign of life on a terminal, for a script that has nothing to say until it ends. */
#ifndef STAPRUN_SESSION_HEARTBEAT_H
#define STAPRUN_SESSION_HEARTBEAT_H

#include "abi/base.h"

/* These return when the next beat is due, which may be never. */
u64 heartbeat_start(u64 now);
u64 heartbeat_beat(u64 now);

#endif
