/* What a program asks of the dynamic loader, and what its code shows of the answers. */
#ifndef TRANSLATOR_PROGRAM_LINKAGE_H
#define TRANSLATOR_PROGRAM_LINKAGE_H

#include "translator/program/program.h"

/* What the loader puts in a slot. */
enum slot_kind {
	SLOT_OTHER,
	SLOT_ADDRESS,	    /* of the symbol's first definition, for the file's code to use */
	SLOT_POINTER,	    /* the same or an address of the file's, as data starts out */
	SLOT_CHOICE,	    /* what the IFUNC resolver at the addend returns */
	SLOT_THREAD_OFFSET, /* from the thread pointer to a variable */
	SLOT_THREAD_MODULE, /* the number of a variable's file; its offset is in the next word */
	SLOT_THREAD_DESCRIPTOR,
};

struct slot {
	uint64_t address;
	enum slot_kind kind;
	const char *name; /* of its symbol, or "" */
	GElf_Sym symbol;
	int64_t addend;
};

/* linkage.c */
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

/* linkage_x86_64.c */
extern const char linkage_musl_loader[2][32]; /* for 64 bits, and for 32 */
enum slot_kind linkage_slot_kind(const struct program *program, unsigned type);
/* From the thread pointer to an executable's variables, and to the pointer to those of libraries.
 */
int64_t linkage_executable_block(const GElf_Phdr *segment);
int64_t linkage_thread_vector(const struct program *program);
/* Whether an instruction from `start` to `end` has an address within the object for an operand. */
bool linkage_code_uses(const struct program *program, uint64_t start, uint64_t end,
		       uint64_t address, uint64_t size);

/* results_x86_64.c. A sum, of which any term may be missing. */
struct result {
	uint64_t constant;
	uint64_t slot; /* the word at this address of the file's */
	bool from_thread_pointer;
};

/* All that a small function can return, for the caller to free. NULL if its code does not show. */
GArray *function_results(const struct program *program, const struct program_symbol *function);

/* From each slot's address to the name of what goes in it. The caller frees it. */
GHashTable *linkage_slot_names(struct program *program);
/* The slot that the code there jumps through at once, or 0. */
uint64_t linkage_stub_slot(const struct program *program, uint64_t address);
/* Whether a stub starts by saying that it may be jumped to, which makes it longer. */
bool linkage_stub_is_marked(const uint8_t *stub);

#endif
