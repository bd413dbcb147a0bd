/* Proof, from a program's instructions, that a register holds a value. False means no proof. */
#ifndef TRANSLATOR_DWARF_REGISTER_USE_H
#define TRANSLATOR_DWARF_REGISTER_USE_H

#include "translator/dwarf/debug.h"

/* Whether the function reads what its caller left in each of a set of registers. */
bool registers_are_taken(const struct code_point *function, uint64_t set);
/* Whether the function leaves something for its caller in each. */
bool registers_are_returned(const struct code_point *function, uint64_t set);
/* The same for the address of a result in memory. */
bool address_is_returned(const struct code_point *function);
/* Whether the function cannot be using what its caller left in a register. */
bool register_is_ignored(const struct code_point *point, int number, bool calls_may_use);
/* How many instructions between the function's start and the point may change it. */
int register_writes(const struct code_point *point, int number);
/* If nothing calls a function by name, it is there for its address, so no compiler can alter it. */
bool function_is_called_directly(const struct code_point *function);
/* Whether a test holds at each direct call. It gets the start of the straight code before that. */
typedef bool caller_test_fn(const struct code_point *start, uint64_t call, const void *data);
bool callers_all(const struct code_point *function, caller_test_fn *test, const void *data);

#endif
