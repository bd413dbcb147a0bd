/* The pages that the script's stored numbers point into, gathered for one round of the sweep. */
#ifndef STAPRUN_SYMBOLS_PROCESS_NUMBERS_H
#define STAPRUN_SYMBOLS_PROCESS_NUMBERS_H

#include "staprun/symbols/process/spaces.h"

void numbers_add(u64 number);
/* Comes between the additions and the questions. */
void numbers_sort(void);
void numbers_clear(void);

bool numbers_fall_in(const struct code_mapping *mapping);
/* Likewise, unless the mappings that were wanted before it already settle what they are named. */
bool numbers_want(const struct code_mapping *mapping);

#endif
