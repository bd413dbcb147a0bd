/* The program's functions and globals by name, and the library files that using them pulls in. */
#ifndef TRANSLATOR_PASS_NAMES_H
#define TRANSLATOR_PASS_NAMES_H

#include "translator/tree/unit.h"

struct names {
	GHashTable *symbols;
	GHashTable *indexed; /* the files whose definitions are in `symbols`, by source */
	GHashTable *used;    /* the files and functions that are part of the program */
	struct catalog *catalog;
	struct stmt *written;		     /* written.h */
	int files_expanded, functions_bound; /* how far resolution has got through the lists */
};

/* Sets u->names, and makes the files in u->files part of the program. */
void names_open(struct unit *u);

/* Makes its names known, the private ones too, which the bodies of its aliases may use. */
void names_index(struct unit *u, struct file *file);
/* Makes a library file part of the program, with its globals, probes and embedded C. */
void names_include(struct unit *u, struct file *file);

/* The global that `name` means at `use`, or NULL. `sealed` code cannot see the script's. */
struct variable *names_global(struct unit *u, const char *name, struct range use, bool sealed);
/* The aggregation, which its first use declares. */
struct variable *names_aggregation(struct unit *u, const char *name, struct range use);
/*
 * The first overload for a call, or NULL. With `for_library`, the library's comes first.
 * `caller` is NULL in a handler.
 */
struct function *names_function(struct unit *u, const struct expr *call,
				const struct function *caller, bool for_library);
/* These two only ask, and add nothing to the program. */
bool names_has_function(struct unit *u, const struct expr *call);
bool names_has_aggregation(struct unit *u, const char *name);
/* Says why names_function() found nothing. */
void names_report_call(struct unit *u, const struct expr *call);

#endif
