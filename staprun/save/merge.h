/* --merge: adds up saved files and prints their tables. It runs no script and needs no kernel. */
#ifndef STAPRUN_SAVE_MERGE_H
#define STAPRUN_SAVE_MERGE_H

#include "staprun/base/options.h"

/* Returns staprun's exit status. */
int merge_run(const struct options *options);

#endif
