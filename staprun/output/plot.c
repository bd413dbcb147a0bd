/* The primitives under tapset/output/plot.stp. */
#include <stdlib.h>
#include <unistd.h>

#include "abi/primitives.h"
#include "abi/tally.h"
#include "core/put.h"
#include "staprun/chart/chart.h"
#include "staprun/output/escape.h"
#include "staprun/output/output.h"

static struct chart chart;

/* The caller frees it. */
static char *title_make(struct tl_str name)
{
	char *title = escape_message(name);

	for (char *at = title; at && (at = strpbrk(at, "\t\n"));)
		*at = ' ';
	return title;
}

s64 tl_plot_set(struct tl_context *c, struct tl_str name, s64 value)
{
	char *title = title_make(name);
	bool fits = title && chart_set(&chart, title, value);

	(void)c;
	free(title);
	return fits;
}

s64 tl_plot_heat(struct tl_context *c, struct tl_str name, s64 bucket, s64 samples)
{
	int band = bucket > TL_LOG_ZERO ? (int)tl_least(bucket - TL_LOG_ZERO, CHART_BANDS - 1) : 0;
	char *title = title_make(name);
	bool fits = title && chart_heat(&chart, title, band, samples);

	(void)c;
	free(title);
	return fits;
}

void tl_plot_show(struct tl_context *c)
{
	char *text = NULL;
	size_t length = 0;
	FILE *out = open_memstream(&text, &length);

	chart_advance(&chart);
	if (!out)
		return;
	if (output_is_terminal() && chart_can_draw(STDOUT_FILENO))
		chart_draw(&chart, STDOUT_FILENO, out);
	else if (chart.count)
		chart_print_row(&chart, out);
	fclose(out);
	tl_put_bytes(tl_output(c), text, length);
	free(text);
}
