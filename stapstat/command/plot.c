/* stapstat plot: a query's numbers, second by second. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stapstat/command/json.h"
#include "stapstat/command/query.h"
#include "staprun/chart/chart.h"

struct plot {
	const struct query *query;
	char **operands;
	struct stapstat *handle;
	enum format format;
	bool draws;
	long seconds;	  /* after which it ends */
	GPtrArray *names; /* of the fields */
	struct chart chart;
	sigset_t signals;
};

struct source {
	const struct section *section;
	const struct field *field;
};

static bool field_is_number(const struct field *field)
{
	return field->kind == FIELD_NUMBER || field->kind == FIELD_COUNTER;
}

/* A name is FIELD, in the first section that has it, or SECTION.FIELD. */
static bool source_find(const GPtrArray *sample, const char *name, struct source *source)
{
	g_autoptr(GString) valid = g_string_new(NULL);

	for (guint i = 0; i < sample->len; i++) {
		const struct section *section = sample->pdata[i];

		for (const struct field *field = section->layout->fields; field->name; field++) {
			g_autofree char *full =
				g_strjoin(".", section->layout->name, field->name, NULL);

			if (!field_is_number(field))
				continue;
			*source = (struct source){ section, field };
			if (!strcmp(name, field->name) || !strcmp(name, full))
				return true;
			g_string_append_printf(valid, "%s%s", valid->len ? ", " : "",
					       sample->len > 1 ? full : field->name);
		}
	}
	fail("there is no field '%s' to plot; the fields are %s", name, valid->str);
	return false;
}

/* Leaves out the fields that this user cannot know. */
static bool names_choose(struct plot *p, const char *list, const GPtrArray *sample)
{
	g_auto(GStrv) names = g_strsplit(list, ",", -1);

	for (char **name = names; *name; name++) {
		struct source source;

		if (!source_find(sample, *name, &source))
			return false;
		if (field_number(source.field, source.section->stats, NULL) == STAPSTAT_NONE)
			fail("%s is left out, since it takes more privileges", *name);
		else if (chart_set(&p->chart, *name, 0))
			g_ptr_array_add(p->names, g_strdup(*name));
		else
			return !fail("a plot has at most %d fields", CHART_MOST_SERIES);
	}
	return p->names->len || !fail("there is nothing to plot");
}

static void second_show(struct plot *p)
{
	json_object *row;

	if (p->draws)
		return chart_draw(&p->chart, STDOUT_FILENO, stdout);
	if (p->format == FORMAT_TEXT)
		return chart_print_row(&p->chart, stdout);
	row = json_object_new_object();
	json_add_unsigned(row, "second", p->chart.seconds);
	for (const struct series *s = p->chart.series; s < p->chart.series + p->chart.count; s++)
		json_add_signed(row, s->name, s->values[CHART_SECONDS - 1]);
	json_print(row);
}

/* After a hold-up a sample covers several seconds, and each gets its share of a count. */
static bool second_add(struct plot *p, const GPtrArray *now, const GPtrArray *before, long second,
		       long seconds)
{
	for (guint i = 0; i < p->names->len; i++) {
		struct source source;
		uint64_t value;

		if (!source_find(now, p->names->pdata[i], &source))
			return false;
		value = field_number(source.field, source.section->stats,
				     sample_match(before, source.section));
		if (value == STAPSTAT_NONE)
			value = 0;
		else if (source.field->kind == FIELD_COUNTER)
			value = (value + second) / seconds;
		chart_set(&p->chart, p->names->pdata[i], value);
	}
	chart_advance(&p->chart);
	second_show(p);
	return true;
}

/* Redraws whenever the terminal changes. Returns false if it is told to end. */
static bool deadline_await(struct plot *p, gint64 deadline)
{
	for (gint64 left; !fflush(stdout) && (left = deadline - g_get_monotonic_time()) > 0;) {
		struct timespec wait = { left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000 };
		int number = sigtimedwait(&p->signals, NULL, &wait);

		if (number == SIGINT || number == SIGTERM)
			return false;
		if (number == SIGWINCH && p->draws)
			second_show(p);
	}
	return !ferror(stdout);
}

static bool plot_follow(struct plot *p, const char *fields)
{
	g_autoptr(GPtrArray) before = query_sample(p->query, p->handle, p->operands);
	gint64 start = g_get_monotonic_time();
	bool ok = before && names_choose(p, fields, before);
	long done = 0;

	sigemptyset(&p->signals);
	sigaddset(&p->signals, SIGINT);
	sigaddset(&p->signals, SIGTERM);
	sigaddset(&p->signals, SIGWINCH);
	sigprocmask(SIG_BLOCK, &p->signals, NULL);
	if (ok && p->draws)
		second_show(p);
	while (ok && done < p->seconds && deadline_await(p, start + (done + 1) * G_USEC_PER_SEC)) {
		long seconds = (g_get_monotonic_time() - start) / G_USEC_PER_SEC - done;
		GPtrArray *now = query_sample(p->query, p->handle, p->operands);

		ok = now;
		for (long i = 0; ok && i < seconds && done < p->seconds; i++, done++)
			ok = second_add(p, now, before, i, seconds);
		g_ptr_array_unref(before);
		before = now;
	}
	return ok;
}

static int plot_run(const struct command *command, char **argv)
{
	g_autofree char *fields = NULL, *count = NULL;
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	gboolean ascii = FALSE;
	const GOptionEntry entries[] = {
		{ "fields", 'f', 0, G_OPTION_ARG_STRING, &fields, "plot these", "NAME,..." },
		{ "count", 'n', 0, G_OPTION_ARG_STRING, &count, "end after this many seconds",
		  "N" },
		{ "ascii", 0, 0, G_OPTION_ARG_NONE, &ascii, "draw with ASCII alone", NULL },
		{ 0 },
	};
	struct plot p = { .operands = argv + 1, .seconds = LONG_MAX, .names = names };
	bool ok;

	if (!options_parse(command, argv, entries, &p.format, FORMAT_JSON) ||
	    (count && !number_parse(count, "--count", 1, INT_MAX, &p.seconds)))
		return EXIT_FAILURE;
	p.query = argv[0] ? query_find(argv[0]) : NULL;
	if (!p.query || (p.query->command == &device_command && !argv[1]))
		return fail("plot takes device NAME, object PID FD [LEVEL], process PID or bcache");
	p.chart.ascii = ascii;
	p.draws = p.format == FORMAT_TEXT && chart_can_draw(STDOUT_FILENO);
	p.handle = query_open(p.query, p.operands);
	ok = p.handle && plot_follow(&p, fields ?: p.query->plotted);
	stapstat_close(p.handle);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command plot_command = {
	.name = "plot",
	.operands = "QUERY [OPERAND]...",
	.summary = "Draws the last minute of device, object, process or bcache, a bar a second.",
	.run = plot_run,
};
