/* Leaves out of a module the runtime that its script cannot reach, to build and load it sooner. */
#ifndef TRANSLATOR_BUILD_TRIM_H
#define TRANSLATOR_BUILD_TRIM_H

#include <glib.h>
#include <stdbool.h>

struct unit;

/* What the runtime is compiled with, so that the linker can tell its pieces apart. */
#define TRIM_FLAGS "-ffunction-sections -fdata-sections"

/* Readies an object that was compiled with those flags. Both report their errors. */
bool trim_prepare(struct unit *u, const char *object);
/* Writes the script for linking these objects with --gc-sections. */
bool trim_script_write(struct unit *u, GPtrArray *objects, const char *path);

#endif
