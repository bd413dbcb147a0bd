/* Trees as script text. What a file parsed to prints as a script that parses to the same. */
#ifndef TRANSLATOR_TREE_PRINT_H
#define TRANSLATOR_TREE_PRINT_H

#include "translator/tree/unit.h"

#include <stdio.h>

void expr_print(GString *out, const struct expr *e);
/* With its type, if it has one. */
void name_print(GString *out, const char *name, enum type type);
void global_print(GString *out, const struct variable *global);
void function_print(GString *out, const struct function *f);
/* Its body and its locals. */
void handler_print(GString *out, const struct probe *probe);
/* For -p1. */
void file_print(const struct file *file, FILE *stream);

#endif
