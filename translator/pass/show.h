/* For -p2: the program as the passes have left it, with its sites, types and reduced nodes. */
#ifndef TRANSLATOR_PASS_SHOW_H
#define TRANSLATOR_PASS_SHOW_H

#include "translator/tree/unit.h"

#include <stdio.h>

/* The functions of our own library are left out unless -v was given. */
void program_print(const struct unit *u, FILE *stream);

#endif
