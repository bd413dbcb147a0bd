/*
 * An aggregation for people to read: its name, a line for each row with the keys and then the
 * figures, and after those each row's histogram. Keys of several lines go under their row.
 */
#include <stdio.h>
#include <string.h>

#include "core/put.h"
#include "staprun/base/buffer.h"
#include "staprun/output/escape.h"
#include "staprun/output/figures.h"
#include "staprun/output/headings.h"
#include "staprun/output/output.h"
#include "staprun/output/profile.h"
#include "staprun/symbols/stack.h"

#define GAP 2
#define BLOCK_INDENT 6
/* One long key overflows its column rather than pushing every row off the screen. */
#define WIDEST_COLUMN 80
/* Any more would push the figures off the screen. */
#define MOST_HISTOGRAMS 3

struct layout {
	const struct table *table;
	struct figures figures;
	struct headings headings;
	bool has_header;
	char lone_heading[sizeof("@histogram")];
	u32 figure_count;  /* 1 for a lone value */
	u32 block_columns; /* the keys that are stacks */
	u64 key_widths[TL_MAX_KEYS];
	u64 figure_widths[MOST_FIGURES];
	double total; /* that each row has a share of, or 0 to show none */
};

static void width_raise(u64 *width, u64 least)
{
	if (*width < least)
		*width = least < WIDEST_COLUMN ? least : WIDEST_COLUMN;
}

static s64 row_figure(const struct layout *l, const struct table_row *row, u32 index)
{
	if (!l->figures.count)
		return table_weight(l->table, row);
	return figure_read(l->table, row, l->figures.items[index]);
}

/* In a table that reports filled, only a frame's module at a line's end marks a stack. */
static bool key_is_block(const struct tl_global *g, struct tl_str key)
{
	if (g->flags & TL_GLOBAL_TOKENS)
		return key_looks_like_stack(key);
	return g->place == TL_LOCAL && memmem(key.bytes, key.length, "]\n", 2);
}

static void row_measure(struct layout *l, const struct table_row *row)
{
	const struct tl_global *g = l->table->global;

	for (u32 i = 0; i < g->key_count; i++) {
		const struct table_key *key = &row->keys[i];

		if (!key->is_string)
			width_raise(&l->key_widths[i], tl_decimal_length(key->number));
		else if (key_is_block(g, key->string))
			l->block_columns |= 1u << i;
		else
			width_raise(&l->key_widths[i],
				    escape_put(NULL, key->string, ESCAPE_LAST_SPACE));
	}
	for (u32 i = 0; i < l->figure_count; i++)
		width_raise(&l->figure_widths[i], tl_decimal_length(row_figure(l, row, i)));
}

static const char *figure_heading(const struct layout *l, u32 index)
{
	return l->figures.count ? l->figures.items[index]->name : l->lone_heading;
}

static void header_measure(struct layout *l)
{
	const struct tl_global *g = l->table->global;
	bool is_taken = false;

	l->headings = headings_of(g, figure_has_name);
	for (u32 i = 0; i < g->key_count; i++)
		is_taken |= !strcmp(l->headings.keys[i], table_kind(g));
	snprintf(l->lone_heading, sizeof(l->lone_heading), "%s%s", is_taken ? "@" : "",
		 table_kind(g));
	l->has_header = l->figures.count || l->headings.named & ~l->block_columns;
	for (u32 i = 0; l->headings.named && l->has_header && i < g->key_count; i++)
		width_raise(&l->key_widths[i], strlen(l->headings.keys[i]));
	for (u32 i = 0; l->has_header && i < l->figure_count; i++)
		width_raise(&l->figure_widths[i], strlen(figure_heading(l, i)));
}

static struct layout layout_measure(const struct table *table)
{
	struct layout l = { .table = table, .figures = figures_of(table->global) };
	struct table_row row;

	l.figure_count = l.figures.count ?: 1;
	for (u64 i = 0; table_get(table, i, &row); i++)
		row_measure(&l, &row);
	header_measure(&l);
	return l;
}

/* What each row has a share of, or 0 if they have none. */
static double table_total(const struct table *table)
{
	struct table_row row;
	double total = 0;

	for (u64 i = 0; table_get(table, i, &row); i++) {
		s64 weight = table_weight(table, &row);

		if (weight < 0)
			return 0;
		total += (double)weight;
	}
	return total;
}

/* Shares are of all the rows, however few are shown. Puts the functions', and gives the total. */
static double shares_put(struct tl_text *t, const struct table *shown)
{
	const struct tl_global *g = shown->global;
	struct table whole;
	double total;

	if (g->aggregate == TL_AGGREGATE_MIN || g->aggregate == TL_AGGREGATE_MAX || !g->key_count ||
	    !output_is_terminal())
		return 0;
	whole = shown->rows_left_out ? table_open(shown->context, shown->store, TL_S64_MAX)
				     : *shown;
	total = table_total(&whole);
	if (total > 0 && table_has_stacks(&whole))
		table_put_functions(t, &whole);
	if (shown->rows_left_out)
		table_close(&whole);
	return total;
}

static void spaces_put(struct tl_text *t, u64 count)
{
	tl_put_repeated(t, ' ', (s64)count);
}

static void number_put(struct tl_text *t, s64 number, u64 width)
{
	tl_put_number(t, number, (struct tl_field){ (s32)(GAP + width), -1, 0, 'd' });
}

