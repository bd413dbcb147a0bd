/* Booted machines, kept in the cache: restoring one takes a tenth as long as booting it. */
#ifndef VM_SNAPSHOT_H
#define VM_SNAPSHOT_H

#include "translator/tree/unit.h"

/* The file with a described machine's memory, booted now if need be. NULL after an error. */
const char *snapshot_find(struct unit *u, const GPtrArray *description);

#endif
