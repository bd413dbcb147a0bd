/* The primitives that tell of the local time zone. */
#include <string.h>
#include <time.h>

#include "abi/primitives.h"
#include "abi/strings.h"
#include "core/bytes.h"

/* No zone has changed and changed back within this time. */
#define STEP_SECONDS (6 * 86400L)
#define YEAR_2100 4102444800L

static struct tm zone_at(time_t seconds)
{
	struct tm local = { .tm_zone = "" };

	localtime_r(&seconds, &local);
	return local;
}

s64 tl_zone_offset(struct tl_context *c, s64 seconds)
{
	(void)c;
	return -zone_at(seconds).tm_gmtoff;
}

struct tl_str tl_zone_name(struct tl_context *c, s64 seconds)
{
	return tl_copy(c, tl_c_string(zone_at(seconds).tm_zone));
}

static bool zone_holds(const struct tm *zone, time_t seconds)
{
	struct tm then = zone_at(seconds);

	return then.tm_gmtoff == zone->tm_gmtoff && !strcmp(then.tm_zone, zone->tm_zone);
}

/* The next second that has another offset or name, or -1. */
s64 tl_zone_change(struct tl_context *c, s64 after)
{
	const struct tm zone = zone_at(after);

	(void)c;
	for (s64 step = STEP_SECONDS; after < YEAR_2100;) {
		if (zone_holds(&zone, after + step))
			after += step;
		else if (step == 1)
			return after + 1;
		else
			step /= 2;
	}
	return -1;
}
