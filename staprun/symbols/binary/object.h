/*
 * A binary's ELF file and debug files, read when needed and kept while there is room.
 * Addresses are the file's own.
 */
#ifndef STAPRUN_SYMBOLS_BINARY_OBJECT_H
#define STAPRUN_SYMBOLS_BINARY_OBJECT_H

#include <elfutils/libdwfl.h>

#include "staprun/symbols/binary/binary.h"
#include "user/go_table.h"

struct object {
	struct binary *binary;
	struct object *newer, *older; /* by last use */
	size_t bytes;		      /* of the quota */
	int fd;
	Elf *elf;
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf_CFI *eh_frame;
	Elf_Data *eh_index;
	u64 eh_index_address;
	bool tried_go, tried_dwarf, tried_ranges;
	struct go_table go;
	Dwarf *dwarf;
	Dwarf_Addr dwarf_bias;
	Dwarf *shared_dwarf; /* what dwz took out of several files, if that was downloaded */
	int shared_fd;
	struct symtab *symbols, *variables; /* symtab.c */
	struct unit_range *ranges;	    /* source.c */
	size_t range_count;
	/* Set by whoever keeps pointers into it, or NULL. */
	void (*before_unload)(struct binary *binary);
};

/* NULL if it cannot be read. To make room for it, any other may be unloaded. */
struct object *object_get(struct binary *binary);
void object_unload(struct binary *binary);
/* NULL if there is none. */
Dwarf *object_dwarf(struct object *object);
/* It is empty unless the file is Go's. */
const struct go_table *object_go_table(struct object *object);
bool object_address(const struct object *object, u64 offset, u64 *address);
/* Whether a segment has the address. With an `anchor`, one must also put the file's start there. */
bool object_holds(const struct object *object, u64 address, const u64 *anchor);
/* The start of the nearest function with unwind data at or below the address, or 0. */
u64 object_function_start(const struct object *object, u64 address);
/* The unwind rules at an address, for the caller to free, or NULL. */
Dwarf_Frame *object_frame(struct object *object, u64 address);

#endif
