/* What all of the installed modules have, as text that is made once for each kernel and cached. */
#ifndef TRANSLATOR_IMAGE_MODULE_INDEX_H
#define TRANSLATOR_IMAGE_MODULE_INDEX_H

#include "translator/image/image.h"

struct module_index {
	const char *kind; /* what it lists, in one word */
	/* Appends a module's lines. It runs in a pool of threads, so it cannot use the unit. */
	void (*scan)(const char *module, const struct binary *binary, GString *lines,
		     const void *data);
	/* Gives `scan` its data, if the index has to be made. May be NULL. */
	const void *(*prepare)(struct unit *u);
};

/* The lines of all modules, in the order of their names. */
const char *module_index_text(struct unit *u, const struct module_index *index);
/* The modules that have a function whose name matches, by name. */
void modules_with_function(struct unit *u, const char *pattern, struct image_list *out);

#endif
