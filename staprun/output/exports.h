/* The files of --flamegraph and --pprof, which are written when the tables are final. */
#ifndef STAPRUN_OUTPUT_EXPORTS_H
#define STAPRUN_OUTPUT_EXPORTS_H

#include "abi/script.h"
#include "staprun/base/options.h"

/* Before the run, so that a bad path costs no profile. An old file stays until it is written. */
bool exports_open(const struct options *options);
/*
 * Writes the tables that are keyed by stacks, or with none, the aggregations that have keys.
 * It says why if it fails.
 */
bool exports_write(struct tl_context *c, const struct tl_script *script);

#endif
