/* The course of a run: load, begin, arm, loop, disarm, end, unload. */
#ifndef STAPRUN_SESSION_SESSION_H
#define STAPRUN_SESSION_SESSION_H

#include "staprun/base/options.h"
#include "staprun/script/image.h"

/* Returns staprun's exit status. */
int session_run(const struct options *options, const struct image *image, const char *name);

#endif
