/* --flamegraph: one SVG file that needs nothing else, with search and zoom. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "staprun/output/headings.h"
#include "staprun/output/profile.h"

/* In pixels. flamegraph.js has the same WIDTH, MARGIN and LETTER. */
#define WIDTH 1200
#define MARGIN 10
#define ROW 16
#define HEADER 40
#define FOOTER 30
#define LETTER 7.25

static const char script_text[] =
#include "staprun/output/flamegraph.js.h"
	;

struct drawing {
	FILE *file;
	const struct profile *profile;
	u64 depth;	  /* of the longest path */
	const char *unit; /* that all of its tables have, or "" */
};

static void text_put(FILE *file, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (strchr("&<>\"", text[i]))
			fprintf(file, "&#%d;", text[i]);
		else
			fputc(text[i], file);
	}
}

/* As much of the name as fits, in whole characters. */
static void label_put(FILE *file, const char *name, double width)
{
	size_t length = strlen(name), room = width > 6 ? (size_t)((width - 6) / LETTER) : 0;

	if (length <= room) {
		text_put(file, name, length);
	} else if (room >= 3) {
		for (length = room - 1; (name[length] & 0xc0) == 0x80;)
			length--;
		text_put(file, name, length);
		fputs("&#8230;", file);
	}
}

/* A function has the same colour wherever it is, and the hue tells its kind or its language. */
static void colour_put(FILE *file, const struct profile_frame *frame)
{
	static const struct hues {
		unsigned first, count;
	} kinds[] = { [PROFILE_LABEL] = { 80, 30 },
		      [PROFILE_USER] = { 5, 35 },
		      [PROFILE_KERNEL] = { 180, 25 } },
	  languages[FRAME_KINDS] = { [FRAME_PYTHON] = { 220, 25 },
				     [FRAME_JAVA] = { 130, 25 },
				     [FRAME_JAVASCRIPT] = { 52, 12 },
				     [FRAME_OTHER_JIT] = { 260, 20 } };
	const struct hues hues =
		languages[frame->language].count ? languages[frame->language] : kinds[frame->kind];
	unsigned hash = 0;

	for (const char *at = frame->name; *at; at++)
		hash = hash * 31 + (unsigned char)*at;
	fprintf(file, "hsl(%u,80%%,%u%%)", hues.first + hash % hues.count, 62 + hash / 40 % 14);
}

static void box_put(const struct drawing *d, const struct profile_frame *frame, u64 level,
		    s64 start, s64 end)
{
	double scale = (WIDTH - 2 * MARGIN) / (double)d->profile->total;
	double x = MARGIN + (double)start * scale, width = (double)(end - start) * scale;
	u64 y = HEADER + (d->depth - level) * ROW;

	fputs("<g data-name=\"", d->file);
	text_put(d->file, frame->name, strlen(frame->name));
	fprintf(d->file, "\" data-level=\"%llu\" data-start=\"%lld\" data-end=\"%lld\"><title>",
		level, start, end);
	text_put(d->file, frame->name, strlen(frame->name));
	fprintf(d->file, " (%lld%s%s, %.1f%%)</title>", end - start, *d->unit ? " " : "", d->unit,
		100 * (double)(end - start) / (double)d->profile->total);
	fprintf(d->file, "<rect x=\"%.2f\" y=\"%llu\" width=\"%.2f\" height=\"%d\" fill=\"", x, y,
		width, ROW - 1);
	colour_put(d->file, frame);
	fprintf(d->file, "\"/><text x=\"%.2f\" y=\"%llu\">", x + 3, y + ROW - 5);
	label_put(d->file, frame->name, width);
	fputs("</text></g>\n", d->file);
}

/* A box lasts for as long as the sorted paths share its frame and all below it. */
static void boxes_put(const struct drawing *d, s64 *starts)
{
	const struct profile *p = d->profile;
	const struct profile_path none = { 0 }, *last = &none;
	s64 at = 0;

	box_put(d, &(struct profile_frame){ .name = "all" }, 0, 0, p->total);
	for (u64 i = 0; i <= p->path_count; i++) {
		const struct profile_path *path = i < p->path_count ? &p->paths[i] : &none;
		u64 shared = profile_shared_depth(last, path);

		for (u64 level = shared; level < last->depth; level++)
			box_put(d, last->frames[level], level + 1, starts[level], at);
		for (u64 level = shared; level < path->depth; level++)
			starts[level] = at;
		at += path->weight;
		last = path;
	}
}

static void header_put(FILE *file, u64 height)
{
	fprintf(file,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%llu\" "
		"font-family=\"monospace\" font-size=\"12\">\n"
		"<style>#boxes g, #reset { cursor: pointer } #boxes g:hover rect { stroke: black }\n"
		".found rect { fill: #e06ae0 } .caller { opacity: 0.5 } .hidden { display: none }"
		"</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
		"<text id=\"reset\" class=\"hidden\" x=\"%d\" y=\"24\">Reset zoom</text>\n"
		"<foreignObject x=\"%d\" y=\"8\" width=\"210\" height=\"26\">"
		"<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" type=\"search\" "
		"placeholder=\"Search (Ctrl-F)\" aria-label=\"Search\" style=\"width: 200px\"/>"
		"</foreignObject>\n"
		"<text id=\"details\" x=\"%d\" y=\"%llu\"/>\n"
		"<text id=\"matched\" x=\"%d\" y=\"24\" text-anchor=\"end\"/>\n",
		WIDTH, height, MARGIN, WIDTH - 210, MARGIN, height - MARGIN, WIDTH - 220);
}

static const char *unit_of(const struct tl_global *g)
{
	return table_counts_samples(g) ? "samples" : table_unit(g) ?: "";
}

static void table_describe(FILE *file, const struct tl_global *g)
{
	const struct headings headings = headings_of(g, NULL);

	text_put(file, g->name, strlen(g->name));
	if (*unit_of(g))
		fprintf(file, " (%s)", unit_of(g));
	else if (g->aggregate)
		fprintf(file, " (%s%s%s)", table_kind(g), *headings.value ? " of " : "",
			headings.value);
}

/* Names each table, while their paths are still apart, and finds the unit. */
static void title_put(struct drawing *d)
{
	const struct profile *p = d->profile;

	fprintf(d->file,
		"<text id=\"title\" x=\"%d\" y=\"24\" font-size=\"16\" "
		"text-anchor=\"middle\">Flame graph",
		WIDTH / 2);
	for (u64 i = 0; i < p->path_count; i++) {
		const struct tl_global *g = p->paths[i].table;

		if (!profile_starts_table(p, i))
			continue;
		fputs(i ? ", " : " of ", d->file);
		table_describe(d->file, g);
		d->unit = !i || !strcmp(d->unit, unit_of(g)) ? unit_of(g) : "";
	}
	fputs("</text>\n", d->file);
}

int flamegraph_write(FILE *file, struct profile *p)
{
	struct drawing d = { .file = file, .profile = p, .depth = profile_depth(p) };
	s64 *starts = calloc(d.depth + 1, sizeof(*starts));

	if (!starts)
		return ENOMEM;
	header_put(file, HEADER + (d.depth + 1) * ROW + FOOTER);
	title_put(&d);
	profile_sort(p);
	fputs("<g id=\"boxes\">\n", file);
	if (p->path_count)
		boxes_put(&d, starts);
	else
		fprintf(file, "<text x=\"%d\" y=\"%d\">No samples.</text>\n", MARGIN, HEADER + ROW);
	fprintf(file, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", script_text);
	free(starts);
	return 0;
}
