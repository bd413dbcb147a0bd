/* How to get from a spot to its caller. The frame's address is the caller's stack pointer. */
#ifndef STAPRUN_ARCH_RULE_H
#define STAPRUN_ARCH_RULE_H

#include "staprun/arch/machine.h"

enum rule_kind {
	RULE_FRAME_POINTER, /* nothing describes the code */
	RULE_GUESS,	    /* the same, since its file cannot be read */
	RULE_OFFSETS,	    /* nearly all else */
	RULE_EXPRESSIONS,   /* stubs and realigned stacks */
	RULE_SIGNAL,	    /* a handler returns here; `offset` leads to the saved registers */
	RULE_BEFORE_SIGNAL, /* the byte before that, which is no call */
	RULE_GO,	    /* go_rule_choose() tells */
	RULE_OUTERMOST,
	RULE_NONE,
};

struct rule {
	enum rule_kind kind;
	bool is_signal; /* so the "caller" was interrupted, and has no return address */
	u8 base, saved_count;
	u8 go_role;
	u64 depth;  /* all saved registers are within this below the frame, or else it is huge */
	s64 offset; /* of the frame, from the register `base` */
	struct {
		s32 offset; /* from the frame */
		u8 number;
	} saved[TL_SNAPSHOT_REGISTERS];
	Dwarf_Frame *row; /* for RULE_EXPRESSIONS; it refers to the binary's object */
};

static inline void rule_save(struct rule *rule, u8 number, s64 offset)
{
	rule->saved[rule->saved_count].number = number;
	rule->saved[rule->saved_count++].offset = (s32)offset;
	if (offset > -(s64)sizeof(u64) || offset != (s32)offset)
		rule->depth = UINT64_MAX;
	else if ((u64)-offset > rule->depth)
		rule->depth = -offset;
}

#endif
