#include "staprun/output/display.h"

#include "abi/session.h"
#include "core/put.h"
#include "core/setup.h"
#include "staprun/output/escape.h"
#include "staprun/output/figures.h"
#include "user/context.h"

static void quoted_put(struct tl_text *t, struct tl_str s, unsigned flags)
{
	tl_put_string(t, TL_STR("\""));
	escape_put(t, s, ESCAPE_LINES | flags);
	tl_put_string(t, TL_STR("\""));
}

static void element_put(struct tl_text *t, const struct tl_global *g, const struct table_row *row)
{
	tl_put_c_string(t, g->name);
	for (u32 i = 0; i < g->key_count; i++) {
		tl_put_string(t, i ? TL_STR(",") : TL_STR("["));
		if (row->keys[i].is_string)
			quoted_put(t, row->keys[i].string, i + 1 < g->key_count ? ESCAPE_QUOTE : 0);
		else
			tl_put_decimal(t, row->keys[i].number);
	}
	if (g->key_count)
		tl_put_string(t, TL_STR("]"));
}

static void figure_put(struct tl_text *t, const struct table *table, const struct table_row *row,
		       const struct figure *figure)
{
	tl_put_string(t, TL_STR(" @"));
	tl_put_c_string(t, figure->name);
	tl_put_string(t, TL_STR("="));
	tl_put_decimal(t, figure_read(table, row, figure));
}

static void statistic_put(struct tl_text *t, const struct table *table, const struct table_row *row)
{
	/* SystemTap's order, and then the percentiles. */
	static const enum tl_extractor order[] = { TL_COUNT, TL_MIN, TL_MAX,
						   TL_SUM,   TL_AVG, TL_PERCENTILE };
	const struct figures figures = figures_of(table->global);

	/* SystemTap writes an empty one's count, and only that, in hexadecimal. */
	if (!table_weight(table, row)) {
		tl_put_string(t, TL_STR(" @count=0x0"));
		return;
	}
	for (size_t place = 0; place < TL_COUNT_OF(order); place++)
		for (u32 i = 0; i < figures.count; i++)
			if (figures.items[i]->extractor == order[place])
				figure_put(t, table, row, figures.items[i]);
}

void table_put_assignments(struct tl_text *t, const struct table *table)
{
	const struct tl_global *g = table->global;
	struct table_row row;

	for (u64 i = 0; table_get(table, i, &row); i++) {
		element_put(t, g, &row);
		if (g->type != TL_STAT)
			tl_put_string(t, TL_STR("="));
		if (g->type == TL_STAT)
			statistic_put(t, table, &row);
		else if (g->type == TL_STRING)
			quoted_put(t, tl_value_string(row.value), 0);
		else
			tl_put_decimal(t, table_weight(table, &row));
		tl_put_string(t, TL_STR("\n"));
	}
	table_put_histograms(t, table, histogram_put_titled);
}

static void last_interval_print(struct tl_context *c, struct tl_store *s)
{
	if (s->table ? tl_store_count(s) : s->value[0])
		tl_print_table(c, s, s->global->last_rows);
}

void display_unread(struct tl_context *c, const struct tl_script *script, unsigned kinds)
{
	context_prepare(c, NULL);
	for (u32 id = 0; id < script->store_count && !c->error; id++) {
		struct tl_store *s = script->stores[id];

		if (s->global->last_rows)
			last_interval_print(c, s);
		if (!(s->global->flags & TL_GLOBAL_DISPLAYED))
			continue;
		if (s->global->aggregate && kinds & DISPLAY_AGGREGATIONS)
			tl_print_table(c, s, TL_S64_MAX);
		else if (!s->global->aggregate && kinds & DISPLAY_GLOBALS)
			table_print(c, s, TL_S64_MAX, table_put_assignments);
	}
}
