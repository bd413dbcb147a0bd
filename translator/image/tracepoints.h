/* Which tracepoints the kernel and its modules have. */
#ifndef TRANSLATOR_IMAGE_TRACEPOINTS_H
#define TRANSLATOR_IMAGE_TRACEPOINTS_H

#include "translator/image/image.h"

struct tracepoint {
	const char *module; /* "" for the kernel's own */
	const char *system; /* "" if it has no trace event, or that is not known */
	const char *name;
};

/* Arrays of struct tracepoint, which the unit owns. The first is empty if there are no symbols. */
const GArray *tracepoints_of_kernel(struct unit *u);
const GArray *tracepoints_of_modules(struct unit *u);
/* A function whose parameters, after the first, are the tracepoint's. NULL if it is not known. */
const struct ctype *tracepoint_prototype(struct unit *u, struct image *image, const char *name);

#endif
