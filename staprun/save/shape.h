/* A saved table's description, checked until it is as safe to use as one that stap wrote. */
#ifndef STAPRUN_SAVE_SHAPE_H
#define STAPRUN_SAVE_SHAPE_H

#include "staprun/output/headings.h"
#include "staprun/save/cursor.h"

struct shape {
	struct tl_global global;
	struct tl_histogram histograms[255];
	char *name;
	char headings[HEADINGS_BYTES];
};

/* False if it is malformed. Either way, the name is the caller's to free. */
bool shape_parse(struct shape *shape, struct cursor *cursor);
/* Whether rows of one can be merged into the other. */
bool shapes_agree(const struct tl_global *a, const struct tl_global *b);

#endif
