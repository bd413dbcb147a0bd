/* Files and folders, as the builder uses them. Strings are in the unit's arena. */
#ifndef TRANSLATOR_OS_FILES_H
#define TRANSLATOR_OS_FILES_H

#include <glib.h>
#include <stdbool.h>

struct unit;

/* Those of a name in C, and of a module's. */
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

const char *path_join(struct unit *u, const char *folder, const char *name);
/* Moves a string that GLib allocated into the arena. NULL stays NULL. */
const char *string_adopt(struct unit *u, char *text);

/* The sorted names in a folder that end in `suffix`; none if it cannot be read. */
GPtrArray *folder_list(const char *path, const char *suffix);
void folder_remove(const char *path);

/* NULL, with no message, if it cannot be read. */
const char *file_read_text(struct unit *u, const char *path);
bool file_exists(const char *path);
/* If not, GLib complains when it is asked for one of the user's folders, and settles for "/". */
bool user_has_home(void);
/* These report their errors. A length of -1 means a terminated string. */
GBytes *file_read(struct unit *u, const char *path);
bool file_write(struct unit *u, const char *path, const void *bytes, gssize length);
bool file_copy(struct unit *u, const char *from, const char *to);

/* The installed folder that holds runtime/ and tapset/, or the source tree when not installed. */
const char *data_dir(void);

#endif
