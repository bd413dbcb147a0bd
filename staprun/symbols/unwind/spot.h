/*
 * A spot is one byte of a binary's code, whatever process has it and where. It has its own copy of
 * all that is worked out about it, so each is named once, and has its unwind rules compiled once.
 */
#ifndef STAPRUN_SYMBOLS_UNWIND_SPOT_H
#define STAPRUN_SYMBOLS_UNWIND_SPOT_H

#include "abi/symbol.h"
#include "staprun/symbols/binary/source.h"
#include "staprun/symbols/binary/symtab.h"

struct spot {
	struct binary *binary;
	u64 offset;
	/*
	 * The address that stands for it in text, and for nothing else. It is where the code was
	 * first seen, unless other code had been seen there.
	 */
	u64 label;
	struct spot *next;	/* of its claim on labels */
	size_t users;		/* frames of stacks */
	struct rule *rule;	/* unwind.c */
	enum shortage shortage; /* that its names or its rule suffer from */

	/* These are set by spot_name(). Without a name, `function` may still have a start. */
	bool is_named, has_source;
	u64 address; /* in the binary's own terms */
	struct function function;
	struct source source;
	size_t name_bytes;
};

/* Changes whenever spots may have got other names. */
extern u32 spots_edition;

/* These two are NULL if there was no code at the address. A spot lasts until the next trim. */
struct spot *spot_find(struct tl_space space, u64 address);
/* For a number from a script: a label, or failing that a real address. */
struct spot *spot_guess(u64 address);

/* In an interpreter's code. A negative offset is one where it has yet to start. */
struct spot *spot_of_code(struct binary *binary, s64 offset);
/*
 * A spot that was found by a JIT's address has no name. This gives the one for the function that
 * was there at that time, if any, and else the same. It clears `is_sole` if the time mattered.
 */
struct spot *spot_at_time(struct spot *spot, u64 time, bool *is_sole);

void spot_name(struct spot *spot, bool with_source);
/* There was no memory for something of it. It is tried again later. */
void spot_set_shortage(struct spot *spot);

/* Drops what refers to its object, which is about to be unloaded. */
void spots_leave_object(struct binary *binary);
/* Has the binary's spots worked out afresh. */
void spots_forget(struct binary *binary);
/* Drops the spots that no stack has, and the labels that neither they nor the script have. */
void spots_trim(struct binary *binary);
/* Since the last trim. Only a JIT's can go on for ever. */
bool spots_have_doubled(const struct binary *binary);

#endif
