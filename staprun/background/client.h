/* Reaching a run in the background. Both return an exit status. */
#ifndef STAPRUN_BACKGROUND_CLIENT_H
#define STAPRUN_BACKGROUND_CLIENT_H

#include "staprun/base/options.h"

/* -A: shows its output until it ends. Ctrl-C ends it, and Ctrl-\ leaves it running. */
int client_attach(const struct options *options, const char *name);
/* -d: ends it, or with "*" all of them, and shows the output that nobody has seen. */
int client_delete(const struct options *options, const char *name);

#endif
