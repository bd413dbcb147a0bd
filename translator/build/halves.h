/* Compiles a script's kernel half in a work folder. */
#ifndef TRANSLATOR_BUILD_HALVES_H
#define TRANSLATOR_BUILD_HALVES_H

#include "translator/build/parts.h"
#include "translator/build/recipe.h"
#include "translator/passes.h"

/* In the work folder. */
#define KERNEL_SOURCE "kernel.c"

/* How a kernel half is to be built. */
struct kernel_half {
	const struct generated *code;
	struct parts parts; /* raw ones are for the recipe, and the others for kbuild */
	struct recipe recipe;
};

/* Both need the headers, and report their errors. The first gets what all scripts share. */
bool kernel_half_prepare(struct unit *u, struct kernel_half *half, const struct generated *code);
bool kernel_half_build(struct unit *u, struct kernel_half *half, const char *work,
		       const char *module);

#endif