static void header_put(struct tl_text *t, const struct layout *l)
{
	const struct tl_global *g = l->table->global;

	for (u32 i = 0; i < g->key_count; i++) {
		int width = (int)l->key_widths[i];

		if (!(l->block_columns >> i & 1))
			buffer_printf(t, "%*s%*s", GAP, "",
				      g->string_columns >> i & 1 ? -width : width,
				      l->headings.named ? l->headings.keys[i] : "");
	}
	for (u32 i = 0; i < l->figure_count; i++)
		buffer_printf(t, "%*s", (int)(GAP + l->figure_widths[i]), figure_heading(l, i));
	tl_put_c_string(t, l->total > 0 ? "   share\n" : "\n");
}

static void key_put(struct tl_text *t, const struct table_key *key, u64 width)
{
	u64 used;

	if (!key->is_string) {
		number_put(t, key->number, width);
		return;
	}
	spaces_put(t, GAP);
	used = escape_put(t, key->string, ESCAPE_LAST_SPACE);
	if (used < width)
		spaces_put(t, width - used);
}

static void block_put(struct tl_text *t, struct tl_str text)
{
	const char *end = text.bytes + text.length;
	bool has_lines = key_looks_like_stack(text);

	for (const char *line = text.bytes; line < end;) {
		const char *stop = (has_lines ? memchr(line, '\n', end - line) : NULL) ?: end;

		spaces_put(t, BLOCK_INDENT);
		escape_put(t, (struct tl_str){ line, stop - line }, ESCAPE_LAST_SPACE);
		tl_put_string(t, TL_STR("\n"));
		line = stop + 1;
	}
}

static void blocks_put(struct tl_text *t, const struct layout *l, const struct table_row *row)
{
	u32 count = 0;

	for (u32 i = 0; i < l->table->global->key_count; i++) {
		if (!(l->block_columns >> i & 1) || !row->keys[i].string.length)
			continue;
		if (count++)
			buffer_printf(t, "%*s--\n", BLOCK_INDENT, "");
		block_put(t, row->keys[i].string);
	}
}

static void row_put(struct tl_text *t, const struct layout *l, const struct table_row *row)
{
	u32 key_count = l->table->global->key_count;

	for (u32 i = 0; i < key_count; i++)
		if (!(l->block_columns >> i & 1))
			key_put(t, &row->keys[i], l->key_widths[i]);
	for (u32 i = 0; i < l->figure_count; i++)
		number_put(t, row_figure(l, row, i), l->figure_widths[i]);
	if (l->total > 0)
		buffer_printf(t, "  %5.1f%%",
			      100 * ((double)table_weight(l->table, row) / l->total));
	tl_put_string(t, TL_STR("\n"));
	blocks_put(t, l, row);
}

/* "@name:", or with a row, "@name[key, key]:". */
static void title_put(struct tl_text *t, const struct tl_global *g, const struct table_row *row)
{
	if (g->aggregate && g->name[0] != '@')
		tl_put_string(t, TL_STR("@"));
	tl_put_c_string(t, g->name);
	for (u32 i = 0; row && i < g->key_count; i++) {
		tl_put_string(t, i ? TL_STR(", ") : TL_STR("["));
		if (row->keys[i].is_string)
			escape_put(t, row->keys[i].string, i + 1 < g->key_count ? ESCAPE_COMMA : 0);
		else
			tl_put_decimal(t, row->keys[i].number);
	}
	tl_put_string(t, row && g->key_count ? TL_STR("]:") : TL_STR(":"));
}

static void left_out_put(struct tl_text *t, const struct table *table)
{
	if (table->rows_left_out)
		buffer_printf(t, "  (%llu more row%s)\n", table->rows_left_out,
			      table->rows_left_out == 1 ? "" : "s");
}

static void rows_put(struct tl_text *t, const struct table *table)
{
	struct layout l = layout_measure(table);
	struct table_row row;

	title_put(t, table->global, NULL);
	tl_put_string(t, TL_STR("\n"));
	l.total = shares_put(t, table);
	if (l.has_header && table->row_count)
		header_put(t, &l);
	for (u64 i = 0; table_get(table, i, &row); i++)
		row_put(t, &l, &row);
	left_out_put(t, table);
	tl_put_string(t, TL_STR("\n"));
}

static void histogram_put(struct tl_text *t, const struct tl_global *g, const struct table_row *row,
			  u32 histogram)
{
	tl_put_histogram(t, g, row->value, histogram);
}

void histogram_put_titled(struct tl_text *t, const struct tl_global *g, const struct table_row *row,
			  u32 histogram)
{
	title_put(t, g, row);
	tl_put_string(t, TL_STR("\n"));
	histogram_put(t, g, row, histogram);
}

static bool table_is_empty(const struct table *table)
{
	return table->global->key_count ? !table->row_count : !table->store->value[0];
}

static void scalar_put(struct tl_text *t, const struct table *table)
{
	struct table_row row;

	if (!table_get(table, 0, &row))
		return;
	title_put(t, table->global, NULL);
	buffer_printf(t, " %lld\n", table_weight(table, &row));
}

void table_put_columns(struct tl_text *t, const struct table *table)
{
	const struct tl_global *g = table->global;

	if (g->aggregate == TL_AGGREGATE_STAT) {
		rows_put(t, table);
		if (table->row_count <= MOST_HISTOGRAMS)
			table_put_histograms(t, table,
					     g->key_count ? histogram_put_titled : histogram_put);
	} else if (g->aggregate == TL_AGGREGATE_HISTOGRAM && table_is_empty(table)) {
		title_put(t, g, NULL);
		tl_put_string(t, TL_STR("\n"));
		left_out_put(t, table);
		tl_put_c_string(t, g->key_count ? "\n" : "");
	} else if (g->aggregate == TL_AGGREGATE_HISTOGRAM) {
		table_put_histograms(t, table, histogram_put_titled);
		left_out_put(t, table);
	} else if (g->key_count) {
		rows_put(t, table);
	} else {
		scalar_put(t, table);
	}
}
