/* perf.type(N).config(N): the kernel's performance events, as samples or as counters for @perf. */
#include "translator/provider/provider.h"

#include <string.h>

enum {
	DEFAULT_PERIOD = 1000000,
	HIGHEST_FREQUENCY = 100000,
};

/* The file that process("NAME") means, or NULL after saying why there is none. */
static const char *program_find(struct unit *u, const char *name, struct resolution *out)
{
	g_autofree char *path = strchr(name, '/') ? g_canonicalize_filename(name, NULL)
						  : g_find_program_in_path(name);
	g_autofree char *here =
		path ? g_strconcat(u->options->sysroot ? u->options->sysroot : "", path, NULL)
		     : NULL;

	if (here && g_file_test(here, G_FILE_TEST_IS_REGULAR))
		return arena_strdup(u->arena, path);
	out->failure = arena_printf(u->arena, "there is no program '%s'", name);
	return NULL;
}

static const char *counter_check(struct unit *u, const char *name)
{
	if (!*name)
		return "a counter needs a name, for @perf to read it by";
	if (counter_exists(u, name))
		return arena_printf(u->arena, "another counter is already named '%s'", name);
	return NULL;
}

static const char *numbers_check(const struct point *point)
{
	int64_t frequency = point_number(point, "hz", 1);

	if ((uint64_t)point_number(point, "type", 0) > INT32_MAX)
		return "an event's type is a small number, as in perf_event_open(2)";
	if (point_number(point, "sample", 1) < 1)
		return "sample takes a number of events, from 1";
	if (frequency < 1 || frequency > HIGHEST_FREQUENCY)
		return "hz takes a number from 1 to 100000";
	return NULL;
}

static void perf_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const char *name = point_string(point, "process");
	const char *counter = point_string(point, "counter");
	const char *program = NULL;
	struct site *site;

	out->failure = numbers_check(point);
	if (!out->failure && counter)
		out->failure = counter_check(u, counter);
	if (name)
		program = program_find(u, name, out);
	if (out->failure)
		return;
	site = site_add(u, out, SITE_PERF, point_text(u, point));
	site->perf = (struct perf_site){ .type = point_number(point, "type", 0),
					 .config = point_number(point, "config", 0),
					 .frequency = point_number(point, "hz", 0),
					 .program = program };
	if (counter)
		site->counter = counter;
	else if (!site->perf.frequency)
		site->perf.period = point_number(point, "sample", DEFAULT_PERIOD);
	if (point_find(point, "process"))
		site->perf.tasks = program ? TL_PERF_PROGRAM : TL_PERF_TARGET;
}

#define EVENT "perf.type(NUM).config(NUM)"

const struct provider perf_providers[] = {
	{ EVENT "[.sample(NUM)][.process]", perf_resolve },
	{ EVENT "[.sample(NUM)].process(STR)", perf_resolve },
	{ EVENT ".hz(NUM)[.process]", perf_resolve },
	{ EVENT ".hz(NUM).process(STR)", perf_resolve },
	{ EVENT "[.process].counter(STR)", perf_resolve },
	{ EVENT ".process(STR).counter(STR)", perf_resolve },
	{ 0 },
};
