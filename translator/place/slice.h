/* The part of a report that computes its writes to some globals. */
#ifndef TRANSLATOR_PLACE_SLICE_H
#define TRANSLATOR_PLACE_SLICE_H

#include "translator/place/plan.h"

/* In a node's `sliced`. These hold until the next slice is made. */
enum sliced {
	SLICED_KEPT = 1 << 0,  /* what it does itself is in the slice */
	SLICED_VALUE = 1 << 1, /* its value is */
};

struct slice {
	struct routine *report;
	LIST(struct routine) functions; /* the script's own that it calls */
	/* USE_READ is of a value, USE_WHOLE alone of keys, and USE_CHANGE any write. */
	LIST(struct use) uses;
	LIST(struct expr) primitives; /* its calls of those */
};

/* slice.c */
struct slice *slice_make(struct unit *u, struct routine *report, struct variable *const *globals,
			 int count);

/* slice_split.c. Makes the report's step, and has the report recall what the step has found. */
void slice_split(struct unit *u, const struct slice *slice);

#endif
