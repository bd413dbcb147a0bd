#include "staprun/metrics/metrics.h"

#include <stdlib.h>

#include "core/put.h"
#include "staprun/base/buffer.h"
#include "staprun/base/message.h"
#include "staprun/metrics/family.h"
#include "staprun/run/events.h"
#include "staprun/run/report.h"
#include "user/context.h"

/* The procfs file behind `probe prometheus`. */
#define SCRIPT_FILE "__prometheus"

enum {
	OWN_LOST,
	OWN_CUT_SHORT,
	OWN_OMITTED,
	OWN_FAMILIES,
};

bool metrics_open(struct metrics *m, struct run *run)
{
	const struct tl_script *script = run->script;
	struct family *families;

	*m = (struct metrics){ .run = run };
	if (!run->options->metrics)
		return true;
	families = calloc(OWN_FAMILIES + script->store_count, sizeof(*families));
	if (!families)
		return message_error("out of memory");
	families[OWN_LOST] = (struct family){ "tapline_lost", FAMILY_COUNTER, NULL };
	families[OWN_CUT_SHORT] = (struct family){ "tapline_cut_short", FAMILY_COUNTER, NULL };
	families[OWN_OMITTED] = (struct family){ "tapline_omitted_series", FAMILY_GAUGE, NULL };
	m->families = families;
	m->count = OWN_FAMILIES;
	for (u32 id = 0; id < script->store_count; id++) {
		if (!script->stores[id]->global->aggregate)
			continue;
		if (!family_init(&families[m->count], script->stores[id], families, m->count))
			return message_error("out of memory");
		m->count++;
	}
	if (m->count == OWN_FAMILIES &&
	    !report_of_file(run->script, TL_TRIGGER_PROCFS_READ, SCRIPT_FILE))
		message_warning("the script has no metrics; collect in an aggregation, as in "
				"@calls[execname()] = @count()");
	return server_open(run->options->metrics);
}

void metrics_start(struct metrics *m)
{
	if (m->families && !server_start())
		run_fail(m->run);
}

void metrics_close(struct metrics *m)
{
	server_close();
	for (u32 i = OWN_FAMILIES; i < m->count; i++)
		free((char *)m->families[i].name);
	free(m->families);
	m->families = NULL;
	m->count = 0;
}

static u64 family_rows_within(const struct family *f, u64 series)
{
	return tl_least(family_rows(f), series / family_series_per_row(f));
}

static u64 series_count(const struct metrics *m, u64 share)
{
	u64 count = 0;

	for (u32 i = OWN_FAMILIES; i < m->count; i++)
		count += family_rows_within(&m->families[i], share) *
			 family_series_per_row(&m->families[i]);
	return count;
}

/* The most series that each family may have, so that a large one cannot crowd out the small. */
static u64 share_find(const struct metrics *m, u64 cap)
{
	u64 low = 0, high = cap;

	if (series_count(m, cap) <= cap)
		return cap;
	while (low < high) {
		u64 middle = high - (high - low) / 2;

		if (series_count(m, middle) <= cap)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

static void omitted_put(struct metrics *m, struct page *page, u64 count)
{
	const struct family *f = &m->families[OWN_OMITTED];

	family_put_heading(page, f, "The series that this scrape left out, past --metrics-series.");
	buffer_printf(&page->text, "%s %llu\n", f->name, count);
	if (count && !m->warned)
		message_note("lost %llu series of a scrape (it passed the cap of %llu): use fewer "
			     "keys, or raise --metrics-series",
			     count, m->run->options->metrics_series);
	m->warned |= count != 0;
}

static void aggregations_put(struct metrics *m, struct page *page)
{
	const u64 cap = m->run->options->metrics_series, share = share_find(m, cap);
	struct tl_context *c = &m->run->context;
	u64 spare = cap - series_count(m, share);

	context_prepare(c, NULL);
	for (const struct family *f = m->families + OWN_FAMILIES; f < m->families + m->count; f++) {
		u64 allowed = family_rows_within(f, share) * family_series_per_row(f) + spare;
		u64 rows = family_rows_within(f, allowed);

		spare = allowed - rows * family_series_per_row(f);
		family_put(page, f, c, rows);
	}
	page->text.cut |= !report_conclude(m->run);
	omitted_put(m, page, series_count(m, ~0ULL) - (cap - spare));
}

static void losses_put(struct tl_text *t, const struct family *f, struct accounts *accounts,
		       bool only_cut_short)
{
	for (u32 kind = 0; kind < LOST_LINES; kind++) {
		struct loss loss = accounts_total(accounts, kind);

		if (!loss.count || (only_cut_short && !loss.cut_short))
			continue;
		buffer_printf(t, "%s_total{what=", f->name);
		label_put(t, tl_c_string(loss.what));
		tl_put_c_string(t, ",cause=");
		label_put(t, tl_c_string(loss.cause));
		buffer_printf(t, "} %llu\n", loss.count);
	}
}

/* What scripts write may have blank lines and free comments, which OpenMetrics forbids. */
static void script_text_put(struct metrics *m, struct page *page)
{
	const struct tl_report *first =
		report_of_file(m->run->script, TL_TRIGGER_PROCFS_READ, SCRIPT_FILE);
	struct tl_str text;

	if (!first)
		return;
	page->dialect = DIALECT_PROMETHEUS;
	text = reports_run_file(m->run, first, TL_STR(""));
	tl_put_string(&page->text, text);
	if (text.length && text.bytes[text.length - 1] != '\n')
		tl_put_char(&page->text, '\n');
}

void metrics_serve(struct metrics *m, struct accounts *accounts)
{
	struct page *page = server_take();

	if (m->run->link)
		events_cut(m->run);
	script_text_put(m, page);
	aggregations_put(m, page);
	accounts_gather(accounts);
	family_put_heading(page, &m->families[OWN_LOST], "What the run has lost.");
	losses_put(&page->text, &m->families[OWN_LOST], accounts, false);
	family_put_heading(page, &m->families[OWN_CUT_SHORT],
			   "The lost events whose handlers ran in part.");
	losses_put(&page->text, &m->families[OWN_CUT_SHORT], accounts, true);
	tl_put_c_string(&page->text, "# EOF\n");
	server_give();
}
