/* Adding to statistics, and the extractors. */
#include "core/stat.h"
#include "abi/tally.h"
#include "core/bytes.h"
#include "core/error.h"
#include "core/wide.h"

void tl_stat_add(struct tl_context *c, const struct tl_global *g, u64 *value, s64 sample)
{
	if (g->histogram_count && !tl_buckets_reserve(c, g, value, g->histogram_count))
		return;
	for (u32 i = 0; i < g->histogram_count; i++)
		tl_buckets_add(g, value, tl_bucket_id(i, tl_bucket_of(&g->histograms[i], sample)),
			       1);
	tl_tally_add(g->fields, value, sample);
}

void tl_tally_merge(u8 fields, u64 *tally, const u64 *other)
{
	const bool first = !tally[0];
	u32 at = 1;

	if (!other[0])
		return;
	tally[0] += other[0];
	if (fields & TL_TALLY_SUM_HIGH) {
		tl_wide_add(tally + at, other + at, 2);
		at += 2;
	} else if (fields & TL_TALLY_SUM) {
		tally[at] += other[at];
		at++;
	}
	if (fields & TL_TALLY_MIN) {
		if (first || (s64)other[at] < (s64)tally[at])
			tally[at] = other[at];
		at++;
	}
	if (fields & TL_TALLY_MAX) {
		if (first || (s64)other[at] > (s64)tally[at])
			tally[at] = other[at];
		at++;
	}
	if (fields & TL_TALLY_SQUARES)
		tl_wide_add(tally + at, other + at, 3);
}

void tl_stat_combine(struct tl_context *c, const struct tl_global *g, u64 *value, const u64 *tally,
		     struct tl_bucket_list buckets)
{
	if (!tl_buckets_reserve(c, g, value, buckets.count))
		return;
	for (u64 i = 0; i < buckets.count; i++)
		tl_buckets_add(g, value, buckets.items[i].id, buckets.items[i].count);
	tl_tally_merge(g->fields, value, tally);
}

/* Gives the size of the sum in two words, and returns whether it is negative. */
static bool sum_magnitude(u8 fields, const u64 *tally, u64 *size)
{
	bool negative;

	size[0] = tally[1];
	size[1] = fields & TL_TALLY_SUM_HIGH ? tally[2] : (u64)((s64)tally[1] >> 63);
	negative = (s64)size[1] < 0;
	if (negative)
		tl_wide_negate(size, 2);
	return negative;
}

static s64 tally_average(u8 fields, const u64 *tally)
{
	u64 size[2];
	bool negative = sum_magnitude(fields, tally, size);

	tl_wide_divide(size, 2, tally[0]);
	return negative ? -size[0] : size[0];
}

/* (n * squares - sum * sum) / (n * (n - 1)), or the greatest number if that is too large. */
static s64 tally_variance(u8 fields, const u64 *tally)
{
	u64 sum[2], spread[4], sum_squared[4];

	if (tally[0] == 1)
		return 0;
	sum_magnitude(fields, tally, sum);
	tl_wide_multiply(spread, tally + TL_TALLY_AT(fields, TL_TALLY_SQUARES), 3, tally, 1);
	tl_wide_multiply(sum_squared, sum, 2, sum, 2);
	tl_wide_negate(sum_squared, 4);
	tl_wide_add(spread, sum_squared, 4);
	tl_wide_divide(spread, 4, tally[0]);
	tl_wide_divide(spread, 4, tally[0] - 1);
	return spread[1] || spread[2] || spread[3] ? TL_S64_MAX : tl_least(spread[0], TL_S64_MAX);
}

static bool stat_has_samples(struct tl_context *c, const u64 *value)
{
	if (value && value[0])
		return true;
	tl_raise_empty(c);
	return false;
}

s64 tl_stat_extract(struct tl_context *c, const struct tl_global *g, const u64 *value,
		    enum tl_extractor extractor)
{
	if (extractor == TL_COUNT || extractor == TL_SUM)
		return value ? value[extractor == TL_SUM] : 0;
	if (!stat_has_samples(c, value))
		return 0;
	if (extractor == TL_MIN)
		return value[TL_TALLY_AT(g->fields, TL_TALLY_MIN)];
	if (extractor == TL_MAX)
		return value[TL_TALLY_AT(g->fields, TL_TALLY_MAX)];
	if (extractor == TL_AVG)
		return tally_average(g->fields, value);
	return tally_variance(g->fields, value);
}

/* The inverse of tl_percentile_bucket(). */
static s64 bucket_middle(u64 bucket)
{
	const u64 steps = 1 << TL_PERCENTILE_BITS;
	u64 distance = tl_magnitude(bucket - TL_PERCENTILE_ZERO);
	u64 shift = distance < steps ? 0 : (distance / steps - 1) % 64;
	u64 size = ((distance - shift * steps) << shift) + (1ULL << shift) / 2;

	if (bucket < TL_PERCENTILE_ZERO)
		return -tl_least(size, 1ULL << 63);
	return tl_least(size, TL_S64_MAX);
}

/* The bucket of the sample that has `before` others before it. */
static u64 percentile_bucket(const struct tl_global *g, const u64 *value, u64 before)
{
	struct tl_bucket_list list;
	u32 histogram = 0;

	while (histogram < g->histogram_count &&
	       g->histograms[histogram].kind != TL_HISTOGRAM_PERCENTILE)
		histogram++;
	list = tl_buckets_of(g, value, histogram);
	for (u64 i = 0; i < list.count; before -= list.items[i++].count)
		if (before < list.items[i].count)
			return tl_bucket_number(list.items[i].id);
	return TL_PERCENTILE_ZERO;
}

/* The least sample that at least this share of the samples do not exceed. */
s64 tl_stat_percentile(struct tl_context *c, const struct tl_global *g, const u64 *value, s64 rank,
		       s64 out_of)
{
	u64 share = rank, place[2];
	s64 result;

	if (out_of <= 0 || rank < 0 || rank > out_of) {
		tl_raise_number(c, "a percentile has to be from 0 to its scale of ", out_of, "");
		return 0;
	}
	if (!stat_has_samples(c, value))
		return 0;
	tl_wide_multiply(place, value, 1, &share, 1);
	if (!tl_wide_divide(place, 2, out_of) && place[0])
		place[0]--;
	result = bucket_middle(percentile_bucket(g, value, place[0]));
	if (g->fields & TL_TALLY_MIN && result < tl_stat_extract(c, g, value, TL_MIN))
		return tl_stat_extract(c, g, value, TL_MIN);
	if (g->fields & TL_TALLY_MAX && result > tl_stat_extract(c, g, value, TL_MAX))
		return tl_stat_extract(c, g, value, TL_MAX);
	return result;
}

s64 tl_histogram_size(const struct tl_histogram *h)
{
	if (h->kind == TL_HISTOGRAM_LINEAR)
		return tl_linear_last(h) + 1;
	return h->kind == TL_HISTOGRAM_LOG ? 2 * TL_LOG_ZERO : 2 * TL_PERCENTILE_ZERO;
}

s64 tl_stat_bucket(struct tl_context *c, const struct tl_global *g, const u64 *value, u32 histogram,
		   s64 bucket)
{
	s64 size = tl_histogram_size(&g->histograms[histogram]);

	if (bucket < 0 || bucket >= size) {
		tl_raise_number(c, "no such bucket: the histogram's go from 0 to ", size - 1, "");
		return 0;
	}
	if (!stat_has_samples(c, value))
		return 0;
	return tl_buckets_count(tl_buckets_all(g, value), tl_bucket_id(histogram, bucket));
}
