/* A sign of life on a terminal, for a script that has nothing to say until it ends. */
#ifndef STAPRUN_SESSION_HEARTBEAT_H
#define STAPRUN_SESSION_HEARTBEAT_H

#include "abi/script.h"
#include "staprun/base/options.h"

/* These return when the next beat is due, which may be never. */
u64 heartbeat_start(const struct options *options, const struct tl_script *script, u64 now);
u64 heartbeat_beat(const struct options *options, u64 started, u64 now);

#endif
