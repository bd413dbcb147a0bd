/* The listings that stap prints in place of translating a script. Each is false after an error. */
#ifndef TRANSLATOR_PASS_LIST_H
#define TRANSLATOR_PASS_LIST_H

#include "translator/tree/unit.h"

/* -l, and with `variables` -L. It is also false, with no message, if an optional point has none. */
bool list_probes(struct unit *u, const char *point, bool variables);
bool dump_functions(struct unit *u);
bool dump_probe_aliases(struct unit *u);
bool dump_probe_types(struct unit *u);

/* list_search.c */
/* If all that it has is one word with a wildcard, that word, else NULL. */
const char *search_pattern(const struct probe_decl *decl);
/* Optional points for all that has a name, or a part of one, that matches. */
const struct probe_decl *search_points(struct unit *u, const char *pattern);

/* list_type.c */
bool listing_is_type(const char *text);
/* The script's first argument says where the type is, as for @cast. */
bool list_type(struct unit *u, const char *spelling);

#endif
