/* --timeline: spans, instants and counters, as the JSON array of Chrome's trace event format. */
#ifndef STAPRUN_OUTPUT_TIMELINE_H
#define STAPRUN_OUTPUT_TIMELINE_H

#include "abi/base.h"

/* Each says what is wrong, and returns false. With no path there is no timeline. */
bool timeline_open(const char *path);
bool timeline_close(void);

#endif
