/* Something that a run has lost, however it is told. */
#ifndef STAPRUN_BASE_LOSS_H
#define STAPRUN_BASE_LOSS_H

#include "abi/base.h"

struct loss {
	const char *what, *cause, *remedy;
	const char *place; /* in the script, of the latest; or NULL */
	u64 count;
	bool cut_short; /* the handlers ran in part, and what they did is in the results */
};

/* Writes its line on standard error. */
void loss_tell(const struct loss *loss);

#endif
