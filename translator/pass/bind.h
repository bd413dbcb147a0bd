/* Giving each name in a handler or a function its variable or its function. */
#ifndef TRANSLATOR_PASS_BIND_H
#define TRANSLATOR_PASS_BIND_H

#include "translator/tree/unit.h"

/*
 * Binds what is still unbound in `s`, which belongs to the probe or else to the function.
 * A call of something unknown keeps a null function, since pruning may yet remove it.
 */
void code_bind(struct unit *u, struct probe *probe, struct function *function, struct stmt *s);
/* Binds a call of the library's function that a pass has made, and returns it. */
struct expr *call_bind(struct unit *u, struct expr *call);
/* Likewise, and binds all that it pulls in. */
struct expr *call_pull(struct unit *u, struct expr *call);

/* Expands and binds everything that has joined the program, and reduces its target variables. */
void program_bind(struct unit *u);
/* Its last step: gives returnval() the width and the sign of the probed function's result. */
void results_narrow(struct unit *u);

#endif
