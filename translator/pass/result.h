/* Giving returnval() the width and the sign that the probed function's result is declared with. */
#ifndef TRANSLATOR_PASS_RESULT_H
#define TRANSLATOR_PASS_RESULT_H

#include "translator/variables/reduce.h"

/* The program has been reduced. */
void results_narrow(struct unit *u, call_bind_fn *bind);

#endif
