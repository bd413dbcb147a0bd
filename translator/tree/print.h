/* Trees as script text. What a file parsed to prints as a script that parses to the same. */
#ifndef TRANSLATOR_TREE_PRINT_H
#define TRANSLATOR_TREE_PRINT_H

#include "translator/tree/unit.h"

#include <stdio.h>

void expr_print(GString *out, const struct expr *e);
/* As a literal, in quotes. */
void string_print(GString *out, const char *text);
/* For -p1. */
void file_print(const struct file *file, FILE *stream);
/*
 * For -p2: the program as the passes have left it, with its sites, types and reduced nodes.
 * The functions of our own library are left out unless -v was given.
 */
void program_print(const struct unit *u, FILE *stream);

#endif
