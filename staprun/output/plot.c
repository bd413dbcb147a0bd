/* The primitives under tapset/output/plot.stp. */
#include <stdlib.h>
#include <unistd.h>

#include "abi/primitives.h"
#include "core/put.h"
#include "staprun/chart/chart.h"
#include "staprun/output/escape.h"
#include "staprun/output/output.h"

static struct chart chart;

s64 tl_plot_set(struct tl_context *c, struct tl_str name, s64 value)
{
	char *text = escape_message(name);
	bool fits;

	(void)c;
	for (char *at = text; at && (at = strpbrk(at, "\t\n"));)
		*at = ' ';
	fits = text && chart_set(&chart, text, value);
	free(text);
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
