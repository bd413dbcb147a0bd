/* The layout of Go's runtime, from the descriptions of types that even a stripped program has. */
#ifndef TRANSLATOR_PROGRAM_GO_LAYOUT_H
#define TRANSLATOR_PROGRAM_GO_LAYOUT_H

#include "translator/program/program.h"

/* Where a goroutine's number is in its struct, or 0 if the program does not say. */
int go_number_offset(struct program *program);

#endif
