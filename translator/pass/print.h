/* The print family, whose calls become EXPR_PRINT. */
#ifndef TRANSLATOR_PASS_PRINT_H
#define TRANSLATOR_PASS_PRINT_H

#include "translator/tree/unit.h"

/* The conversion of print's arguments, until typing makes it 'd', 's' or 'H'. */
#define CONVERSION_BY_TYPE '?'

/* False if the call is of something else. It may add to the locals around it. */
bool print_reduce(struct unit *u, variable_list *locals, struct expr *call);
/* Likewise, but it only reports what is wrong with the call. */
bool print_call_check(struct unit *u, const struct expr *call);
void print_names_offer(struct suggestion *suggestion);

#endif
