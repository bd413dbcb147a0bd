/* Pass 5: handing the module to staprun. */
#ifndef LAUNCH_LAUNCH_H
#define LAUNCH_LAUNCH_H

#include "translator/tree/unit.h"

/* The staprun that was built or installed with this program. */
const char *staprun_path(struct unit *u);
/* Fills in options->root_pid. If --container names none that runs, staprun has said so. */
bool staprun_find_root(struct unit *u, struct options *options);
/* Fills in options->staprun_args from the other options. */
void staprun_args_fill(struct options *options);
/* Under --remote they are shared out: to each host's staprun, and to the one that merges here. */
GPtrArray *staprun_args_for_host(const struct options *options, unsigned index, const char *name);
GPtrArray *staprun_args_for_merge(const struct options *options);
/* Becomes staprun, so that signals and the exit status need no relay. Returns only on failure. */
void staprun_exec(struct unit *u, const char *module);
/* Likewise, to print the saved runs that the arguments name. */
void staprun_exec_merge(struct unit *u);

#endif
