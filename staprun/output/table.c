#include "staprun/output/table.h"

#include <stddef.h>

#include "abi/flow.h"
#include "abi/table.h"
#include "core/setup.h"
#include "staprun/output/csv.h"
#include "staprun/output/figures.h"
#include "staprun/output/json.h"
#include "staprun/output/output.h"
#include "staprun/output/profile.h"

const char *table_plain_name(const struct tl_global *g)
{
	const char *name = g->name + (g->name[0] == '@');

	return *name ? name : "value";
}

const char *table_kind(const struct tl_global *g)
{
	static const char *const types[] = {
		[TL_LONG] = "number", [TL_STRING] = "string", [TL_STAT] = "stat"
	};
	static const char *const aggregates[] = {
		[TL_AGGREGATE_COUNT] = "count", [TL_AGGREGATE_SUM] = "sum",
		[TL_AGGREGATE_MIN] = "min",	[TL_AGGREGATE_MAX] = "max",
		[TL_AGGREGATE_STAT] = "stat",	[TL_AGGREGATE_HISTOGRAM] = "histogram",
	};

	return g->aggregate ? aggregates[g->aggregate] : types[g->type];
}

enum tl_extractor table_sort_figure(const struct tl_global *g)
{
	switch (g->aggregate) {
	case TL_AGGREGATE_SUM:
		return TL_SUM;
	case TL_AGGREGATE_MIN:
		return TL_MIN;
	case TL_AGGREGATE_MAX:
		return TL_MAX;
	default:
		return TL_COUNT;
	}
}

struct table table_open(struct tl_context *c, struct tl_store *s, s64 most_rows)
{
	const struct tl_global *g = s->global;
	struct table table = { .context = c, .store = s, .global = g, .row_count = 1 };
	struct tl_order order = { TL_BY_VALUE, true, table_sort_figure(g) };

	if (g->key_count) {
		table.walk = tl_walk_begin(c, s, order, most_rows, (struct tl_slice){ 0 });
		table.row_count = table.walk.count;
		table.rows_left_out = tl_store_count(s) - table.row_count;
	}
	return table;
}

void table_close(struct table *table)
{
	if (table->global->key_count)
		tl_walk_end(&table->walk);
}

static void table_put(const struct table *table, table_form_fn *form)
{
	const struct tl_global *g = table->global;

	if (output_format() == FORMAT_JSON)
		json_put_table(output_structured(), table);
	else if (output_format() == FORMAT_CSV)
		csv_put_table(output_structured(), table);
	else if (output_format() == FORMAT_FOLDED && g->key_count &&
		 (g->aggregate || table_has_stacks(table)))
		table_put_folded(tl_output(table->context), table);
	else
		form(tl_output(table->context), table);
}

void table_print(struct tl_context *c, struct tl_store *s, s64 most_rows, table_form_fn *form)
{
	struct table table = table_open(c, s, most_rows);

	if (!c->error)
		table_put(&table, form);
	table_close(&table);
}

void tl_print_table(struct tl_context *c, struct tl_store *s, s64 most_rows)
{
	table_print(c, s, most_rows, table_put_columns);
}

const struct tl_row *row_of_value(const u64 *value)
{
	return (const struct tl_row *)((const char *)value - offsetof(struct tl_row, words));
}

void row_unpack_keys(struct table_row *row, const struct tl_global *g, const u64 *key)
{
	for (u32 i = 0; i < g->key_count; i++) {
		row->keys[i].is_string = g->string_columns >> i & 1;
		if (row->keys[i].is_string)
			row->keys[i].string = tl_unpack_string(&key);
		else
			row->keys[i].number = (s64)*key++;
	}
}

static void row_unpack(struct table_row *row, const struct tl_global *g, const u64 *value)
{
	row->value = value;
	if (g->key_count)
		row_unpack_keys(row, g, tl_row_key(g, row_of_value(value)));
}

void tl_print_histogram(struct tl_context *c, const struct tl_global *g, const u64 *value,
			u32 histogram)
{
	struct table_row row;

	/* Drawing an empty one is what raises its error. */
	if (!output_is_structured() || !value || !value[0]) {
		tl_put_string(tl_output(c), tl_histogram_text(c, g, value, histogram));
		return;
	}
	row_unpack(&row, g, value);
	if (output_format() == FORMAT_JSON)
		json_put_histogram(output_structured(), g, &row, histogram);
	else
		csv_put_histogram(output_structured(), g, &row, histogram);
}

bool table_get(const struct table *table, u64 index, struct table_row *row)
{
	const struct tl_global *g = table->global;
	struct tl_context *c = table->context;

	if (tl_once(c->attention) && !c->error)
		tl_raise(c, TL_ERROR_LIMIT, TL_STR("interrupted"));
	if (index >= table->row_count || c->error)
		return false;
	row_unpack(row, g,
		   g->key_count ? tl_row_value(table->walk.rows[index]) : table->store->value);
	return true;
}

void table_put_histograms(struct tl_text *t, const struct table *table, histogram_form_fn *form)
{
	const struct tl_global *g = table->global;
	struct table_row row;

	for (u64 i = 0; g->histogram_count && table_get(table, i, &row); i++)
		for (u32 histogram = 0; histogram < g->histogram_count; histogram++)
			if (row.value[0] && histogram_is_shown(g, histogram))
				form(t, g, &row, histogram);
}

s64 table_figure(const struct table *table, const struct table_row *row, enum tl_extractor figure)
{
	return row->value[0] ? tl_stat_extract(table->context, table->global, row->value, figure)
			     : 0;
}

s64 table_weight(const struct table *table, const struct table_row *row)
{
	if (table->global->type != TL_STAT)
		return (s64)row->value[0];
	return table_figure(table, row, table_sort_figure(table->global));
}
