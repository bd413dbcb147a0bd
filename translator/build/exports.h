/* The symbols that a kernel exports to modules, and a module's record of their versions. */
#ifndef TRANSLATOR_BUILD_EXPORTS_H
#define TRANSLATOR_BUILD_EXPORTS_H

#include "translator/base/arena.h"
#include "translator/build/objfile.h"

#include <stdint.h>

struct kernel_export {
	const char *name;
	uint64_t version;
	bool plain; /* from the kernel proper, and in no namespace */
};

struct exports {
	LIST(struct kernel_export) list;
};

/* The exports whose names are in the set `wanted`. */
struct exports exports_find(struct unit *u, GHashTable *wanted);
/*
 * Does modpost's work for a module that was linked without it: checks each import, and lists just
 * those in the module's table of versions. Returns NULL, or why only modpost will do.
 */
const char *exports_bind(struct unit *u, struct objfile *module);

#endif
