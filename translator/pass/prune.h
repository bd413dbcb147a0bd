/* The steps of pruning, in order. */
#ifndef TRANSLATOR_PASS_PRUNE_H
#define TRANSLATOR_PASS_PRUNE_H

#include "translator/tree/unit.h"

/* Warns of variables that are never set or never read, and decides which globals are displayed. */
void usage_review(struct unit *u);
/*
 * Works out constant conditions, and drops the code that they rule out. Until the program is
 * `typed`, the user's stays if it makes sense: `if (0) a[1] = ""` is how a type is declared.
 */
void constants_simplify(struct unit *u, bool typed);
/* Drops statements that make no difference. Those that set a variable in `kept` always do. */
void dead_code_drop(struct unit *u, GHashTable *kept);

#endif
