#include "staprun/metrics/family.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/tally.h"
#include "core/put.h"
#include "core/setup.h"
#include "staprun/base/buffer.h"
#include "staprun/output/escape.h"
#include "staprun/output/figures.h"
#include "staprun/output/headings.h"
#include "staprun/output/table.h"

/* Nanoseconds up to three days, and bytes up to 256 TiB, have a bound above them. */
#define LOG_BOUND_BITS 48

static const struct {
	const char *name;
	const char *suffixes[6]; /* that OpenMetrics reserves for it */
} types[] = {
	[FAMILY_COUNTER] = { "counter", { "", "_total", "_created" } },
	[FAMILY_GAUGE] = { "gauge", { "" } },
	[FAMILY_HISTOGRAM] = { "histogram", { "", "_bucket", "_count", "_sum", "_created" } },
};

/* The row that is being put. */
struct series {
	struct page *page;
	const struct family *family;
	struct headings headings;
	struct tl_text labels; /* each followed by a comma */
};

static bool family_reserves(const struct family *f, const char *name)
{
	size_t length = strlen(f->name);

	if (strncmp(name, f->name, length) != 0)
		return false;
	for (const char *const *suffix = types[f->type].suffixes; *suffix; suffix++)
		if (!strcmp(name + length, *suffix))
			return true;
	return false;
}

static bool family_clashes(const struct family *f, const struct family *others, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (family_reserves(f, others[i].name) || family_reserves(&others[i], f->name))
			return true;
	return false;
}

bool family_init(struct family *f, struct tl_store *s, const struct family *others, u32 count)
{
	const char *plain = table_plain_name(s->global);
	const size_t total = strlen("_total"), number_bytes = sizeof("_4294967295");
	size_t length = strlen(plain);
	char *name = calloc(1, length + number_bytes);

	*f = (struct family){ .name = name, .type = FAMILY_GAUGE, .store = s };
	if (!name)
		return false;
	if (s->global->aggregate >= TL_AGGREGATE_STAT)
		f->type = FAMILY_HISTOGRAM;
	if (s->global->aggregate == TL_AGGREGATE_COUNT || s->global->flags & TL_GLOBAL_RISES) {
		f->type = FAMILY_COUNTER;
		if (length > total && !strcmp(plain + length - total, "_total"))
			length -= total;
	}
	for (size_t i = 0; i < length; i++)
		name[i] = plain[i] == '$' ? '_' : plain[i];
	for (u32 number = 2; family_clashes(f, others, count); number++)
		snprintf(name + length, number_bytes, "_%u", number);
	return true;
}

/*
 * Prometheus can add up histograms only if they have the same bounds, so these do not depend on
 * the samples. They are the upper ends of the buckets from `first` to `last`.
 */
static u64 bounds_first(const struct tl_histogram *h)
{
	return h->kind == TL_HISTOGRAM_LOG ? TL_LOG_ZERO : h->low == 0 || h->low == -TL_S64_MAX - 1;
}

static u64 bounds_last(const struct tl_histogram *h)
{
	return h->kind == TL_HISTOGRAM_LOG ? TL_LOG_ZERO + LOG_BOUND_BITS : tl_linear_last(h) - 1;
}

u64 family_rows(const struct family *f)
{
	return f->store->table ? tl_store_count(f->store) : 1;
}

u64 family_series_per_row(const struct family *f)
{
	const struct tl_histogram *h = f->store->global->histograms;
	const u64 others = 3; /* +Inf, _count and _sum */

	return f->type == FAMILY_HISTOGRAM ? bounds_last(h) - bounds_first(h) + 1 + others : 1;
}

void family_put_heading(struct page *page, const struct family *f, const char *help)
{
	bool is_total = f->type == FAMILY_COUNTER && page->dialect == DIALECT_PROMETHEUS;
	const char *suffix = is_total ? "_total" : "";

	buffer_printf(&page->text, "# HELP %s%s %s\n", f->name, suffix, help);
	buffer_printf(&page->text, "# TYPE %s%s %s\n", f->name, suffix, types[f->type].name);
}

