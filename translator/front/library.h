/* The tapset files, found through an index and parsed only when something in them is wanted. */
#ifndef TRANSLATOR_FRONT_LIBRARY_H
#define TRANSLATOR_FRONT_LIBRARY_H

#include "translator/tree/unit.h"

enum library_kind {
	LIBRARY_FUNCTION,
	LIBRARY_GLOBAL,
	LIBRARY_ALIAS, /* by the components of its name, dotted, without their parameters */
	LIBRARY_MACRO,
};

struct library *library_open(struct unit *u);

/*
 * Parses, once, each file that may define this name, and calls `found` for it, in the order of
 * the library path. Whether a file joins the program is the caller's decision.
 */
void library_find(struct unit *u, enum library_kind kind, const char *name,
		  void (*found)(struct file *file, void *data), void *data);
/* Each public name of this kind, once, in the order of definition. It parses nothing. */
void library_names(struct unit *u, enum library_kind kind,
		   void (*each)(const char *name, void *data), void *data);

/* Parses text that a pass wrote, as a trusted library file called `name`. NULL after an error. */
struct file *parse_generated(struct unit *u, const char *name, const char *text);
/* Parses a probe point as the user gave it to -l, as a probe with no body. NULL after an error. */
struct probe_decl *parse_point(struct unit *u, const char *point);

#endif
