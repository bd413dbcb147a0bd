/* Tokens whose text may yet get better, because a JIT has not named their code. */
#ifndef STAPRUN_SYMBOLS_PENDING_H
#define STAPRUN_SYMBOLS_PENDING_H

#include "abi/context.h"

/* False while no process has a JIT. */
bool pending_is_possible(void);
bool pending_in(struct tl_context *c, struct tl_str s);
/* Rewrites its snapshots' tokens in place, so that those which will have one text are equal. */
bool pending_unify(struct tl_context *c, struct tl_str s);
/* Reads whatever JITs have written up to now. */
void pending_refresh(void);

#endif
