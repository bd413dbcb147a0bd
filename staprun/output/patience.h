/* Writing to a reader, which may take its time until the run is told to stop. */
#ifndef STAPRUN_OUTPUT_PATIENCE_H
#define STAPRUN_OUTPUT_PATIENCE_H

#include "abi/context.h"

/* The caller sets the first two. Only waits after the run was told to stop count. */
struct patience {
	u64 most_idle_ms;   /* for which the reader may take nothing */
	u64 most_waited_ms; /* for which it may hold us up in all, or 0 for any time */
	u64 idle_ns, waited_ns;
	bool in_line; /* the last that was written lacks its newline */
};

/*
 * Takes what it writes off the front of `text`. Returns 0 or an errno: ETIMEDOUT past the first
 * limit, and ETIME past the second, for which it tries to stop at the end of a line.
 */
int patience_write(struct patience *patience, int fd, struct tl_str *text);

#endif
