/* Running a regular expression's automaton, which tells only whether it matches. */
#include "abi/regex.h"
#include "abi/strings.h"

bool tl_search(struct tl_str s, const u16 *automaton)
{
	const u8 *classes = (const u8 *)(automaton + TL_AUTOMATON_CLASSES);
	const u8 *bytes = (const u8 *)s.bytes;
	const u64 undecided = automaton[TL_AUTOMATON_UNDECIDED];
	u64 state = automaton[TL_AUTOMATON_START], at = 0;

	for (; at + 8 <= s.length; at += 8) {
		if (state < undecided)
			return automaton[state - 1];
#pragma GCC unroll 8
		for (u64 i = 0; i < 8; i++)
			state = automaton[state + classes[bytes[at + i]]];
	}
	for (; at < s.length; at++)
		state = automaton[state + classes[bytes[at]]];
	return automaton[state - 1];
}
