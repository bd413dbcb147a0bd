#include "translator/base/pattern.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

bool pattern_is_wild(const char *pattern)
{
	return strpbrk(pattern, "*?[");
}

char *pattern_prefix(const char *pattern)
{
	return g_strndup(pattern, strcspn(pattern, "*?[\\"));
}

bool pattern_matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, 0);
}
