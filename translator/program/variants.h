/* The functions that stand for one name: the versions of a symbol, and what an IFUNC chooses. */
#ifndef TRANSLATOR_PROGRAM_VARIANTS_H
#define TRANSLATOR_PROGRAM_VARIANTS_H

#include "translator/program/route.h"

/* Adds the addresses that calls of a symbol may go to. False if its resolver's code does not show.
 */
bool variants_add(struct program *program, const struct program_symbol *symbol, GArray *out);
/* Adds the instructions by which the other variants hand a call on to the one at `target`. */
void variants_relays(struct unit *u, struct program *program, const GArray *variants,
		     uint64_t target, struct waypoints *out);

#endif
