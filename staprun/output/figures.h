/* The numbers that a row is shown with, whatever the form. */
#ifndef STAPRUN_OUTPUT_FIGURES_H
#define STAPRUN_OUTPUT_FIGURES_H

#include "core/stat.h"
#include "staprun/output/table.h"

#define MOST_FIGURES 8

struct figure {
	const char *name;
	enum tl_extractor extractor;
	u8 fields;  /* that it needs */
	u8 percent; /* of a percentile */
};

struct figures {
	const struct figure *items[MOST_FIGURES];
	u32 count;
};

/* Those that a statistic keeps. Anything else has none, and is shown as one value. */
struct figures figures_of(const struct tl_global *g);
/* Whether one of its figures is called so. */
bool figure_has_name(const struct tl_global *g, const char *name);
/* 0 while the statistic is empty. */
s64 figure_read(const struct table *table, const struct table_row *row,
		const struct figure *figure);

/* Whether a table's rows are followed by this one of their histograms. */
bool histogram_is_shown(const struct tl_global *g, u32 histogram);

/* Both ends are in it. A bucket that is open at one end has the extreme number there. */
struct bucket_range {
	s64 low, high;
};

/* Of a logarithmic or a linear histogram. */
struct bucket_range bucket_range(const struct tl_histogram *h, u64 bucket);

#endif
