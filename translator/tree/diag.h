/* Places in source files, and the messages that point at them. */
#ifndef TRANSLATOR_TREE_DIAG_H
#define TRANSLATOR_TREE_DIAG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct options;
struct unit;

enum {
	DIAG_MAX_ERRORS = 20
};

struct position {
	unsigned line, column; /* from 1; columns count characters */
};

struct source {
	const char *path; /* as messages show it */
	const char *text;
	size_t length;
	bool library;	       /* found on the library path, not named by the user */
	bool trusted;	       /* one of our own tapsets: may use primitives and guru features */
	uint32_t *line_starts; /* filled in on first use */
	uint32_t line_count;
	uint32_t last_offset; /* the last one looked up, and the answer */
	struct position last_position;
};

/* Bytes [begin, end) of a source. With no source, a message has no place. */
struct range {
	struct source *source;
	uint32_t begin, end;
	const struct origin *origin; /* the macro or alias use that brought these bytes here */
};

struct origin {
	const char *what; /* "macro", "alias" or "function" */
	const char *name;
	struct range use;
};

struct position range_position(struct unit *u, struct range range);
/* The innermost place on the origin chain that the user wrote, or a range with no source. */
struct range range_in_script(struct range range);
/* The source whose code this is: that of a macro's use, not of its definition. */
const struct source *range_home(struct range range);
bool range_is_users(struct range range);
bool range_is_trusted(struct range range);
/* From the start of one to the end of the other. */
struct range range_join(struct range first, struct range last);

struct diagnostics *diagnostics_create(struct unit *u);
/* While muted, nothing is printed or remembered, and errors are only counted. */
void diag_mute(struct unit *u, bool muted);
/* No more errors will be shown, so there is no use in looking for them, or for suggestions. */
bool diag_is_full(const struct unit *u);

/* Each prints the message, its source line underlined, and the path from the user's line. */
void diag_error(struct unit *u, struct range range, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void diag_warning(struct unit *u, struct range range, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* An error that has no place in a script. Returns false. */
bool diag_fail(struct unit *u, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Belongs to the message before it, and is dropped if that one was. */
void diag_note(struct unit *u, struct range range, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* Prints at -v repeated `level` times or more. */
void diag_verbose(struct unit *u, int level, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Finds the known name nearest to a misspelt one. Set `wanted`, offer names, ask for the hint. */
struct suggestion {
	const char *wanted;
	const char *best;
	unsigned distance;
	const char *hint; /* or NULL; from one who knows better than the spelling tells */
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
/* "; did you mean 'PREFIXname'?", or "" when nothing is near. */
const char *suggestion_hint(struct unit *u, const struct suggestion *suggestion,
			    const char *prefix);

#endif
