/* The providers that are built on the kernel's perf events. Handlers take a struct pt_regs *. */
#ifndef TL_ABI_PERF_H
#define TL_ABI_PERF_H

#include "abi/context.h"

/* The parameters of "perf". A probe's `symbol` is its counter's name, or "" if it samples. */
enum {
	TL_PERF_TYPE,
	TL_PERF_CONFIG,
	TL_PERF_PERIOD, /* events for each sample; if negative, samples a second */
	TL_PERF_TASKS,
};

enum tl_perf_tasks {
	TL_PERF_ALL,
	TL_PERF_TARGET,
	TL_PERF_PROGRAM, /* those that run the file in the probe's `module` */
};

/* The parameters of "watchpoint". */
enum {
	TL_WATCH_PLACE, /* the locator of the probe's `symbol`; with none, an address */
	TL_WATCH_BYTES,
	TL_WATCH_READS, /* as well as writes */
};

#endif
