/* The steps of typing, in order. */
#ifndef TRANSLATOR_PASS_TYPE_H
#define TRANSLATOR_PASS_TYPE_H

#include "translator/tree/unit.h"

/* Finds which globals are arrays and which are statistics, and reduces what depends on that. */
void shapes_settle(struct unit *u);
/* Gives every expression, variable and function its type. */
void types_infer(struct unit *u);
/* Reports an array that is changed while a foreach walks it. */
void iterations_check(struct unit *u);

#endif
