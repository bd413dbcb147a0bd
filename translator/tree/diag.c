#include "translator/tree/diag.h"
#include "translator/tree/unit.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	MAX_WARNINGS = 100,
	MAX_ORIGINS = 8,
	/* How much of a long line is shown around the start of a range. */
	EXCERPT_BEFORE = 100,
	EXCERPT_AFTER = 100,
};

struct diagnostics {
	GHashTable *seen;
	unsigned errors, warnings; /* distinct ones */
	bool dropped;		   /* the last message, and so its notes */
	bool muted;
	bool color;
};

struct severity {
	const char *label, *color;
};

static const struct severity error_severity = { "error", "1;31" };
static const struct severity warning_severity = { "warning", "1;35" };
static const struct severity note_severity = { "note", "1;36" };

static bool stderr_takes_color(void)
{
	return isatty(STDERR_FILENO) && !g_getenv("NO_COLOR") &&
	       g_strcmp0(g_getenv("TERM"), "dumb");
}

struct diagnostics *diagnostics_create(struct unit *u)
{
	enum color color = u->options->color;

	return arena_make(u->arena, struct diagnostics, .seen = arena_text_table(u->arena),
			  .color = color == COLOR_AUTO ? stderr_takes_color()
						       : color == COLOR_ALWAYS);
}

static void append_colored(struct unit *u, GString *out, const char *color, const char *text)
{
	if (u->diagnostics->color)
		g_string_append_printf(out, "\033[%sm%s\033[0m", color, text);
	else
		g_string_append(out, text);
}

/* Appends the character at *at as a terminal can safely show it, and returns its width. */
static int append_character(GString *out, const char **at, const char *end)
{
	gunichar c = g_utf8_get_char_validated(*at, end - *at);
	bool valid = g_unichar_validate(c);

	*at = valid ? g_utf8_next_char(*at) : *at + 1;
	if (!valid || (c != '\t' && !g_unichar_isprint(c)))
		c = '?';
	g_string_append_unichar(out, c);
	return g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

static const char *character_start(const char *at)
{
	for (int i = 0; i < 3 && (*at & 0xc0) == 0x80; i++)
		at--;
	return at;
}

static void append_excerpt(struct unit *u, GString *out, struct range range, unsigned line,
			   const char *color)
{
	const char *text = range.source->text, *caret = text + range.begin;
	const char *at = text + range.source->line_starts[line - 1];
	const char *end = memchr(caret, '\n', range.source->length - range.begin);
	g_autoptr(GString) underline = g_string_new("^");
	g_autoptr(GString) margin = g_string_new("  ");

	end = end ? end : text + range.source->length;
	if (end > at && end[-1] == '\r')
		end--;
	g_string_append(out, "  ");
	if (caret - at > EXCERPT_BEFORE + 3) {
		at = character_start(caret - EXCERPT_BEFORE);
		g_string_append(out, "...");
		g_string_append(margin, "   ");
	}
	while (at < end && at - caret < EXCERPT_AFTER) {
		const char *here = at;
		int width = append_character(out, &at, end);

		for (int i = here == caret; i < width; i++) {
			if (here < caret)
				g_string_append_c(margin, *here == '\t' ? '\t' : ' ');
			else if (here < text + range.end)
				g_string_append_c(underline, '~');
		}
	}
	g_string_append_printf(out, "%s\n%s", at < end ? "..." : "", margin->str);
	append_colored(u, out, color, underline->str);
	g_string_append_c(out, '\n');
}

static void message_print(struct unit *u, const struct severity *severity, struct range range,
			  const char *text)
{
	struct position position = range_position(u, range);
	g_autoptr(GString) out = g_string_new(NULL);
	g_autofree char *label = g_strconcat(severity->label, ":", NULL);
	g_autofree char *place = range.source ? g_strdup_printf("%s:%u:%u:", range.source->path,
								position.line, position.column)
					      : g_strdup("stap:");

	append_colored(u, out, "1", place);
	g_string_append_c(out, ' ');
	append_colored(u, out, severity->color, label);
	g_string_append_printf(out, " %s\n", text);
	if (range.source)
		append_excerpt(u, out, range, position.line, severity->color);
	fflush(stdout);
	fputs(out->str, stderr);
}

/* A long path keeps its start and its end, which is the user's own line. */
static void origins_print(struct unit *u, const struct origin *origin)
{
	for (int shown = 0; origin; origin = origin->use.origin) {
		if (!origin->use.source || (shown++ >= MAX_ORIGINS && origin->use.origin))
			continue;
		message_print(u, &note_severity, origin->use,
			      arena_printf(u->arena, "in %s '%s', used here", origin->what,
					   origin->name));
	}
}

/*
 * A handler's body is copied for each of its sites, so one mistake can be found many times, with
 * only the site's name changing. The same format at the same place is the same mistake.
 */
static bool message_is_new(struct unit *u, struct range range, const char *format, const char *text)
{
	struct range user = range_in_script(range);
	char *key = arena_printf(u->arena, "%p %u %u %p %u %s", (void *)range.source, range.begin,
				 range.end, (void *)user.source, user.begin,
				 range.source ? format : text);

	return g_hash_table_add(u->diagnostics->seen, key);
}

__attribute__((format(printf, 4, 0))) static void
report(struct unit *u, bool is_error, struct range range, const char *format, va_list args)
{
	struct diagnostics *d = u->diagnostics;
	const struct severity *severity = is_error ? &error_severity : &warning_severity;
	unsigned *count = is_error ? &d->errors : &d->warnings;
	unsigned limit = is_error ? DIAG_MAX_ERRORS : MAX_WARNINGS;

	u->errors += is_error;
	d->dropped = true;
	if (d->muted || *count > limit)
		return;

	g_autofree char *text = g_strdup_vprintf(format, args);

	if (!message_is_new(u, range, format, text))
		return;
	if (++*count > limit) {
		fprintf(stderr, "stap: only the first %u %ss are shown\n", limit, severity->label);
		return;
	}
	d->dropped = false;
	message_print(u, severity, range, text);
	origins_print(u, range.origin);
}

void diag_mute(struct unit *u, bool muted)
{
	u->diagnostics->muted = muted;
}

bool diag_is_full(const struct unit *u)
{
	return u->diagnostics->errors > DIAG_MAX_ERRORS;
}

void diag_error(struct unit *u, struct range range, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report(u, true, range, format, args);
	va_end(args);
}

bool diag_fail(struct unit *u, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report(u, true, (struct range){ 0 }, format, args);
	va_end(args);
	return false;
}

void diag_warning(struct unit *u, struct range range, const char *format, ...)
{
	va_list args;

	if (u->options->no_warnings) {
		u->diagnostics->dropped = true;
		return;
	}
	va_start(args, format);
	report(u, u->options->warnings_are_errors, range, format, args);
	va_end(args);
}

void diag_note(struct unit *u, struct range range, const char *format, ...)
{
	va_list args;

	if (u->diagnostics->dropped)
		return;
	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	message_print(u, &note_severity, range, text);
	origins_print(u, range.origin);
}

void diag_verbose(struct unit *u, int level, const char *format, ...)
{
	va_list args;

	if (u->options->verbosity < level)
		return;
	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	fprintf(stderr, "stap: %s\n", text);
}
