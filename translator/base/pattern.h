/* The shell's wildcards, as probe points have them. */
#ifndef TRANSLATOR_BASE_PATTERN_H
#define TRANSLATOR_BASE_PATTERN_H

#include <stdbool.h>

bool pattern_is_wild(const char *pattern);
/* What every match starts with. The caller frees it. */
char *pattern_prefix(const char *pattern);
bool pattern_matches(const char *pattern, const char *name);

#endif
