/*
 * Where the cache is. If the user's own folder cannot be written, what it lacks is kept in a spare
 * one among the temporary files, since a module has to outlast the stap that built it.
 */
#ifndef TRANSLATOR_CACHE_ROOT_H
#define TRANSLATOR_CACHE_ROOT_H

struct unit;

/* The user's own folder, if it is there already and can be trusted, else NULL. */
const char *cache_root_existing(struct unit *u);
/* The one to write in, which has its "entries" and "work" folders, or NULL with no message. */
const char *cache_root_writable(struct unit *u);
/* The same, or NULL after reporting an error. */
const char *cache_root(struct unit *u);

#endif
