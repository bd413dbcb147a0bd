/* What a program asks of the dynamic loader, and what its code shows of the answers. */
#ifndef TRANSLATOR_PROGRAM_LINKAGE_H
#define TRANSLATOR_PROGRAM_LINKAGE_H

#include "translator/program/program.h"

struct slot {
	uint64_t address;
	enum slot_kind kind;
	const char *name; /* of its symbol, or "" */
	GElf_Sym symbol;
	int64_t addend;
};

/* Of struct slot. */
const GArray *linkage_slots(struct program *program);
bool linkage_segment(const struct program *program, unsigned type, GElf_Phdr *out);
/* The first value that its dynamic section has for a tag. */
bool linkage_tag(const struct program *program, int64_t tag, uint64_t *value);
bool linkage_is_executable(const struct program *program);
/* Whether another file's definition may stand in for the object at this address. Gives its name. */
const char *linkage_interposable(const struct program *program, uint64_t address);
/* Whether an earlier segment, which is writable as it is loaded, has the same page of the file. */
bool linkage_is_mapped_twice(const struct program *program, uint64_t address);
/* The first of its code to run once it has been loaded, or 0. */
uint64_t linkage_start(struct program *program);
/* The address of the file's that a word holds for good, or 0. */
uint64_t linkage_pointer(struct program *program, uint64_t address);
/* The path of the loader that it was linked for, or NULL if it does not tell. */
const char *linkage_loader(const struct program *program);
/* The file's bytes from an address to the end of its segment, or NULL. */
const uint8_t *linkage_bytes(const struct program *program, uint64_t address, size_t *size);
/* What the file has in `size` bytes at an address, or 0. */
uint64_t linkage_number(const struct program *program, uint64_t address, size_t size);
/* From each slot's address to the name of what goes in it. The caller frees it. */
GHashTable *linkage_slot_names(struct program *program);

#endif
