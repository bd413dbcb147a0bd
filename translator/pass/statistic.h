/* Statistics and aggregations: their operators, and what each global has to keep for them. */
#ifndef TRANSLATOR_PASS_STATISTIC_H
#define TRANSLATOR_PASS_STATISTIC_H

#include "translator/tree/unit.h"

/* Turns `@a[k] = @sum(v)` and the like into an EXPR_SAMPLE. It leaves other assignments alone. */
void aggregation_assign(struct unit *u, struct expr *e);
/* Whether its elements read as numbers, and if so by which extractor. */
bool aggregation_is_numeric(const struct variable *global, enum tl_extractor *extractor);
void aggregation_report_unassigned(struct unit *u, struct range range, const char *name,
				   const char *hint);

/* Reports an EXPR_OPERATOR that is unknown or has the wrong number of arguments, bound or not. */
bool statistic_check_form(struct unit *u, const struct expr *e);
/* Reports one that does not read a statistic, once it is bound. */
void statistic_check(struct unit *u, const struct expr *e);
/* Turns one that passed into an EXPR_EXTRACT or an EXPR_HISTOGRAM. */
void statistic_reduce(struct unit *u, struct expr *e);
/* Makes an element of an aggregation the operand of an extractor. */
void aggregation_extract(struct unit *u, struct expr *e, enum tl_extractor extractor);
/* Records that something applies the extractor. */
void statistic_need(struct variable *global, enum tl_extractor extractor);
/* Records what showing every figure of a statistic takes. */
void statistic_need_summary(struct variable *global);

#endif
