/* Walking the program. An error in a library's function is followed by the way to it. */
#ifndef TRANSLATOR_PASS_WALK_H
#define TRANSLATOR_PASS_WALK_H

#include "translator/tree/tree.h"
#include "translator/tree/unit.h"

/* If a library's function has had errors since there were `errors`, shows who wanted it. */
void function_blame(struct unit *u, const struct function *function, unsigned errors);
void function_walk(struct unit *u, struct function *function, const struct visitor *visitor);
/* Every body in u->probes and u->functions. */
void program_walk(struct unit *u, const struct visitor *visitor);

#endif
