/*
 * Each series has a panel: a title, rows of bars or shades beside their scale, and a base line.
 * Under the last comes a line of times, and the cursor rests below that, so nothing needs to be put
 * back however the program ends.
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
#define SHADES 4
#define LINE_END "\033[K\n"

struct glyphs {
	const char *bars[EIGHTHS + 1];
	const char *axis, *tick, *corner, *base;
	const char *shades[SHADES + 1];
};

static const struct glyphs unicode_glyphs = {
	{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	"│",
	"┤",
	"└",
	"─",
	{ " ", "░", "▒", "▓", "█" },
};

static const struct glyphs ascii_glyphs = {
	{ " ", ".", ".", ".", ":", ":", ":", ":", "#" },
	"|",
	"+",
	"+",
	"-",
	{ " ", ".", ":", "*", "#" },
};

struct canvas {
	FILE *out;
	const struct glyphs *glyphs;
	int bars, bar_columns, bar_rows;
};

/* Adds it if it is new. NULL if there is no room. */
static struct series *series_find(struct chart *chart, const char *name, bool is_heat)
{
	struct series wanted = { 0 };

	snprintf(wanted.name, sizeof(wanted.name), "%s", name);
	for (struct series *s = chart->series; s < chart->series + chart->count; s++)
		if (!strcmp(s->name, wanted.name) && is_heat == (s->heat != NULL))
			return s;
	if (chart->count == CHART_MOST_SERIES)
		return NULL;
	wanted.heat = is_heat ? calloc(1, sizeof(*wanted.heat)) : NULL;
	if (is_heat && !wanted.heat)
		return NULL;
	chart->series[chart->count] = wanted;
	return &chart->series[chart->count++];
}

bool chart_set(struct chart *chart, const char *name, int64_t value)
{
	struct series *s = series_find(chart, name, false);

	if (s)
		s->coming = value;
	return s;
}

bool chart_heat(struct chart *chart, const char *name, int band, int64_t samples)
{
	struct series *s = series_find(chart, name, true);

	if (s) {
		s->heat->coming[band] += samples;
		s->coming += samples;
	}
	return s;
}

static void heat_advance(struct heat *h)
{
	memmove(h->seconds, h->seconds + 1, sizeof(h->seconds) - sizeof(*h->seconds));
	memcpy(h->seconds[CHART_SECONDS - 1], h->coming, sizeof(h->coming));
	memset(h->coming, 0, sizeof(h->coming));
}

static int64_t band_start(int band)
{
	return band ? INT64_C(1) << (band - 1) : 0;
}

void chart_advance(struct chart *chart)
{
	for (struct series *s = chart->series; s < chart->series + chart->count; s++) {
		memmove(s->values, s->values + 1, sizeof(s->values) - sizeof(*s->values));
		s->values[CHART_SECONDS - 1] = s->coming;
		s->coming = 0;
		if (s->heat)
			heat_advance(s->heat);
	}
	chart->seconds++;
}

static void series_print(const struct series *s, FILE *out)
{
	fprintf(out, "\t%" PRId64, s->values[CHART_SECONDS - 1]);
	for (int band = 0; s->heat && band < CHART_BANDS; band++) {
		int64_t samples = s->heat->seconds[CHART_SECONDS - 1][band];

		if (samples)
			fprintf(out, " %" PRId64 ":%" PRId64, band_start(band), samples);
	}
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
		series_print(&chart->series[i], out);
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
	snprintf(label, sizeof(label), "%.3g%.*s", value, *unit != ' ', unit);
	fprintf(c->out, "%*s %s", SCALE_COLUMNS - 2, label, axis);
}

static void repeat(const struct canvas *c, const char *text, int count)
{
	while (count-- > 0)
		fputs(text, c->out);
}

static void base_finish(const struct canvas *c)
{
	repeat(c, c->glyphs->base, c->bars * c->bar_columns);
	fputs(LINE_END, c->out);
}

/* Anything above 0 shows. */
static int bar_eighths(const struct canvas *c, int64_t value, double top)
{
	int eighths = (int)((double)value / top * c->bar_rows * EIGHTHS + 0.5);

	return value <= 0 ? 0 : MAX(eighths, 1);
}

static void bars_draw(const struct canvas *c, const struct series *series)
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
	base_finish(c);
}

/* The bands of a heat map that have samples, in as many rows as fit. */
struct grid {
	const struct heat *heat;
	int lowest, bands_per_row, rows;
	int64_t limits[SHADES + 1]; /* the most samples that each shade stands for */
};

static int64_t grid_cell(const struct grid *g, int second, int row)
{
	int first = g->lowest + row * g->bands_per_row;
	int64_t samples = 0;

	for (int band = first; band < MIN(first + g->bands_per_row, CHART_BANDS); band++)
		samples += g->heat->seconds[second][band];
	return samples;
}

/* Each shade takes some times more than the last, so that a rare outlier still shows. */
static void grid_shade(struct grid *g, int first_second)
{
	int64_t most = 0, factor = 2;

	for (int second = first_second; second < CHART_SECONDS; second++)
		for (int row = 0; row < g->rows; row++)
			most = MAX(most, grid_cell(g, second, row));
	while (factor * factor < (most - 1) / (factor * factor) + 1)
		factor++;
	g->limits[1] = factor;
	for (int shade = 2; shade <= SHADES; shade++)
		g->limits[shade] = g->limits[shade - 1] * factor;
}

static struct grid grid_fit(const struct canvas *c, const struct heat *heat)
{
	struct grid g = { .heat = heat, .lowest = CHART_BANDS };
	int highest = 0;

	for (int second = CHART_SECONDS - c->bars; second < CHART_SECONDS; second++) {
		for (int band = 0; band < CHART_BANDS; band++) {
			if (heat->seconds[second][band]) {
				g.lowest = MIN(g.lowest, band);
				highest = MAX(highest, band);
			}
		}
	}
	g.lowest = MIN(g.lowest, highest);
	g.bands_per_row = howmany(highest - g.lowest + 1, c->bar_rows);
	g.rows = howmany(highest - g.lowest + 1, g.bands_per_row);
	grid_shade(&g, CHART_SECONDS - c->bars);
	return g;
}

static void heat_draw(const struct canvas *c, const struct series *series)
{
	const struct grid g = grid_fit(c, series->heat);

	fprintf(c->out, "%s: %" PRId64 "/s", series->name, series->values[CHART_SECONDS - 1]);
	for (int shade = 1; shade <= SHADES; shade++)
		fprintf(c->out, "  %s <=%" PRId64, c->glyphs->shades[shade], g.limits[shade]);
	fputs(LINE_END, c->out);
	for (int row = g.rows; row--;) {
		scale_put(c, (double)band_start(g.lowest + row * g.bands_per_row), c->glyphs->tick);
		for (int second = CHART_SECONDS - c->bars; second < CHART_SECONDS; second++) {
			int64_t samples = grid_cell(&g, second, row);
			int shade = 0;

			while (shade < SHADES && samples > g.limits[shade])
				shade++;
			repeat(c, c->glyphs->shades[shade], c->bar_columns);
		}
		fputs(LINE_END, c->out);
	}
	fprintf(c->out, "%*s%s", SCALE_COLUMNS - 1, "", c->glyphs->corner);
	base_finish(c);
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
		(chart->series[i].heat ? heat_draw : bars_draw)(&c, &chart->series[i]);
	times_draw(&c, chart->count - panels);
	fputs("\033[?7h\033[J", out);
}
