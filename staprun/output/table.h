/* A global as a sorted list of rows, and the forms that it can be written in. */
#ifndef STAPRUN_OUTPUT_TABLE_H
#define STAPRUN_OUTPUT_TABLE_H

#include "abi/store.h"

/* A scalar is one row with no keys. */
struct table {
	struct tl_context *context;
	struct tl_store *store;
	const struct tl_global *global;
	struct tl_walk walk;
	u64 row_count;
	u64 rows_left_out; /* past the most that were asked for */
};

struct table_key {
	bool is_string;
	s64 number;
	struct tl_str string;
};

struct table_row {
	struct table_key keys[TL_MAX_KEYS];
	const u64 *value;
};

typedef void table_form_fn(struct tl_text *t, const struct table *table);
typedef void histogram_form_fn(struct tl_text *t, const struct tl_global *g,
			       const struct table_row *row, u32 histogram);

/* Aligned columns, for an aggregation. */
table_form_fn table_put_columns;
/* A line of `name[keys]=value` for each row, as SystemTap shows a global that nothing read. */
table_form_fn table_put_assignments;

/* Folded stacks, for flame graph tools. */
table_form_fn table_put_folded;
/* The share of each function, for a table that is keyed by stacks. */
table_form_fn table_put_functions;

/* It has the rows by falling value. It may fail, and has to be closed even then. */
struct table table_open(struct tl_context *c, struct tl_store *s, s64 most_rows);
void table_close(struct table *table);
/* May fail. --format may replace the form. */
void table_print(struct tl_context *c, struct tl_store *s, s64 most_rows, table_form_fn *form);

/* For the forms. False past the last row, or after raising an error if the user interrupts. */
bool table_get(const struct table *table, u64 index, struct table_row *row);
/* Puts each histogram that is shown, of each row that has samples. */
void table_put_histograms(struct tl_text *t, const struct table *table, histogram_form_fn *form);
/* Draws one under the name and the keys of its row. */
histogram_form_fn histogram_put_titled;

/* Its name without the @, and "value" for a bare one. */
const char *table_plain_name(const struct tl_global *g);
/* "count", "stat" and so on, or for an ordinary global "number", "string" or "stat". */
const char *table_kind(const struct tl_global *g);
enum tl_extractor table_sort_figure(const struct tl_global *g);
/* Sets the keys of a row from their packed form. */
void row_unpack_keys(struct table_row *row, const struct tl_global *g, const u64 *key);
/* The row of an array that holds this value. */
const struct tl_row *row_of_value(const u64 *value);

/* The number that a row is sorted by. */
s64 table_weight(const struct table *table, const struct table_row *row);
/* One of a statistic's figures, which are all 0 while it is empty. */
s64 table_figure(const struct table *table, const struct table_row *row, enum tl_extractor figure);

#endif
