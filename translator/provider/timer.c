/* Periodic timers, and the profiling tick of every CPU. */
#include "translator/kernel/kernel.h"
#include "translator/provider/provider.h"

#include <stdlib.h>

enum {
	MICROSECOND = 1000,
	MILLISECOND = 1000 * MICROSECOND,
	SECOND = 1000 * MILLISECOND,
	/* Any faster, and a CPU would do little but take the interrupt. */
	SHORTEST_PERIOD = 10 * MICROSECOND,
};

static void periodic_add(struct unit *u, const struct point *point, struct resolution *out,
			 int64_t count, int64_t unit)
{
	int64_t spread = point_number(point, "randomize", 0);

	if (count > INT64_MAX / 2 / unit) {
		out->failure = "a timer's period must be under 146 years";
	} else if (count <= 0 || count * unit < SHORTEST_PERIOD) {
		out->failure = "a timer's period must be at least 10 microseconds";
	} else if (spread < 0 || spread > count) {
		out->failure = "randomize takes a number from 0 to the timer's period";
	} else {
		struct site *site = site_add(u, out, SITE_TIMER, point_text(u, point));

		site->trigger = TL_TRIGGER_TIMER;
		site->timer = (struct timer_site){ count * unit, spread * unit };
	}
}

static int64_t timer_count(const struct point *point)
{
	return point->components.items[1]->parameter->number;
}

/* A unit is known by its first letter. */
static void time_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	static const int64_t units[] = {
		['s'] = SECOND, ['m'] = MILLISECOND, ['u'] = MICROSECOND, ['n'] = 1
	};

	periodic_add(u, point, out, timer_count(point),
		     units[(int)*point->components.items[1]->name]);
}

static void jiffies_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const char *text = kernel_config(u, "CONFIG_HZ");
	long rate = text ? strtol(text, NULL, 10) : 0;

	if (rate > 0 && rate <= SECOND)
		periodic_add(u, point, out, timer_count(point), SECOND / rate);
	else
		out->failure = "the length of a jiffy is in the kernel's configuration, which is "
			       "missing; install the kernel's headers, or use timer.ms";
}

/* The period that the point's hz(N) means, or 0 after saying why it has none. */
static int64_t frequency_period(const struct point *point, struct resolution *out)
{
	int64_t rate = point_number(point, "hz", 0);

	if (rate > 0 && rate <= SECOND / SHORTEST_PERIOD)
		return SECOND / rate;
	out->failure = "a timer's frequency is from 1 to 100000";
	return 0;
}

static void hertz_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	int64_t period = frequency_period(point, out);

	if (period)
		periodic_add(u, point, out, period, 1);
}

static void profile_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	int64_t period = point_find(point, "hz") ? frequency_period(point, out) : 0;

	if (!out->failure)
		site_add(u, out, SITE_PROFILE, point_text(u, point))->timer.period = period;
}

const struct provider timer_providers[] = {
	{ "timer.s[ec](NUM)[.randomize(NUM)]", time_resolve },
	{ "timer.ms[ec](NUM)[.randomize(NUM)]", time_resolve },
	{ "timer.us[ec](NUM)[.randomize(NUM)]", time_resolve },
	{ "timer.ns[ec](NUM)[.randomize(NUM)]", time_resolve },
	{ "timer.jiffies(NUM)[.randomize(NUM)]", jiffies_resolve },
	{ "timer.hz(NUM)", hertz_resolve },
	{ "timer.profile[.freq.hz(NUM)][.tick]", profile_resolve },
	{ 0 },
};
