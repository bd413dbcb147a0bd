/* From stap's arguments to its options. */
#ifndef DRIVER_COMMAND_LINE_H
#define DRIVER_COMMAND_LINE_H

#include "translator/base/options.h"

#include <stdio.h>

/* Returns false after saying what is wrong. */
bool command_line_parse(struct options *options, int argc, char **argv);
void help_print(FILE *out);

#endif
