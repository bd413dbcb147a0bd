/* The ELF file of a kernel or a module, as it is installed: compressed, and maybe bootable. */
#ifndef TRANSLATOR_ELF_BINARY_H
#define TRANSLATOR_ELF_BINARY_H

#include "translator/arch/arch.h"
#include "translator/base/array.h"
#include "user/section.h"

struct binary {
	GBytes *bytes;
	Elf *elf;
	bool relocatable;
};

/* A place in the file, which means the same whether or not the file has been linked. */
struct spot {
	size_t section; /* 0 for no place */
	uint64_t offset;
};

/* Safe in any thread. NULL, with `error` set, on failure. */
struct binary *binary_open(const struct arch *arch, const char *path, GError **error);
void binary_close(struct binary *binary);

struct spot binary_spot(const struct binary *binary, uint64_t address);
/* Where the pointer that is stored at `spot` points. */
struct spot binary_follow(const struct binary *binary, struct spot spot);
/* The same for all of a table of pointers, in no particular order. The caller frees it. */
GArray *binary_follow_all(const struct binary *binary, struct spot start, uint64_t bytes);
/* The bytes from `spot` to the end of its section, or NULL. */
const char *binary_bytes(const struct binary *binary, struct spot spot, size_t *size);
/* NULL unless a whole string is there. */
const char *binary_string(const struct binary *binary, struct spot spot);

/*
 * A fragment, such as f.cold, is code that a compiler has put apart from its function, and is only
 * jumped to. Returns where that suffix starts, or NULL. Go's names have dots for another reason.
 */
const char *symbol_fragment(const char *name);

#endif
