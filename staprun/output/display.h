/* What is shown at exit without being asked for. */
#ifndef STAPRUN_OUTPUT_DISPLAY_H
#define STAPRUN_OUTPUT_DISPLAY_H

#include "abi/script.h"

enum display_kind {
	DISPLAY_AGGREGATIONS = 1 << 0,
	DISPLAY_GLOBALS = 1 << 1, /* the ordinary ones */
};

/* Prints the globals of these kinds that nothing reads, and what timers left behind. May fail. */
void display_unread(struct tl_context *c, const struct tl_script *script, unsigned kinds);

#endif