void label_put(struct tl_text *t, struct tl_str value)
{
	struct tl_text valid = buffer_new();

	escape_put(&valid, value, ESCAPE_ONLY_UTF8);
	t->cut |= valid.cut;
	tl_put_char(t, '"');
	for (const char *at = valid.start; at != valid.next; at++) {
		if (*at == '"' || *at == '\\' || *at == '\n')
			tl_put_char(t, '\\');
		tl_put_char(t, *at == '\n' ? 'n' : *at);
	}
	tl_put_char(t, '"');
	buffer_free(&valid);
}

/* The formats keep the first two, and Prometheus gives every series the others. */
static bool label_is_reserved(const struct tl_global *g, const char *name)
{
	(void)g;
	return !strcmp(name, "le") || !strcmp(name, "quantile") || !strcmp(name, "job") ||
	       !strcmp(name, "instance");
}

static void labels_set(struct series *s, const struct tl_global *g, const struct table_row *row)
{
	struct tl_text *t = &s->labels;

	t->next = t->start;
	for (u32 i = 0; i < g->key_count; i++) {
		tl_put_c_string(t, s->headings.keys[i]);
		tl_put_char(t, '=');
		if (row->keys[i].is_string) {
			label_put(t, row->keys[i].string);
		} else {
			tl_put_char(t, '"');
			tl_put_decimal(t, row->keys[i].number);
			tl_put_char(t, '"');
		}
		tl_put_char(t, ',');
	}
}

/* `bound` is that of a bucket, or NULL. */
static void sample_put(const struct series *s, const char *suffix, const char *bound, s64 value)
{
	struct tl_text *t = &s->page->text;
	u64 label_bytes = s->labels.next - s->labels.start;

	tl_put_c_string(t, s->family->name);
	tl_put_c_string(t, suffix);
	if (label_bytes || bound) {
		tl_put_char(t, '{');
		if (label_bytes)
			tl_put_bytes(t, s->labels.start, label_bytes - !bound);
		if (bound) {
			tl_put_c_string(t, "le=\"");
			tl_put_c_string(t, bound);
			tl_put_char(t, '"');
		}
		tl_put_char(t, '}');
	}
	tl_put_char(t, ' ');
	tl_put_decimal(t, value);
	tl_put_char(t, '\n');
}

static void histogram_put(const struct series *s, const struct table *table,
			  const struct table_row *row)
{
	const struct tl_histogram *h = table->global->histograms;
	struct tl_bucket_list used = tl_buckets_of(table->global, row->value, 0);
	s64 sum = table_figure(table, row, TL_SUM), count = (s64)row->value[0], below = 0;
	char bound[sizeof("-9223372036854775808")];
	u64 next = 0;

	for (u64 bucket = bounds_first(h); bucket <= bounds_last(h); bucket++) {
		while (next < used.count && used.items[next].id <= bucket)
			below += (s64)used.items[next++].count;
		snprintf(bound, sizeof(bound), "%lld", bucket_range(h, bucket).high);
		sample_put(s, "_bucket", bound, below);
	}
	sample_put(s, "_bucket", "+Inf", count);
	/* OpenMetrics has these two only where the sum behaves as a counter. */
	if (s->page->dialect == DIALECT_OPENMETRICS && (sum < 0 || h->low < 0))
		return;
	sample_put(s, "_count", NULL, count);
	sample_put(s, "_sum", NULL, sum);
}

static void rows_put(struct series *s, const struct table *table)
{
	const struct tl_global *g = table->global;
	struct table_row row;

	for (u64 i = 0; table_get(table, i, &row); i++) {
		labels_set(s, g, &row);
		if (s->family->type == FAMILY_HISTOGRAM)
			histogram_put(s, table, &row);
		else if (s->family->type == FAMILY_COUNTER)
			sample_put(s, "_total", NULL, table_weight(table, &row));
		else if (row.value[0] || g->aggregate == TL_AGGREGATE_SUM)
			sample_put(s, "", NULL, table_weight(table, &row));
	}
}

void family_put(struct page *page, const struct family *f, struct tl_context *c, u64 most_rows)
{
	struct series s = { page, f, headings_of(f->store->global, label_is_reserved),
			    buffer_new() };

	family_put_heading(page, f, f->store->global->name);
	if (most_rows) {
		struct table table = table_open(c, f->store, (s64)most_rows);

		rows_put(&s, &table);
		table_close(&table);
	}
	page->text.cut |= s.labels.cut;
	buffer_free(&s.labels);
}
