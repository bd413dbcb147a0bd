/* Everything that has been opened for its types, and how a script's names for them are read. */
#ifndef TRANSLATOR_LOOKUP_SOURCES_H
#define TRANSLATOR_LOOKUP_SOURCES_H

#include "translator/image/image.h"

struct type_sources {
	struct image *kernel;
	GTree *modules;	      /* the installed ones, by name */
	GHashTable *files;    /* the modules that were named by path */
	GHashTable *programs; /* by the paths that we open them by */
	GHashTable *outputs;  /* of the commands that list libraries */
	GHashTable *debugs;   /* the DWARF that has been opened, by path */
	GArray *kernel_tracepoints, *module_tracepoints;
};

struct type_sources *type_sources_get(struct unit *u);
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
