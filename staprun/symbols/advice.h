/* Telling the user, once, what would give a language's frames their names. */
#ifndef STAPRUN_SYMBOLS_ADVICE_H
#define STAPRUN_SYMBOLS_ADVICE_H

#include "staprun/symbols/binary/binary.h"

/* From now on any interpreter matters, and not only one that a stack has. */
void advice_watch_all(void);
/* Speaks if the binary is an interpreter that cannot be read, or a JIT whose frame had no name. */
void advice_give(struct binary *binary);
void advice_give_all(void);

#endif
