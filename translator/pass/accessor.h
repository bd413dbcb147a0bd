/*
 * Embedded C reaches a global through an accessor: a function of the script that reads or sets it.
 * So the global is typed, placed and locked like any other.
 */
#ifndef TRANSLATOR_PASS_ACCESSOR_H
#define TRANSLATOR_PASS_ACCESSOR_H

#include "translator/tree/unit.h"

/* Adds to the program those that the pragmas in this function's C ask for. */
void accessors_make(struct unit *u, struct function *function);
/* Gives it a parameter for each key of its global, once the script has shown how many there are. */
void accessor_add_keys(struct unit *u, struct function *accessor);

#endif
