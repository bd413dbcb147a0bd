/* What signals mean to a run. */
#ifndef STAPRUN_BASE_SIGNALS_H
#define STAPRUN_BASE_SIGNALS_H

#include <signal.h>

#include "abi/context.h"

/* How long after being told to stop staprun waits for a report, or to save its tables. */
#define SIGNALS_PATIENCE_SECONDS 10

/* `c` is the context whose report an insistent user aborts. */
bool signals_catch(struct tl_context *c);
/* Those that tell the run to stop. */
const sigset_t *signals_stopping(void);
/* Has the signal's handler call this as soon as the run is told to stop. It may be NULL. */
void signals_set_stopper(void (*stop)(void *arg), void *arg);
/* From here on only a further signal aborts a report, however long it takes. */
void signals_begin_ending(void);

/* Readable after any signal, until signals_acknowledge(). */
int signals_fd(void);
void signals_acknowledge(void);

/* Once this is true, a system call that blocks is interrupted every second. */
bool signals_stop_asked(void);
bool signals_insisted(void);
/* Whether SIGUSR2 has come since the last call. */
bool signals_take_switch(void);

#endif
