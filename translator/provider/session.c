/* The probe points of a run itself: its start, its end and its standard input. */
#include "translator/provider/provider.h"

static const struct {
	const char *name; /* of the point's last component */
	enum tl_trigger trigger;
	bool exits;
	const char *value_name;
} moments[] = {
	{ "begin", .trigger = TL_TRIGGER_BEGIN },
	{ "end", .trigger = TL_TRIGGER_END },
	{ "error", .trigger = TL_TRIGGER_ERROR },
	{ "never", .trigger = TL_TRIGGER_NONE },
	{ "oneshot", .trigger = TL_TRIGGER_BEGIN, .exits = true },
	{ "char", .trigger = TL_TRIGGER_INPUT_CHAR, .value_name = "char" },
	{ "line", .trigger = TL_TRIGGER_INPUT_LINE, .value_name = "line" },
};

static void session_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	struct site *site = site_add(u, out, SITE_SESSION, point_text(u, point));
	const typeof(*moments) *moment = moments;

	while (!point_find(point, moment->name))
		moment++;
	site->trigger = moment->trigger;
	site->exits = moment->exits;
	site->value_name = moment->value_name;
	site->session.order = point_number(point, moment->name, 0);
}

const struct provider session_providers[] = {
	{ "begin[(NUM)]", session_resolve }, { "end[(NUM)]", session_resolve },
	{ "error[(NUM)]", session_resolve }, { "never", session_resolve },
	{ "oneshot", session_resolve },	     { "input.char", session_resolve },
	{ "input.line", session_resolve },   { 0 },
};
