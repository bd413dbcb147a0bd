/* Turning the traced program's variables and types into plain loads and arithmetic. */
#ifndef TRANSLATOR_VARIABLES_REDUCE_H
#define TRANSLATOR_VARIABLES_REDUCE_H

#include "translator/tree/unit.h"

/* Binds a call that reducing has made, with all that it pulls in, and returns it. */
typedef struct expr *call_bind_fn(struct unit *u, struct expr *call);

/*
 * Rewrites every EXPR_TARGET, EXPR_MEMBER, EXPR_ADDRESS and EXPR_PRETTY in u->probes and
 * u->functions, every EXPR_INDEX on one of them, the operators for which target_operator() holds,
 * and assignments to any of these. What cannot be found becomes an EXPR_INVALID.
 * Names have been bound and each @bind substituted. It may add probes, locals and globals.
 */
void reduce_targets(struct unit *u, call_bind_fn *bind);
/* Whether @name( is one of ours: cast, defined, entry and the rest. */
bool target_operator(const char *name);
/* Reports one of ours that has too few operands or too many. */
void target_operator_check(struct unit *u, const struct expr *e);
/* Whether it is `$ptregs->ip`, by any of its names, before reducing. */
bool target_is_instruction_pointer(struct unit *u, const struct expr *e);
/* Whether argument `index` of this operator is the name of a member, not of a variable. */
bool target_member_argument(const struct expr *e, int index);
/* Calls `each` with "$name" and its C type for each target variable of a site, for -L. */
void site_variables(struct unit *u, const struct site *site,
		    void (*each)(const char *name, const char *type, void *data), void *data);
/*
 * How many of the result register's bits are a return probe's result: negative if it has a sign, 64
 * if it fills two registers of 32, and 0 if they all are or nothing tells.
 */
int site_result_form(struct unit *u, const struct site *site);
/* Where a goroutine has its number, or 0. It is negated if that holds only in the target. */
int site_goroutine_form(struct unit *u, const struct site *site);
/* Where a site's arguments are, as an enum tl_arguments. */
int site_argument_form(struct unit *u, const struct site *site);

#endif
