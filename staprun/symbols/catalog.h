/*
 * The frames behind the text of stacks. A script holds a stack as a string, which it may join, cut,
 * store and compare, so the string cannot carry them. Instead each frame is listed here under the
 * text that it was written as. Only text that finds no frame here is ever taken apart.
 */
#ifndef STAPRUN_SYMBOLS_CATALOG_H
#define STAPRUN_SYMBOLS_CATALOG_H

#include "staprun/symbols/language/language.h"

/* Saved files have these numbers. */
enum realm {
	REALM_NONE, /* a frame with this has that of its stack */
	REALM_USER,
	REALM_KERNEL,
};

/* But for its kind, it has no more than its text shows, since equal text is one key. The rest is ""
 * or 0. */
struct frame {
	enum frame_kind kind;
	enum realm realm;
	struct tl_str function; /* with no address or offset; "[module+0x10]" if it has no name */
	struct tl_str file, module;
	u32 line;
};

struct listing {
	struct listing *next; /* in its bucket */
	struct tl_str text;
	struct frame frame;
	bool is_needed; /* since the last sweep */
	bool is_saved;
};

/* Until this, nothing is listed, so a run that writes no profile pays nothing. */
void catalog_open(void);
bool catalog_is_open(void);
/* Lists a copy, unless the text is listed already. False if memory is short. */
bool catalog_add(struct tl_str text, const struct frame *frame);
bool catalog_has(struct tl_str text);

/*
 * Takes the last line off a string. Returns the listing of the frame that it ends in, or NULL, and
 * sets `rest` to what else it has.
 */
struct listing *catalog_take_line(struct tl_str *s, struct tl_str *rest);

/* Whether a sweep is worth its cost. */
bool catalog_has_doubled(void);
/* The frames in this string are needed. */
void catalog_keep(struct tl_str s);
/* Drops all others. */
void catalog_sweep(void);

#endif
