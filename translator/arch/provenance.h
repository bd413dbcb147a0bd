/* For each byte of the registers and of memory, where it was when the function was entered. */
#ifndef TRANSLATOR_ARCH_PROVENANCE_H
#define TRANSLATOR_ARCH_PROVENANCE_H

#include "translator/location/location.h"

/* Why a variable on the stack cannot be read at its function's first instruction. */
#define NOT_STORED_YET "the function has not stored it yet"

enum {
	TRACKED_REGISTERS = 48,
	TRACKED_BYTES = 64, /* of each */
};

struct byte {
	enum {
		BYTE_UNKNOWN,
		BYTE_CONSTANT, /* `offset` */
		BYTE_OPAQUE,   /* of the unknown value `id`, which may yet serve as an address */
		BYTE_REGISTER, /* of the register `id`, at the entry */
		BYTE_MEMORY,   /* at `offset` from the base `id`, at the entry */
		BYTE_SUM,      /* of the base `id` plus `addend` */
	} kind;
	int id;
	int64_t offset, addend;
	uint8_t cleared; /* bits that have been set to 0 since */
};

/* A base is a word that is used as an address. What lies at two of them does not overlap. */
struct address {
	int base; /* negative if it is unknown */
	int64_t offset;
};

struct provenance {
	bool is_32_bit;
	unsigned word;
	struct byte registers[TRACKED_REGISTERS][TRACKED_BYTES];
	GArray *bases;	    /* the first byte of each */
	GHashTable *stores; /* the bytes that have been written, by their addresses */
	int opaque_count;
};

/* provenance.c */
/* As things are at the entry. */
struct provenance *provenance_create(bool is_32_bit);
void provenance_destroy(struct provenance *p);
void provenance_forget(struct provenance *p, int number);
struct address provenance_address(struct provenance *p, const struct byte *word);
void provenance_point(const struct provenance *p, struct byte *word, struct address address);
struct byte provenance_load(const struct provenance *p, struct address address);
void provenance_store(struct provenance *p, struct address address, struct byte byte);
bool provenance_is_stored(const struct provenance *p, struct address address);
/*
 * Where the object that is now at `location` was at the entry. Parts that were not then in memory
 * or in a register for parameters are invalid.
 */
struct location provenance_rewind(struct unit *u, struct provenance *p, int regs,
				  struct location location, uint64_t size);

#endif
