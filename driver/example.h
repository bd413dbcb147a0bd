/* The installed tools, which `stap --example` lists, explains and runs. */
#ifndef DRIVER_EXAMPLE_H
#define DRIVER_EXAMPLE_H

#include <stdbool.h>
#include <stdio.h>

/* These say what is wrong if they fail. A name is a file's, or one that its header gives it. */
const char *example_find(const char *name);
bool example_explain(const char *name, FILE *out);
bool examples_list(FILE *out);

#endif
