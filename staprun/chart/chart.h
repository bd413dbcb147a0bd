/* Bar charts and heat maps of the last minute, for `stapstat plot` and for scripts. */
#ifndef STAPRUN_CHART_CHART_H
#define STAPRUN_CHART_CHART_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define CHART_SECONDS 60
#define CHART_MOST_SERIES 16
#define CHART_BANDS 64

/* Band N counts the samples that have N bits, and band 0 also those that are negative. */
struct heat {
	int64_t seconds[CHART_SECONDS][CHART_BANDS]; /* the newest is last */
	int64_t coming[CHART_BANDS];
};

struct series {
	char name[64];
	int64_t values[CHART_SECONDS]; /* the newest is last */
	int64_t coming;
	struct heat *heat; /* if it is a heat map, which lasts as long as the program */
};

/* It starts as zeros. */
struct chart {
	struct series series[CHART_MOST_SERIES];
	int count;
	int headed; /* how many series the last heading of plain rows has named */
	uint64_t seconds;
	bool ascii; /* even where the locale is UTF-8 */
};

/* Gives a series, new or old, its value for the coming second. Fails if there are too many. */
bool chart_set(struct chart *chart, const char *name, int64_t value);
/* Likewise, adds samples to a band of a heat map. Its value is the number of its samples. */
bool chart_heat(struct chart *chart, const char *name, int band, int64_t samples);
/* Ends a second: each bar moves left, and a series that was not set gets 0. */
void chart_advance(struct chart *chart);

/* Whether this descriptor can show a picture. */
bool chart_can_draw(int terminal);
/* Writes what draws the whole picture, at the size that `terminal` has now. */
void chart_draw(const struct chart *chart, int terminal, FILE *out);
/* Writes the last second as a line of numbers. */
void chart_print_row(struct chart *chart, FILE *out);

#endif
