/* Finding the names that a library file defines, many times faster than parsing it. */
#ifndef TRANSLATOR_FRONT_SKIM_H
#define TRANSLATOR_FRONT_SKIM_H

#include "translator/front/library.h"

/*
 * A record of the macros of a .stpm file, without their @, or of the public functions, globals and
 * aliases of any other, from both branches of any conditional. It is text, so that it can be kept.
 */
const char *skim_record(struct unit *u, const struct source *source);
/*
 * Reports what is in a record; `name` lasts only for the call. Returns false if there may be more,
 * because a macro, an argument or a brace could stand for a name.
 */
bool skim_replay(const char *record,
		 void (*found)(enum library_kind kind, const char *name, void *data), void *data);

/* skim_cache.c. The name in the cache for the records of these files, as they now are. */
const char *skims_name(struct unit *u, const GPtrArray *paths);
/* The `count` records that were kept under that name, or NULL. */
const char **skims_find(struct unit *u, const char *name, unsigned count);
/* Reports an error if the cache cannot take them. */
void skims_keep(struct unit *u, const char *name, const char **records, unsigned count);

#endif
