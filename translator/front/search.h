/* The library path: which files it holds, and in which order. */
#ifndef TRANSLATOR_FRONT_SEARCH_H
#define TRANSLATOR_FRONT_SEARCH_H

#include "translator/tree/unit.h"

/* Calls `each` once for every .stp and .stpm file, apart from the user's own script. */
void library_search(struct unit *u, void (*each)(const char *path, bool trusted, void *data),
		    void *data);

#endif
