/* The table of stap's options, from which both the parsing and the help come. */
#ifndef DRIVER_FLAGS_H
#define DRIVER_FLAGS_H

#include "translator/base/options.h"

struct flag {
	char letter;	      /* or 0 */
	const char *name;     /* or NULL */
	const char *argument; /* its name in the help, in [brackets] if optional, or NULL */
	const char *help;     /* NULL hides it */
	/* Returns false after saying what is wrong. */
	bool (*apply)(const struct flag *flag, const char *value, struct options *options);
	size_t datum;	  /* for `apply`: mostly the offset of a member of struct options */
	const char *text; /* likewise */
};

/* Ends in one with no `apply`. */
extern const struct flag flags[];

/* Prints a message about the command line, and returns false. */
bool usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
