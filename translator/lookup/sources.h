/* Finding a type in the places that a script names: the kernel, modules, programs and headers. */
#ifndef TRANSLATOR_LOOKUP_SOURCES_H
#define TRANSLATOR_LOOKUP_SOURCES_H

#include "translator/image/image.h"

/* Whether a place of @cast or @var, other than the kernel or a header, is a user program. */
bool place_is_program(struct unit *u, const char *place);
/*
 * Finds a type for @cast. `places` lists modules, programs and headers with colons between them.
 * NULL, with *failure set, if none of them has it.
 */
const struct ctype *type_find(struct unit *u, const char *spelling, const char *places,
			      const char **failure);
/* Likewise, the enum that has this enumerator. `failure` may be NULL. */
const struct ctype *type_find_enumerator(struct unit *u, const char *name, const char *places,
					 const char **failure);

#endif
