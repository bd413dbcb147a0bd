/* stap --check: what this machine can do, and the command that fills each gap. */
#ifndef DRIVER_CHECK_H
#define DRIVER_CHECK_H

#include <stdbool.h>
#include <stdio.h>

struct unit;

/* Tells whether kernel probes can be built, and run too if the kernel is this machine's. */
bool machine_check(struct unit *u, FILE *out);

#endif
