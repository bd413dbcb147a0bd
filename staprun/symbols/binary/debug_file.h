/* Finding the file that holds a binary's debug data, without ever waiting for the network. */
#ifndef STAPRUN_SYMBOLS_BINARY_DEBUG_FILE_H
#define STAPRUN_SYMBOLS_BINARY_DEBUG_FILE_H

#include <libelf.h>
#include <limits.h>
#include <sys/types.h>

#include "staprun/symbols/binary/binary.h"

#define BUILD_ID_MOST_BYTES 64

/* In hexadecimal, or "" if there is none. */
struct build_id {
	char digits[2 * BUILD_ID_MOST_BYTES + 1];
};

struct build_id build_id_make(const void *bytes, ssize_t length);
struct build_id elf_build_id(Elf *elf);
/* Where a debug package puts the file with this id. */
void debug_file_locate(const struct build_id *id, char path[PATH_MAX]);
/* By build id, by debuglink, and among downloads, of which it may start one. -1 if there is none.
 */
int debug_file_open(struct binary *binary, Elf *elf);

#endif
