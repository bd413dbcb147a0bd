/* What a table's keys and its values are called, whatever the form. */
#ifndef STAPRUN_OUTPUT_HEADINGS_H
#define STAPRUN_OUTPUT_HEADINGS_H

#include "abi/global.h"

/* The most that a global's `headings` takes, with its NUL. */
#define HEADINGS_BYTES ((TL_MAX_KEYS + 1) * (TL_MAX_HEADING + 1))

struct headings {
	char keys[TL_MAX_KEYS][TL_MAX_HEADING + sizeof("_4294967295")];
	u32 named;			/* bit N: the script gave key N its name */
	char value[TL_MAX_HEADING + 1]; /* or "" */
};

/* Whether a form has its own use for this name. */
typedef bool heading_test_fn(const struct tl_global *g, const char *name);

/* No two keys have the same, and none has one that is reserved. The test may be NULL. */
struct headings headings_of(const struct tl_global *g, heading_test_fn *is_reserved);
/* For one that has come from a file. */
bool headings_are_valid(struct tl_str headings, u32 key_count);

/* Whether a row's weight is the number of its samples. */
bool table_counts_samples(const struct tl_global *g);
/* That of a row's weight, such as "microseconds", if its name or the table's tells. Or NULL. */
const char *table_unit(const struct tl_global *g);

#endif
