/* Extended regular expressions, compiled to the program that the runtime's tl_match() runs. */
#ifndef TRANSLATOR_FRONT_REGEX_H
#define TRANSLATOR_FRONT_REGEX_H

#include "translator/base/arena.h"

#include <stdint.h>

struct regex {
	const uint16_t *program;
	size_t length;
	const char *error; /* what is wrong with the pattern, or NULL */
};

struct regex regex_compile(struct arena *arena, const char *pattern);
/* An automaton for tl_search(). It has no program if that would be too large. */
struct regex regex_determinize(struct arena *arena, struct regex regex);

#endif
