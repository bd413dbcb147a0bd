/* Opening files through libdwfl, which applies a module's relocations and finds separate files. */
#ifndef TRANSLATOR_ELF_DEBUG_FILE_H
#define TRANSLATOR_ELF_DEBUG_FILE_H

#include "translator/tree/unit.h"

#include <elfutils/libdwfl.h>

/*
 * Opens a file, or takes over `fd` unless it is -1. Separate symbols and DWARF are found by build
 * id, debuglink or debuginfod. The unit owns the result, which is NULL if the file is unreadable.
 */
Dwfl_Module *debug_file_open(struct unit *u, const char *path, int fd);
/* The folders that hold separate debug files, with colons between them. */
const char *debug_folders(struct unit *u);
/* A file descriptor for the debug file with this build id, downloaded if need be, or -1. */
int debug_fetch(struct unit *u, const char *title, const unsigned char *build_id, size_t length);

#endif
