/* The passes, in order. Each reports its own errors, and returns false if there were any. */
#ifndef TRANSLATOR_PASSES_H
#define TRANSLATOR_PASSES_H

#include "translator/tree/unit.h"

#include <stdio.h>

/* Reads, preprocesses and parses the user's scripts into u->files. */
bool parse_scripts(struct unit *u);
/*
 * Expands aliases, finds sites, binds names and reduces target variables. Each of those may pull in
 * library code that needs the others, so reducing calls back into binding until nothing is new.
 */
bool resolve_program(struct unit *u);
/*
 * Checks the script's names and uses, while it still has all of its code. Then drops what has no
 * effect and what nothing reaches, and reports the target variables that are left and not found.
 */
bool prune_program(struct unit *u);
/* Gives every expression a type, and leaves only nodes that lowering understands. */
bool type_program(struct unit *u);
/* Drops the code that cannot run, but was kept for what it says of types. */
bool prune_typed_program(struct unit *u);
/* Moves the operands of each return probe's @entry into a new probe, at the function's entry. */
bool hoist_entries(struct unit *u);
/* Decides where each handler runs and each global lives, in u->plan. */
bool place_program(struct unit *u);
void place_explain(struct unit *u, FILE *out);

/* Spells out the program's meaning, for the back ends. NULL means an error. */
const struct ir_program *lower_program(struct unit *u);

/* The two halves, in the unit's arena. */
struct generated {
	const void *user; /* abi/bytecode.h */
	size_t user_bytes;
	const char *kernel;	   /* its C, or NULL when the script needs no module */
	bool needs_kernel_headers; /* it holds embedded C */
	bool has_long_routine;	   /* too long for the compiler to optimise in full */
	bool takes_user_stacks;
	const char **providers; /* the names of the runtime providers in use, ending in NULL */
};

/* The back ends, which cannot fail. Each fills in its own half. */
void emit_program(struct unit *u, const struct ir_program *program, struct generated *out);
void encode_program(struct unit *u, const struct ir_program *program, struct generated *out);
/* Returns the path of the .ko, which is in the cache unless the options ask otherwise, or NULL. */
const char *build_module(struct unit *u, const struct generated *code);

#endif
