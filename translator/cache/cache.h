/*
 * The user's private cache. An entry is a folder that is filled under another name and then
 * renamed, so that runs in parallel and runs that are killed do no harm. All that is read
 * from it is checked against a sum first, and what is damaged counts as missing.
 */
#ifndef TRANSLATOR_CACHE_CACHE_H
#define TRANSLATOR_CACHE_CACHE_H

#include <glib.h>

struct unit;

/* A key starts with our version. cache_key_finish() frees it, and returns "KIND-DIGEST". */
GChecksum *cache_key_new(void);
void cache_key_add(GChecksum *key, const char *text);
/* Adds a file's name, size and time, which is much quicker than reading it. NULL adds nothing. */
void cache_key_add_file(GChecksum *key, const char *path);
/* Likewise, every file under a folder. */
void cache_key_add_tree(GChecksum *key, const char *path);
/* Contents, unlike times, are the same after a reinstall and in every checkout. */
void cache_key_add_contents(GChecksum *key, const char *path);
/* C for kbuild. If it may include a user's header, which can change, no later key will match. */
void cache_key_add_kernel_code(GChecksum *key, const char *text);
const char *cache_key_finish(struct unit *u, GChecksum *key, const char *kind);

/* The folder of a complete entry, or NULL. */
const char *cache_find(struct unit *u, const char *name);
/* A new empty folder to work in, or NULL after reporting an error. */
const char *cache_begin(struct unit *u);
/* Makes a work folder the entry `name`. Returns where it now is, or NULL after an error. */
const char *cache_commit(struct unit *u, const char *work, const char *name);
/* Makes the entry `name` of a copy of one file, which is called `file` there. */
const char *cache_commit_file(struct unit *u, const char *path, const char *file, const char *name);
/* Removes a work folder, unless -k was given. */
void cache_abandon(struct unit *u, const char *work);

/*
 * A note is one file, named "FOLDER/NAME", that only saves work. So it is no error if it cannot be
 * kept. One that is missing gives NULL.
 */
GBytes *cache_note_find(struct unit *u, const char *name);
const char *cache_note_text(struct unit *u, const char *name);
void cache_note_keep(struct unit *u, const char *name, const void *data, size_t size);

/* Waits until no other run holds `name`. It only saves work, so it may fail without a word. */
int cache_lock(struct unit *u, const char *name);
void cache_unlock(int lock);

/* root.c */
/* The user's own folder, if it is there already and can be trusted, else NULL. */
const char *cache_root_existing(struct unit *u);
/* The one to write in, which has its "entries" and "work" folders, or NULL with no message. */
const char *cache_root_writable(struct unit *u);
/* The same, or NULL after reporting an error. */
const char *cache_root(struct unit *u);

#endif
