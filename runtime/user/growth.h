/*
 * Whether staprun may grow. Whatever its budget says, it stops while its cgroup and the machine
 * still have room for it to finish: to fill its queues, and to sort and print what it has.
 */
#ifndef TL_USER_GROWTH_H
#define TL_USER_GROWTH_H

#include "abi/base.h"

/* These are refused in this order. */
enum growth_need {
	GROWTH_COLLECTING,
	GROWTH_NAMING,
	GROWTH_REPORTING,
	GROWTH_NEEDS,
};

/* What a budget can be, at most, as things are now. */
u64 growth_prospect(void);

/* Any thread may call these. */
bool growth_take(u64 bytes, enum growth_need need);
void growth_return(u64 bytes);
bool growth_was_refused(void);

#endif
