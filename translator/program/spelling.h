/* Names as a program's source spells them, and the patterns that scripts write for those. */
#ifndef TRANSLATOR_PROGRAM_SPELLING_H
#define TRANSLATOR_PROGRAM_SPELLING_H

#include "translator/tree/unit.h"

/* "space::type<int>::name" for a symbol of C++ or Rust. Any other is returned as it is. */
const char *spelling_demangle(struct unit *u, const char *symbol);
/* A quick test of a symbol, which spares demangling most of those that cannot match. */
bool spelling_may_match(const char *pattern, const char *symbol);
/* What follows the last "::" that is outside all brackets. */
const char *spelling_last(const char *name);
/* Without what is between angle or square brackets, and without those. */
const char *spelling_generic(struct unit *u, const char *name);
/* The name of a template or a generic function stands for each of its instances. */
bool spelling_matches(struct unit *u, const char *pattern, const char *name);
/* Appends a type's name, with the arguments of a template spelled alike for all compilers. */
void spelling_type(GString *out, const char *name);

/* A Go symbol without its calling convention, and with the dots of its package's path. */
const char *spelling_go(struct unit *u, const char *symbol);
/* The star of a receiver is no wildcard, and if `brackets` is set they stand for themselves. */
const char *spelling_go_pattern(struct unit *u, const char *pattern, bool brackets);

#endif
