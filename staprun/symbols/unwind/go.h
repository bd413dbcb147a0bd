/*
 * Go's frames, by the table that its runtime unwinds with. That gives each frame's size, but not
 * what the functions do that move between a goroutine's stack and the thread's own.
 */
#ifndef STAPRUN_SYMBOLS_UNWIND_GO_H
#define STAPRUN_SYMBOLS_UNWIND_GO_H

#include "staprun/arch/rule.h"
#include "staprun/symbols/binary/object.h"

/* Fills in an empty rule, if the address is Go's. */
bool rule_of_go(struct rule *rule, struct object *object, u64 address, const struct machine *m);
/*
 * Puts the machine back on the stack that the function came from, and tells how to go on.
 * RULE_GO means that it is at the caller already.
 */
enum rule_kind go_rule_choose(const struct rule *rule, struct machine *m, bool returns);

#endif
