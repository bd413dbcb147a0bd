/* A run in the background: -L and -D. In any other run, all but daemon_run() do nothing. */
#ifndef STAPRUN_BACKGROUND_DAEMON_H
#define STAPRUN_BACKGROUND_DAEMON_H

#include "staprun/base/options.h"
#include "staprun/script/image.h"

/* Forks, and returns an exit status in both processes: in the parent, once the probes are armed. */
int daemon_run(const struct options *options, const struct image *image, const char *name);

/* Lets go of the terminal, and of the parent. */
void daemon_detach(void);
/* Whether messages would have no reader just now. */
bool daemon_is_alone(void);

/* Readable when daemon_serve() has a client to take or to drop, or -1. */
int daemon_fd(void);
void daemon_serve(void);

/* Keeps the output of a run that has ended until somebody attaches, or a signal comes. */
void daemon_linger(void);

#endif
