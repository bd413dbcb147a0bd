#include "staprun/output/csv.h"

#include <string.h>

#include "core/put.h"
#include "staprun/base/buffer.h"
#include "staprun/output/escape.h"
#include "staprun/output/figures.h"
#include "staprun/output/headings.h"

/*
 * A spreadsheet runs a cell that starts like a formula, quoted or not, and an apostrophe stops it.
 * One that expects semicolons or tabs between cells would also start a cell after each of those.
 * A string that has the apostrophe already gets another, or the two would look alike.
 */
static void cell_put(struct tl_text *t, struct tl_str s)
{
	struct tl_text shown = buffer_new();
	bool at_start = true;

	escape_put(&shown, s, ESCAPE_LINES);
	t->cut |= shown.cut;
	tl_put_char(t, '"');
	for (const char *at = shown.start; at != shown.next; at++) {
		if (at_start && strchr("=+-@", *at))
			tl_put_char(t, '\'');
		tl_put_repeated(t, *at, *at == '"' ? 2 : 1);
		at_start = strchr(";\t\n", *at) || (at_start && strchr(" \"'", *at));
	}
	tl_put_char(t, '"');
	buffer_free(&shown);
}

void csv_put_text(struct tl_text *t, struct tl_str line)
{
	line.length -= line.bytes[line.length - 1] == '\n';
	cell_put(t, line);
	tl_put_char(t, '\n');
}

static void number_put(struct tl_text *t, s64 number)
{
	tl_put_char(t, ',');
	tl_put_decimal(t, number);
}

static void string_put(struct tl_text *t, struct tl_str s)
{
	tl_put_char(t, ',');
	cell_put(t, s);
}

static bool heading_is_reserved(const struct tl_global *g, const char *name)
{
	if (g->histogram_count && (!strcmp(name, "low") || !strcmp(name, "high")))
		return true;
	return !strcmp(name, "table") ||
	       (figures_of(g).count ? figure_has_name(g, name) : !strcmp(name, "value"));
}

static void key_headings_put(struct tl_text *t, const struct tl_global *g)
{
	const struct headings headings = headings_of(g, heading_is_reserved);

	tl_put_c_string(t, "table");
	for (u32 i = 0; i < g->key_count; i++)
		buffer_printf(t, ",%s", headings.keys[i]);
}

static void keys_put(struct tl_text *t, const struct tl_global *g, const struct table_row *row)
{
	cell_put(t, tl_c_string(table_plain_name(g)));
	for (u32 i = 0; i < g->key_count; i++) {
		if (row->keys[i].is_string)
			string_put(t, row->keys[i].string);
		else
			number_put(t, row->keys[i].number);
	}
}

static void rows_put(struct tl_text *t, const struct table *table)
{
	const struct tl_global *g = table->global;
	const struct figures figures = figures_of(g);
	struct table_row row;

	key_headings_put(t, g);
	for (u32 i = 0; i < figures.count; i++)
		buffer_printf(t, ",%s", figures.items[i]->name);
	tl_put_c_string(t, figures.count ? "\n" : ",value\n");
	for (u64 i = 0; table_get(table, i, &row); i++) {
		keys_put(t, g, &row);
		for (u32 k = 0; k < figures.count; k++)
			number_put(t, figure_read(table, &row, figures.items[k]));
		if (g->type == TL_STRING)
			string_put(t, tl_value_string(row.value));
		else if (!figures.count)
			number_put(t, table_weight(table, &row));
		tl_put_char(t, '\n');
	}
}

static void bucket_headings_put(struct tl_text *t, const struct tl_global *g)
{
	key_headings_put(t, g);
	tl_put_c_string(t, ",low,high,count\n");
}

static void buckets_put(struct tl_text *t, const struct tl_global *g, const struct table_row *row,
			u32 histogram)
{
	struct tl_bucket_list used = tl_buckets_of(g, row->value, histogram);

	for (u64 i = 0; i < used.count; i++) {
		struct bucket_range range =
			bucket_range(&g->histograms[histogram], tl_bucket_number(used.items[i].id));

		keys_put(t, g, row);
		number_put(t, range.low);
		number_put(t, range.high);
		number_put(t, (s64)used.items[i].count);
		tl_put_char(t, '\n');
	}
}

void csv_put_table(struct tl_text *t, const struct table *table)
{
	const struct tl_global *g = table->global;

	if (g->aggregate != TL_AGGREGATE_HISTOGRAM)
		rows_put(t, table);
	if (g->aggregate == TL_AGGREGATE_STAT)
		return;
	for (u32 histogram = 0; histogram < g->histogram_count; histogram++) {
		struct table_row row;

		if (!histogram_is_shown(g, histogram))
			continue;
		bucket_headings_put(t, g);
		for (u64 i = 0; table_get(table, i, &row); i++)
			buckets_put(t, g, &row, histogram);
	}
}

void csv_put_histogram(struct tl_text *t, const struct tl_global *g, const struct table_row *row,
		       u32 histogram)
{
	bucket_headings_put(t, g);
	buckets_put(t, g, row, histogram);
}
