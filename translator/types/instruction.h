/* Where control goes from one machine instruction. */
#ifndef TRANSLATOR_TYPES_INSTRUCTION_H
#define TRANSLATOR_TYPES_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum instruction_kind {
	INSTRUCTION_PLAIN,
	INSTRUCTION_PADDING,
	INSTRUCTION_CALL,   /* or a trap; neither need come back */
	INSTRUCTION_BRANCH, /* to its target, or on */
	INSTRUCTION_JUMP,
	INSTRUCTION_INDIRECT, /* a jump to an address that is worked out */
	INSTRUCTION_RETURN,
};

struct instruction {
	enum instruction_kind kind;
	unsigned length;
	uint64_t target; /* of a branch or a jump; 0 if the linker has yet to fill it in */
};

/* What is no instruction is taken as one plain byte. */
struct instruction instruction_decode(const void *bytes, size_t size, uint64_t address,
				      bool is_32_bit);

#endif
