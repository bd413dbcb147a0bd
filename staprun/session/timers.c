#include "staprun/session/timers.h"

#include <stdlib.h>

#include "staprun/run/report.h"
#include "user/clock.h"

struct timer {
	const struct tl_report *report;
	u64 period, spread;
	u64 due;
};

static u64 timer_interval(const struct timer *timer)
{
	u64 bits;

	if (!timer->spread)
		return timer->period;
	bits = (u64)random() << 31 | random();
	return timer->period - timer->spread + bits % (2 * timer->spread + 1);
}

static void timer_advance(struct timer *timer, u64 interval)
{
	if (__builtin_add_overflow(timer->due, interval, &timer->due))
		timer->due = CLOCK_NEVER;
}

bool timers_start(const struct tl_script *script, struct timers *timers)
{
	u64 now = clock_monotonic_ns();

	*timers = (struct timers){ .list = calloc(script->report_count + 1, sizeof(struct timer)) };
	srandom(now);
	for (u32 i = 0; timers->list && i < script->report_count; i++) {
		const struct tl_report *report = &script->reports[i];
		const s64 *parameters = report_probe(script, report)->parameters;
		struct timer *timer = &timers->list[timers->count];

		if (report->trigger != TL_TRIGGER_TIMER)
			continue;
		*timer = (struct timer){ report, parameters[0] ?: 1, parameters[1], now };
		if (timer->spread >= timer->period)
			timer->spread = timer->period - 1;
		timer_advance(timer, timer_interval(timer));
		timers->count++;
	}
	return timers->list;
}

void timers_stop(struct timers *timers)
{
	free(timers->list);
}

/* Of those due at the same moment, the first in the script. */
static struct timer *timers_earliest(const struct timers *timers)
{
	struct timer *earliest = NULL;

	for (u32 i = 0; i < timers->count; i++)
		if (!earliest || timers->list[i].due < earliest->due)
			earliest = &timers->list[i];
	return earliest;
}

u64 timers_next(const struct timers *timers)
{
	const struct timer *earliest = timers_earliest(timers);

	return earliest ? earliest->due : CLOCK_NEVER;
}

/* Ticks keep to their schedule however late one runs, but do not pile up. */
static u64 timer_reschedule(struct timer *timer, u64 now)
{
	u64 missed = (now - timer->due) / timer->period;

	timer_advance(timer, missed * timer->period);
	timer_advance(timer, timer_interval(timer));
	return missed;
}

u64 timers_run(struct run *run, struct timers *timers)
{
	u64 start = clock_monotonic_ns(), combined = 0;

	while (timers_next(timers) <= start && !run_is_over(run)) {
		struct timer *timer = timers_earliest(timers);

		combined += timer_reschedule(timer, clock_monotonic_ns());
		report_run(run, timer->report, TL_STR(""));
	}
	return combined;
}
