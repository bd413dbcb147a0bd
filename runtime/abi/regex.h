/* What the translator makes of regular expressions, for tl_match() and tl_search() to run. */
#ifndef TL_ABI_REGEX_H
#define TL_ABI_REGEX_H

#include "abi/base.h"

/* The whole match counts as the first group. */
#define TL_REGEX_GROUPS 32
/* A set has a bit for each byte. */
#define TL_REGEX_SET_WORDS 16

/* A program is these 16-bit words, then its steps, and then its sets. */
enum tl_regex_header {
	TL_REGEX_STEP_COUNT,
	TL_REGEX_GROUP_COUNT,
	TL_REGEX_READER_COUNT, /* of the steps that read a byte, which bounds the threads */
	TL_REGEX_HEADER_WORDS,
};

/* A step is one of these words and an operand. Unless it says otherwise, the next step follows. */
enum tl_regex_op {
	TL_REGEX_BYTE,	 /* reads this byte */
	TL_REGEX_SET,	 /* reads a byte of the set with this number */
	TL_REGEX_START,	 /* goes on only at the start of the text */
	TL_REGEX_END,	 /* or only at its end */
	TL_REGEX_MARK,	 /* notes the position: 2N is where group N starts, 2N + 1 where it ends */
	TL_REGEX_JUMP,	 /* to this step */
	TL_REGEX_FORK,	 /* to the next step by preference, and also to this one */
	TL_REGEX_REPEAT, /* to this step by preference, and also to the next */
	TL_REGEX_ACCEPT,
};

TL_INLINE bool tl_regex_set_has(const u16 *sets, u32 set, u8 byte)
{
	return sets[set * TL_REGEX_SET_WORDS + byte / 16] >> byte % 16 & 1;
}

/*
 * An automaton is 16-bit words too. A state is the index of its row, which has the next state for
 * each class of bytes. The word before a row tells whether a text that ends there has matched.
 */
enum tl_automaton_layout {
	TL_AUTOMATON_START,
	TL_AUTOMATON_UNDECIDED, /* a state below this is never left */
	TL_AUTOMATON_CLASSES,	/* a byte for each byte */
	TL_AUTOMATON_ROWS = TL_AUTOMATON_CLASSES + 128,
};

#endif
