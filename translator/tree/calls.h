/* Who calls whom, for spreading a property of functions to their callers. */
#ifndef TRANSLATOR_TREE_CALLS_H
#define TRANSLATOR_TREE_CALLS_H

#include "translator/tree/unit.h"

/* Sets the `callers` of all of u->functions, from the code as it now is. */
void callers_find(struct unit *u);
/* Adds one more function to the `callers` of those that it calls. */
void callers_join(struct unit *u, struct function *caller);

/* Gives `caller` what `callee` has, and returns whether any of that was new to it. */
typedef bool inherit_fn(struct function *caller, const struct function *callee, void *data);

/* Passes what a function has up through its callers, for as long as it is new. */
void callers_inherit(struct function *function, inherit_fn *inherit, void *data);
/* Adds to a set of functions each one that can lead to a member. */
void callers_spread(GHashTable *set);

#endif
