/* The listings that stap prints in place of translating a script. Each is false after an error. */
#ifndef TRANSLATOR_PASS_LIST_H
#define TRANSLATOR_PASS_LIST_H

#include "translator/tree/unit.h"

/* -l, and with `variables` -L. It is also false, with no message, when nothing matches. */
bool list_probes(struct unit *u, const char *point, bool variables);
bool dump_functions(struct unit *u);
bool dump_probe_aliases(struct unit *u);
bool dump_probe_types(struct unit *u);

#endif
