/*
 * Each series has a panel: a title, rows of bars beside their scale, and a base line. Under the
 * last comes a line of times, and the cursor rests below that, so nothing needs to be put back
 * however the program ends.
 */
#include "staprun/chart/chart.h"

#include <inttypes.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define SCALE_COLUMNS 7 /* a label, a space and the axis */
#define PANEL_FRAME_ROWS 2
#define FOOT_ROWS 2
#define EIGHTHS 8
#define LINE_END "\033[K\n"

struct glyphs {
	const char *bars[EIGHTHS + 1];
	const char *axis, *tick, *corner, *base;
};

static const struct glyphs unicode_glyphs = {
	{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }, "│", "┤", "└", "─",
};

static const struct glyphs ascii_glyphs = {
	{ " ", ".", ".", ".", ":", ":", ":", ":", "#" }, "|", "+", "+", "-",
};

struct canvas {
	FILE *out;
	const struct glyphs *glyphs;
	int bars, bar_columns, bar_rows;
};

bool chart_set(struct chart *chart, const char *name, int64_t value)
{
	struct series wanted = { .coming = value };
	int i = 0;

	snprintf(wanted.name, sizeof(wanted.name), "%s", name);
	while (i < chart->count && strcmp(chart->series[i].name, wanted.name))
		i++;
	if (i == CHART_MOST_SERIES)
		return false;
	if (i == chart->count)
		chart->series[chart->count++] = wanted;
	chart->series[i].coming = value;
	return true;
}

void chart_advance(struct chart *chart)
{
	for (struct series *s = chart->series; s < chart->series + chart->count; s++) {
		memmove(s->values, s->values + 1, sizeof(s->values) - sizeof(*s->values));
		s->values[CHART_SECONDS - 1] = s->coming;
		s->coming = 0;
	}
	chart->seconds++;
}

void chart_print_row(struct chart *chart, FILE *out)
{
	if (chart->headed != chart->count) {
		fputs("second", out);
		for (int i = 0; i < chart->count; i++)
			fprintf(out, "\t%s", chart->series[i].name);
		fputc('\n', out);
		chart->headed = chart->count;
	}
	fprintf(out, "%" PRIu64, chart->seconds);
	for (int i = 0; i < chart->count; i++)
		fprintf(out, "\t%" PRId64, chart->series[i].values[CHART_SECONDS - 1]);
	fputc('\n', out);
}

bool chart_can_draw(int terminal)
{
	return isatty(terminal) && strcmp(getenv("TERM") ?: "", "dumb");
}

static bool locale_is_utf8(void)
{
	locale_t locale = newlocale(LC_CTYPE_MASK, "", NULL);
	bool is_utf8 = locale && !strcmp(nl_langinfo_l(CODESET, locale), "UTF-8");

	if (locale)
		freelocale(locale);
	return is_utf8;
}

/* The least of 1, 2, 5, 10, 20 and so on that no bar passes. */
static double scale_choose(const int64_t *values, int count)
{
	static const double steps[] = { 2, 2.5, 2 };
	double top = 1;

	for (int i = 0, step = 0; i < count; i++)
		while (top < (double)values[i])
			top *= steps[step++ % 3];
	return top;
}

static void scale_put(const struct canvas *c, double value, const char *axis)
{
	const char *unit = " kMGTPE";
	char label[32];

	for (; value >= 1000; unit++)
		value /= 1000;
	snprintf(label, sizeof(label), "%g%.*s", value, *unit != ' ', unit);
	fprintf(c->out, "%*s %s", SCALE_COLUMNS - 2, label, axis);
}

static void repeat(const struct canvas *c, const char *text, int count)
{
	while (count-- > 0)
		fputs(text, c->out);
}

/* Anything above 0 shows. */
static int bar_eighths(const struct canvas *c, int64_t value, double top)
{
	int eighths = (int)((double)value / top * c->bar_rows * EIGHTHS + 0.5);

	return value <= 0 ? 0 : MAX(eighths, 1);
}

static void panel_draw(const struct canvas *c, const struct series *series)
{
	const int64_t *values = series->values + CHART_SECONDS - c->bars;
	double top = scale_choose(values, c->bars);

	fprintf(c->out, "%s: %" PRId64 LINE_END, series->name, values[c->bars - 1]);
	for (int row = c->bar_rows; row > 0; row--) {
		if (row == c->bar_rows || (row * 2 == c->bar_rows && row > 1))
			scale_put(c, top * row / c->bar_rows, c->glyphs->tick);
		else
			fprintf(c->out, "%*s%s", SCALE_COLUMNS - 1, "", c->glyphs->axis);
		for (int i = 0; i < c->bars; i++) {
			int above = bar_eighths(c, MAX(values[i], 0), top) - (row - 1) * EIGHTHS;

			repeat(c, c->glyphs->bars[MIN(MAX(above, 0), EIGHTHS)], c->bar_columns);
		}
		fputs(LINE_END, c->out);
	}
	scale_put(c, 0, c->glyphs->corner);
	repeat(c, c->glyphs->base, c->bars * c->bar_columns);
	fputs(LINE_END, c->out);
}

static void times_draw(const struct canvas *c, int panels_left_out)
{
	int used = fprintf(c->out, "%*s-%ds", SCALE_COLUMNS, "", c->bars);

	if (panels_left_out)
		used += fprintf(c->out, " (no room for %d more)", panels_left_out);
	fprintf(c->out, "%*s" LINE_END, MAX(SCALE_COLUMNS + c->bars * c->bar_columns - used, 0),
		" now");
}

void chart_draw(const struct chart *chart, int terminal, FILE *out)
{
	struct winsize size = { 0 };
	struct canvas c = {
		.out = out,
		.glyphs = !chart->ascii && locale_is_utf8() ? &unicode_glyphs : &ascii_glyphs,
	};
	int columns, rows, panels;

	/* A serial line has no size. The last column stays empty, since erasing starts there. */
	ioctl(terminal, TIOCGWINSZ, &size);
	columns = MAX((size.ws_col ?: 80) - SCALE_COLUMNS - 1, 1);
	rows = MAX((size.ws_row ?: 24) - FOOT_ROWS, PANEL_FRAME_ROWS + 1);
	panels = MIN(chart->count, rows / (PANEL_FRAME_ROWS + 1));
	c.bars = MIN(columns, CHART_SECONDS);
	c.bar_columns = columns / c.bars;
	c.bar_rows = rows / MAX(panels, 1) - PANEL_FRAME_ROWS;

	/* From the top left, and with long lines cut, not wrapped. */
	fputs("\033[H\033[?7l", out);
	for (int i = 0; i < panels; i++)
		panel_draw(&c, &chart->series[i]);
	times_draw(&c, chart->count - panels);
	fputs("\033[?7h\033[J", out);
}
