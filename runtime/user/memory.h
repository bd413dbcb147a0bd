/*
 * The budget behind tl_alloc() in staprun. Only the thread that runs reports may allocate, except
 * while it and others have contexts that are `in_company`.
 */
#ifndef TL_USER_MEMORY_H
#define TL_USER_MEMORY_H

#include "abi/base.h"

/* Half of the machine's memory. */
u64 memory_default_budget(void);
void memory_set_budget(u64 bytes);
/* Merging stops short of the budget, so that a report can still work on what was merged. */
void memory_set_collecting(bool collecting);

/*
 * Any thread may charge the budget for what it keeps besides tables. That can be up to half of the
 * budget, and an eighth of it even if the tables have taken all.
 */
bool memory_borrow(u64 bytes);
void memory_repay(u64 bytes);
/* Gives back the free blocks that this thread took while in company. */
void memory_leave_company(void);

#endif
