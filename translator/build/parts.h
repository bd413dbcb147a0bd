/* The runtime, compiled for one kernel. Each object is a cache entry, made on first use. */
#ifndef TRANSLATOR_BUILD_PARTS_H
#define TRANSLATOR_BUILD_PARTS_H

#include "translator/base/arena.h"

#include <stdbool.h>

struct unit;

struct part {
	const char *name;
	const char *source; /* #include lines */
	const char *entry;  /* its name in the cache */
	const char *folder; /* NULL until it is built */
};

struct parts {
	const char *trial;	  /* the folder from trial_get() */
	bool raw;		  /* objtool has not seen them, and each function has a section */
	LIST(struct part) linked; /* each folder has PART_OBJECT */
	struct part facts;	  /* its folder has facts.h and features.h */
};

#define PART_OBJECT "part.o"

struct generated;

/* Fills in all but the first two members, or reports an error. */
bool parts_get(struct unit *u, struct parts *parts, const struct generated *code);

#endif
