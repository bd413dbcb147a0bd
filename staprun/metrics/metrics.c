#include "staprun/metrics/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "core/put.h"
#include "staprun/base/message.h"
#include "staprun/metrics/family.h"
#include "staprun/run/events.h"
#include "staprun/run/loss.h"
#include "staprun/run/report.h"
#include "staprun/session/session.h"
#include "user/context.h"

/* The procfs file behind `probe prometheus`. */
#define SCRIPT_FILE "__prometheus"

enum {
	OWN_LOST,
	OWN_CUT_SHORT,
	OWN_OMITTED,
	OWN_FAMILIES,
};

static struct {
	struct family *families; /* staprun's own, and then the aggregations */
	u32 count;
	bool warned;
} metrics;

bool metrics_open(void)
{
	const struct tl_script *script = session.script;
	struct family *families;

	if (!session.options->metrics)
		return true;
	families = calloc(OWN_FAMILIES + script->store_count, sizeof(*families));
	if (!families)
		return message_error("out of memory");
	families[OWN_LOST] = (struct family){ "tapline_lost", FAMILY_COUNTER, NULL };
	families[OWN_CUT_SHORT] = (struct family){ "tapline_cut_short", FAMILY_COUNTER, NULL };
	families[OWN_OMITTED] = (struct family){ "tapline_omitted_series", FAMILY_GAUGE, NULL };
	metrics.families = families;
	metrics.count = OWN_FAMILIES;
	for (u32 id = 0; id < script->store_count; id++) {
		if (!script->stores[id]->global->aggregate)
			continue;
		if (!family_init(&families[metrics.count], script->stores[id], families,
				 metrics.count))
			return message_error("out of memory");
		metrics.count++;
	}
	if (metrics.count == OWN_FAMILIES && !report_of_file(TL_TRIGGER_PROCFS_READ, SCRIPT_FILE))
		message_warning("the script has no metrics; collect in an aggregation, as in "
				"@calls[execname()] = @count()");
	return server_open(session.options->metrics);
}

void metrics_start(void)
{
	if (metrics.families && !server_start())
		session_fail();
}

void metrics_close(void)
{
	server_close();
	for (u32 i = OWN_FAMILIES; i < metrics.count; i++)
		free((char *)metrics.families[i].name);
	free(metrics.families);
	metrics.families = NULL;
	metrics.count = 0;
}

int metrics_fd(void)
{
	return server_fd();
}

static u64 family_rows_within(const struct family *f, u64 series)
{
	return tl_least(family_rows(f), series / family_series_per_row(f));
}

static u64 series_count(u64 share)
{
	u64 count = 0;

	for (u32 i = OWN_FAMILIES; i < metrics.count; i++)
		count += family_rows_within(&metrics.families[i], share) *
			 family_series_per_row(&metrics.families[i]);
	return count;
}

/* The most series that each family may have, so that a large one cannot crowd out the small. */
static u64 share_find(u64 cap)
{
	u64 low = 0, high = cap;

	if (series_count(cap) <= cap)
		return cap;
	while (low < high) {
		u64 middle = high - (high - low) / 2;

		if (series_count(middle) <= cap)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

static void omitted_put(struct page *page, u64 count)
{
	const struct family *f = &metrics.families[OWN_OMITTED];

	family_put_heading(page, f, "The series that this scrape left out, past --metrics-series.");
	tl_put_c_string(&page->text, f->name);
	tl_put_char(&page->text, ' ');
	tl_put_decimal(&page->text, (s64)count);
	tl_put_char(&page->text, '\n');
	if (count && !metrics.warned)
		message_note("lost %llu series of a scrape (it passed the cap of %llu): use fewer "
			     "keys, or raise --metrics-series",
			     count, session.options->metrics_series);
	metrics.warned |= count != 0;
}

static void aggregations_put(struct page *page)
{
	const u64 cap = session.options->metrics_series, share = share_find(cap);
	struct tl_context *c = &session.context;
	u64 spare = cap - series_count(share);

	context_prepare(c, NULL);
	for (const struct family *f = metrics.families + OWN_FAMILIES;
	     f < metrics.families + metrics.count; f++) {
		u64 allowed = family_rows_within(f, share) * family_series_per_row(f) + spare;
		u64 rows = family_rows_within(f, allowed);

		spare = allowed - rows * family_series_per_row(f);
		family_put(page, f, c, rows);
	}
	page->text.cut |= !report_conclude();
	omitted_put(page, series_count(~0ULL) - (cap - spare));
}

static void account_put(struct tl_text *t, u32 family, const struct loss *loss)
{
	tl_put_c_string(t, metrics.families[family].name);
	tl_put_c_string(t, "_total{what=");
	label_put(t, tl_c_string(loss->what));
	tl_put_c_string(t, ",cause=");
	label_put(t, tl_c_string(loss->cause));
	tl_put_c_string(t, "} ");
	tl_put_decimal(t, (s64)loss->count);
	tl_put_char(t, '\n');
}

static void loss_put(const struct loss *loss, void *text)
{
	account_put(text, OWN_LOST, loss);
}

static void cut_short_put(const struct loss *loss, void *text)
{
	if (loss->cut_short)
		account_put(text, OWN_CUT_SHORT, loss);
}

/* What scripts write may have blank lines and free comments, which OpenMetrics forbids. */
static void script_text_put(struct page *page)
{
	const struct tl_report *first = report_of_file(TL_TRIGGER_PROCFS_READ, SCRIPT_FILE);
	struct tl_str text;

	if (!first)
		return;
	page->dialect = DIALECT_PROMETHEUS;
	text = reports_run_file(first, TL_STR(""));
	tl_put_string(&page->text, text);
	if (text.length && text.bytes[text.length - 1] != '\n')
		tl_put_char(&page->text, '\n');
}

void metrics_serve(void)
{
	struct page *page = server_take();

	if (session.link)
		events_cut();
	script_text_put(page);
	aggregations_put(page);
	loss_gather();
	family_put_heading(page, &metrics.families[OWN_LOST], "What the run has lost.");
	loss_totals_visit(loss_put, &page->text);
	family_put_heading(page, &metrics.families[OWN_CUT_SHORT],
			   "The lost events whose handlers ran in part.");
	loss_totals_visit(cut_short_put, &page->text);
	tl_put_c_string(&page->text, "# EOF\n");
	server_give();
}
