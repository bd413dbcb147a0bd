/* What decoding tells of machine instructions. */
#ifndef TRANSLATOR_ARCH_INSTRUCTION_H
#define TRANSLATOR_ARCH_INSTRUCTION_H

#include <stdbool.h>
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

/* What it shows of a switch's table. */
enum instruction_table {
	TABLE_NONE,
	TABLE_DISTANCE, /* it loads an element of a table of distances */
	TABLE_SUM,	/* it adds one register to another, `base` */
	TABLE_REGISTER, /* it jumps to the address in `base` */
	TABLE_ADDRESS,	/* it jumps to an element of an array, which may be one of functions */
	TABLE_CERTAIN,	/* it is a jump that the compiler has marked as one to a case */
};

/* The operand of a branch that does not go by the flags. */
enum {
	CONDITION_UNKNOWN = 0xffff
};

struct instruction {
	enum instruction_kind kind;
	unsigned length;
	uint64_t target; /* of a branch or a jump; 0 if the linker has yet to fill it in */
	uint64_t callee; /* of a direct call, or 0 */
	enum instruction_table table;
	unsigned base;
	uint64_t array;	   /* of TABLE_ADDRESS, or 0 if that is in a register */
	unsigned operand;  /* of its waypoint: see abi/user_probe.h */
	bool is_traceable; /* a user probe can be put on it */
	bool is_skippable; /* it cannot, but changes no more than vector registers */
	bool is_unlikely;  /* no program would run it, so it may be data */
};

enum {
	NO_REGISTER = -1
};

/* What one instruction does with a register. */
struct register_use {
	bool touches;
	bool needs;   /* what it held surely matters */
	bool reads;   /* it may matter */
	bool writes;  /* any part of it */
	bool is_move; /* to it, from a register, a constant or the stack */
};

/* Its operand in memory. The size is 0 unless it uses just the bytes at the offset. */
struct memory_use {
	int base; /* or NO_REGISTER */
	int64_t offset;
	unsigned size;
	bool reads;
};

/* What a function returns: a sum, of which any term may be missing. */
struct result {
	uint64_t constant;
	uint64_t slot;		      /* the word at this address of the file's */
	uint64_t from_thread_pointer; /* 0 or 1; a bool would leave padding */
};

#endif
