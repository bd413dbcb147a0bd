/* The commands that system() runs in the background. */
#ifndef STAPRUN_RUN_SHELL_H
#define STAPRUN_RUN_SHELL_H

#include "abi/base.h"

void shell_start(struct tl_str line);
/* Collects those that have ended. */
void shell_reap(void);
/* Gives the rest a moment to end, so that a short one's output comes before staprun's exit. */
void shell_finish(void);

#endif
