/* The limits of a run: their defaults, and what -D and other options make of them. */
#include "translator/lower/lower.h"

#include <string.h>

enum {
	KIB = 1024,
	MIB = 1024 * KIB,
	LONGEST_STRING = 32 * KIB,
	SCRATCH_STRINGS = 16,
	LONGEST_KERNEL_LIST = 64 * KIB, /* rows */
	DEEPEST_RECURSION = 10000,
};

enum setting {
	MAXSTRINGLEN,
	MAXSCRATCH,
	MAXMEMORY,
	MAXUSERMEMORY,
	BUFFERSIZE,
	MAXACTION,
	MAXACTION_INTERRUPTIBLE,
	MAXNESTING,
	MAXTRYLOCK,
	TRYLOCKDELAY,
	MAXBACKTRACE,
	MAXMAPENTRIES,
	SETTINGS,
};

static const struct {
	const char *name;
	uint64_t least, most;
} rules[SETTINGS] = {
	[MAXSTRINGLEN] = { "MAXSTRINGLEN", 2, INT32_MAX },
	[MAXSCRATCH] = { "MAXSCRATCH", 4, MIB },
	[MAXMEMORY] = { "MAXMEMORY", 1, INT64_MAX / KIB },
	[MAXUSERMEMORY] = { "MAXUSERMEMORY", 1, INT64_MAX / KIB },
	[BUFFERSIZE] = { "BUFFERSIZE", 1, 1024 * MIB },
	[MAXACTION] = { "MAXACTION", 1, INT64_MAX },
	[MAXACTION_INTERRUPTIBLE] = { "MAXACTION_INTERRUPTIBLE", 1, INT64_MAX },
	[MAXNESTING] = { "MAXNESTING", 1, INT32_MAX },
	[MAXTRYLOCK] = { "MAXTRYLOCK", 1, INT32_MAX },
	[TRYLOCKDELAY] = { "TRYLOCKDELAY", 1, 1000000 },
	[MAXBACKTRACE] = { "MAXBACKTRACE", 1, INT32_MAX },
	[MAXMAPENTRIES] = { "MAXMAPENTRIES", 1, INT64_MAX },
};

/* Sets the entry of `given` that this -D names, if any. Other names are for embedded C. */
static bool read_define(struct unit *u, const char *define, uint64_t *given)
{
	size_t length = strcspn(define, "=");

	for (int i = 0; i < SETTINGS; i++) {
		if (strlen(rules[i].name) != length || strncmp(define, rules[i].name, length) != 0)
			continue;

		const char *text = define[length] ? define + length + 1 : "";
		char *end;

		given[i] = g_ascii_strtoull(text, &end, 0);
		if (g_ascii_isdigit(*text) && !*end && given[i] >= rules[i].least &&
		    given[i] <= rules[i].most)
			return true;
		diag_error(u, (struct range){ 0 },
			   "-D%s: %s takes a whole number from %" G_GUINT64_FORMAT
			   " to %" G_GUINT64_FORMAT,
			   define, rules[i].name, rules[i].least, rules[i].most);
		return false;
	}
	return true;
}

static bool is_defined(const struct options *options, const char *name)
{
	for (unsigned i = 0; i < options->defines->len; i++) {
		const char *define = options->defines->pdata[i];

		if (g_str_has_prefix(define, name) && strchr("=", define[strlen(name)]))
			return true;
	}
	return false;
}

static uint64_t given_or(uint64_t given, uint64_t otherwise)
{
	return given ? given : otherwise;
}

static unsigned limit_flags(const struct options *options)
{
	bool no_overload = options->suppress_time_limits || is_defined(options, "STP_NO_OVERLOAD");

	return (options->strict ? TL_STRICT : 0) | (no_overload ? TL_NO_OVERLOAD : 0) |
	       (options->suppress_handler_errors ? TL_SUPPRESS_ERRORS : 0) |
	       (options->timing ? TL_TIMING : 0);
}

bool settings_read(struct lowering *l)
{
	const struct options *options = l->u->options;
	struct settings *settings = &l->settings;
	uint64_t given[SETTINGS] = { 0 };
	bool ok = true;

	for (unsigned i = 0; i < options->defines->len; i++)
		ok &= read_define(l->u, options->defines->pdata[i], given);
	if (options->suppress_time_limits)
		given[MAXACTION] = given[MAXACTION_INTERRUPTIBLE] = INT64_MAX;

	l->program->limits = (struct tl_limits){
		/* MAXSTRINGLEN counts a terminator, which our strings do not have. */
		.string_bytes = MIN(given_or(given[MAXSTRINGLEN], 4 * KIB + 1) - 1, LONGEST_STRING),
		.scratch_bytes = given[MAXSCRATCH] * KIB,
		.kernel_bytes = given[MAXMEMORY] * KIB,
		.user_bytes = given[MAXUSERMEMORY] * KIB,
		.buffer_bytes = given[BUFFERSIZE],
		.ring_bytes = (uint64_t)options->buffer_megabytes * MIB,
		.kernel_actions = given_or(given[MAXACTION], 10000),
		.user_actions = given_or(given[MAXACTION_INTERRUPTIBLE],
					 given_or(given[MAXACTION], INT64_MAX)),
		.lock_tries = given_or(given[MAXTRYLOCK], 1000),
		.lock_delay_us = given_or(given[TRYLOCKDELAY], 10),
		.backtrace = MIN(given_or(given[MAXBACKTRACE], 64), 256),
		.flags = limit_flags(options),
	};
	settings->wrap_rows = given_or(given[MAXMAPENTRIES], 2048);
	settings->depth[HALF_KERNEL] = given_or(given[MAXNESTING], 32);
	settings->depth[HALF_USER] =
		MIN(given_or(given[MAXNESTING], DEEPEST_RECURSION), DEEPEST_RECURSION);
	return ok;
}

void settings_size_scratch(struct lowering *l)
{
	struct tl_limits *limits = &l->program->limits;
	uint64_t strings_bytes = SCRATCH_STRINGS * MAX(limits->string_bytes, 4 * KIB);

	l->program->step_scratch = given_or(limits->scratch_bytes, strings_bytes);
	if (!(l->kernel_needs & NEED_SCRATCH)) {
		limits->scratch_bytes = 0;
	} else if (!limits->scratch_bytes) {
		limits->scratch_bytes = strings_bytes;
		/* Room for two nested loops, each over as many rows as it could have turns. */
		if (l->kernel_needs & NEED_LISTS)
			limits->scratch_bytes += 2 * sizeof(void *) *
						 MIN(limits->kernel_actions, LONGEST_KERNEL_LIST);
	}
}
