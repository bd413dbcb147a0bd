/* The far end of stap --remote: a run that reports over ssh, and lasts while stap is heard. */
#ifndef STAPRUN_BACKGROUND_TETHER_H
#define STAPRUN_BACKGROUND_TETHER_H

#include "staprun/base/options.h"

/*
 * Forks. The child gets true and goes on with the run, whose output and saved partials now lead to
 * the parent. The parent relays them, and gets false and the exit status once the run is over.
 */
bool tether_fork(struct options *options, int *status);

#endif
