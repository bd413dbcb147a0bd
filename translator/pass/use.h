/* Walking the whole program, and following its calls. */
#ifndef TRANSLATOR_PASS_USE_H
#define TRANSLATOR_PASS_USE_H

#include "translator/tree/unit.h"
#include "translator/tree/use.h"

/* Errors found on the way are followed by the path from the user's line. */
void function_walk(struct unit *u, struct function *function, const struct visitor *visitor);
/* Every body in u->probes and u->functions. */
void program_walk(struct unit *u, const struct visitor *visitor);

/* Who calls whom, for spreading a property of functions to their callers. */
struct callers *callers_find(struct unit *u);
void callers_free(struct callers *callers);
/* Adds to a set of functions each one that can lead to a member. */
void callers_spread(const struct callers *callers, GHashTable *set);

#endif
