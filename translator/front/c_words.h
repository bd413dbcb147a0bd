/* The few things that the translator has to know of embedded C. */
#ifndef TRANSLATOR_FRONT_C_WORDS_H
#define TRANSLATOR_FRONT_C_WORDS_H

#include "translator/tree/unit.h"

/* Returns its enum c_word, and adds its pragmas. `range` has the brackets around `code` too. */
unsigned c_words_scan(struct unit *u, const char *code, struct range range,
		      struct pragmas *pragmas);

#endif
