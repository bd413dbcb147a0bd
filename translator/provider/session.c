/* The probe points of a run itself: its start, its end and its standard input. */
#include "translator/provider/provider.h"

static struct site *report_add(struct unit *u, const struct point *point, struct resolution *out,
			       enum tl_trigger trigger)
{
	struct site *site = site_add(u, out, SITE_SESSION, point_text(u, point));
	const struct expr *order = point->components.items[0]->parameter;

	site->trigger = trigger;
	site->session.order = order ? order->number : 0;
	return site;
}

static void begin_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	report_add(u, point, out, TL_TRIGGER_BEGIN);
}

static void end_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	report_add(u, point, out, TL_TRIGGER_END);
}

static void error_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	report_add(u, point, out, TL_TRIGGER_ERROR);
}

static void never_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	report_add(u, point, out, TL_TRIGGER_NONE);
}

static void oneshot_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	report_add(u, point, out, TL_TRIGGER_BEGIN)->exits = true;
}

static void char_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	report_add(u, point, out, TL_TRIGGER_INPUT_CHAR)->value_name = "char";
}

static void line_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	report_add(u, point, out, TL_TRIGGER_INPUT_LINE)->value_name = "line";
}

const struct provider session_providers[] = {
	{ "begin", begin_resolve },
	{ "begin(NUM)", begin_resolve },
	{ "end", end_resolve },
	{ "end(NUM)", end_resolve },
	{ "error", error_resolve },
	{ "error(NUM)", error_resolve },
	{ "never", never_resolve },
	{ "oneshot", oneshot_resolve },
	{ "input.char", char_resolve },
	{ "input.line", line_resolve },
	{ 0 },
};
