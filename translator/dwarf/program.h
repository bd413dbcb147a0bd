/* A user program's DWARF, and the variables that names mean there. */
#ifndef TRANSLATOR_DWARF_PROGRAM_H
#define TRANSLATOR_DWARF_PROGRAM_H

#include "translator/dwarf/debug.h"
#include "translator/program/program.h"

/* NULL if it has no DWARF. */
struct debug *program_debug(struct unit *u, const struct program *program);
const char *program_debug_lacking(struct unit *u, const struct program *program, const char *what);

/* `code` is the handler's place, and `file` a source file; each may be NULL. */
/* What a $name means that is not one of the function's own. False if there is none. */
bool program_outer(struct unit *u, struct program *program, const struct code_point *code,
		   const struct debug_access *access, const char *name, struct location *out);
/* The same for @var, which falls back on symbols. */
struct location program_variable(struct unit *u, struct program *program,
				 const struct code_point *code, const struct debug_access *access,
				 const char *name, const char *file);
/* The one variable's symbol that a script's name means. NULL, with *failure set, if there is none.
 */
const struct program_symbol *program_object(struct unit *u, struct program *program,
					    const char *name, const char **failure);
/* The same for a name in the assembly at an address. */
const struct program_symbol *program_symbol_from(struct unit *u, struct program *program,
						 uint64_t code, const char *name,
						 const char **failure);

#endif
