#include "staprun/output/figures.h"

#include <stdint.h>
#include <string.h>

#include "abi/tally.h"

static const struct figure all_figures[MOST_FIGURES] = {
	{ "count", TL_COUNT, 0, 0 },
	{ "sum", TL_SUM, TL_TALLY_SUM, 0 },
	{ "min", TL_MIN, TL_TALLY_MIN, 0 },
	{ "max", TL_MAX, TL_TALLY_MAX, 0 },
	{ "avg", TL_AVG, TL_TALLY_SUM | TL_TALLY_SUM_HIGH, 0 },
	{ "p50", TL_PERCENTILE, 0, 50 },
	{ "p90", TL_PERCENTILE, 0, 90 },
	{ "p99", TL_PERCENTILE, 0, 99 },
};

static bool global_has_percentiles(const struct tl_global *g)
{
	for (u32 i = 0; i < g->histogram_count; i++)
		if (g->histograms[i].kind == TL_HISTOGRAM_PERCENTILE)
			return true;
	return false;
}

struct figures figures_of(const struct tl_global *g)
{
	struct figures figures = { 0 };

	if (g->type != TL_STAT || (g->aggregate && g->aggregate < TL_AGGREGATE_STAT))
		return figures;
	for (const struct figure *f = all_figures; f < all_figures + MOST_FIGURES; f++)
		if (!(f->fields & ~g->fields) && (!f->percent || global_has_percentiles(g)))
			figures.items[figures.count++] = f;
	return figures;
}

bool figure_has_name(const struct tl_global *g, const char *name)
{
	const struct figures figures = figures_of(g);

	for (u32 i = 0; i < figures.count; i++)
		if (!strcmp(figures.items[i]->name, name))
			return true;
	return false;
}

s64 figure_read(const struct table *table, const struct table_row *row, const struct figure *figure)
{
	if (figure->percent && row->value[0])
		return tl_stat_percentile(table->context, table->global, row->value,
					  figure->percent, 100);
	return table_figure(table, row, figure->extractor);
}

bool histogram_is_shown(const struct tl_global *g, u32 histogram)
{
	if (g->aggregate)
		return g->aggregate >= TL_AGGREGATE_STAT && !histogram;
	return g->histograms[histogram].kind != TL_HISTOGRAM_PERCENTILE;
}

static s64 number_clamp(__int128 number)
{
	if (number < INT64_MIN)
		return INT64_MIN;
	return number > INT64_MAX ? INT64_MAX : (s64)number;
}

/* The least sample that falls in this bucket or a later one. */
static __int128 bucket_start(const struct tl_histogram *h, u64 bucket)
{
	if (!bucket)
		return INT64_MIN;
	if (bucket == (u64)tl_histogram_size(h))
		return (__int128)INT64_MAX + 1;
	if (h->kind == TL_HISTOGRAM_LINEAR)
		return h->low + (__int128)(bucket - 1) * h->step;
	if (bucket <= TL_LOG_ZERO)
		return 1 - ((__int128)1 << (TL_LOG_ZERO - bucket));
	return (__int128)1 << (bucket - TL_LOG_ZERO - 1);
}

struct bucket_range bucket_range(const struct tl_histogram *h, u64 bucket)
{
	return (struct bucket_range){ number_clamp(bucket_start(h, bucket)),
				      number_clamp(bucket_start(h, bucket + 1) - 1) };
}
