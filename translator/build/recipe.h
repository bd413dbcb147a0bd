/* kbuild's commands for a module, without their files, so that they can be run on others. */
#ifndef TRANSLATOR_BUILD_RECIPE_H
#define TRANSLATOR_BUILD_RECIPE_H

#include "translator/os/command.h"

struct recipe {
	struct command compile;
	struct command link;
	struct command objtool; /* for the linked object; no words if the kernel has no objtool */
	struct command finish;	/* it has the objects that kbuild adds to every module */
	bool has_headers; /* the code includes the kernel's, and so needs all of kbuild's flags */
};

/* Reads the recipe from a trial's folder. Returns NULL, or why it is not understood. */
const char *recipe_read(struct unit *u, const char *trial, bool has_headers, struct recipe *recipe);

#endif
