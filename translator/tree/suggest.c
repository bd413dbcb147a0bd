/* The known name that is nearest to a misspelt one. */
#include "translator/tree/diag.h"
#include "translator/tree/unit.h"

#include <string.h>

enum {
	LONGEST_NAME = 255
};

/* Insertions, deletions, replacements and swaps of neighbours cost one; case costs nothing. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	unsigned rows[3][LONGEST_NAME + 1];

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		unsigned *row = rows[i % 3], *above = rows[(i - 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);

			row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + differ);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

/* That is how the kernel renames what should no longer be used directly. */
static bool differ_in_underscores(const char *a, const char *b)
{
	return !strcmp(a + strspn(a, "_"), b + strspn(b, "_"));
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	size_t wanted_length = strlen(suggestion->wanted), length = strlen(name);
	size_t longer = MAX(wanted_length, length), shorter = MIN(wanted_length, length);
	size_t allowed = longer < 3 ? 0 : MIN((longer + 1) / 3, 5);

	if (longer > LONGEST_NAME || longer - shorter > allowed ||
	    !strcmp(name, suggestion->wanted))
		return;

	unsigned distance =
		differ_in_underscores(suggestion->wanted, name)
			? 0
			: edit_distance(suggestion->wanted, wanted_length, name, length);

	if (distance > allowed)
		return;
	/* Ties go by spelling, so that the order of a hash table never shows in a message. */
	if (!suggestion->best || distance < suggestion->distance ||
	    (distance == suggestion->distance && strcmp(name, suggestion->best) < 0)) {
		suggestion->best = name;
		suggestion->distance = distance;
	}
}

const char *suggestion_hint(struct unit *u, const struct suggestion *suggestion, const char *prefix)
{
	if (suggestion->hint)
		return suggestion->hint;
	if (!suggestion->best)
		return "";
	return arena_printf(u->arena, "; did you mean '%s%s'?", prefix, suggestion->best);
}
