/* A run in the background: -L and -D. In any other run, all but daemon_fork() do nothing. */
#ifndef STAPRUN_BACKGROUND_DAEMON_H
#define STAPRUN_BACKGROUND_DAEMON_H

#include "staprun/base/options.h"

/*
 * Forks. The child gets true and goes on with the run. The parent gets false and an exit status,
 * once the probes are armed.
 */
bool daemon_fork(const struct options *options, const char *name, int *status);
/* Gives up the name, and passes the run's exit status to whoever is attached. */
void daemon_close(u8 status);

/* Lets go of the terminal, and of the parent. False if that has given up waiting. */
bool daemon_detach(void);
/* Whether messages would have no reader just now. */
bool daemon_is_alone(void);

/* Readable when daemon_serve() has a client to take or to drop, or -1. */
int daemon_fd(void);
void daemon_serve(void);

/* Keeps the output of a run that has ended until somebody attaches, or a signal comes. */
void daemon_linger(void);

#endif
