/* The names that outputs give to a global's keys and to its value. */
#ifndef TRANSLATOR_PASS_HEADING_H
#define TRANSLATOR_PASS_HEADING_H

#include "translator/tree/unit.h"

/* Takes those that its target still lacks from a bound assignment, as the script wrote it. */
void headings_take(struct unit *u, const struct expr *assignment);

#endif
