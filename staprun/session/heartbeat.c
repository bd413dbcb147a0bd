#include "staprun/session/heartbeat.h"

#include <unistd.h>

#include "abi/store.h"
#include "staprun/base/message.h"
#include "staprun/output/output.h"
#include "user/clock.h"

static bool report_comes_at_end(const struct options *options, const struct tl_script *script)
{
	for (u32 id = 0; id < script->store_count; id++)
		if (script->stores[id]->global->flags & TL_GLOBAL_DISPLAYED)
			return true;
	return options->flamegraph || options->pprof;
}

u64 heartbeat_start(const struct options *options, const struct tl_script *script, u64 now)
{
	if (options->mode != MODE_RUN || !report_comes_at_end(options, script))
		return CLOCK_NEVER;
	return now + NS_PER_SECOND;
}

u64 heartbeat_beat(const struct options *options, u64 started, u64 now)
{
	/* A job in the background leaves the terminal alone, and so does one in mid-line. */
	if (tcgetpgrp(STDERR_FILENO) != getpgrp() || output_line_is_open())
		return isatty(STDERR_FILENO) ? now + NS_PER_SECOND : CLOCK_NEVER;
	/* A line that we rewrite would garble what the command prints. */
	if (options->command) {
		message_note("collecting; the report comes when the command ends, or at Ctrl-C");
		return CLOCK_NEVER;
	}
	message_status("collecting for %llu s; Ctrl-C prints the report",
		       (now - started) / NS_PER_SECOND);
	return now + NS_PER_SECOND;
}
