/* --remote: one script on many hosts, through the user's ssh, with their aggregations merged. */
#ifndef REMOTE_REMOTE_H
#define REMOTE_REMOTE_H

#include "translator/tree/unit.h"

#include <limits.h>

struct remote_module {
	char path[PATH_MAX];
	bool needs_root;
	bool reads_tables; /* so hosts may print their own, before the merged ones */
};

/* Passes 1 to 4 for one kernel. Each call is in a process of its own. */
typedef bool remote_build_fn(const struct options *options, struct remote_module *module);

/* After pass 2. Fills in what the module does with its tables, and refuses what cannot merge. */
bool remote_tables_check(struct unit *u, struct remote_module *module);

/* Returns whether every host ran the script to a good end. The others have been named. */
bool remote_run(struct unit *u, remote_build_fn *build);

#endif
