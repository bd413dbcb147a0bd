/* Compiles a piece of C for the sake of its debug data: the types and constants of headers. */
#ifndef TRANSLATOR_KERNEL_SNIPPET_H
#define TRANSLATOR_KERNEL_SNIPPET_H

#include <stdbool.h>

struct unit;

/*
 * Returns the path of a cached object that describes even unused types, built by kbuild or as user
 * code. If the text does not compile, returns NULL with the compiler's words in *log, and reports
 * nothing. Any other failure is reported, and leaves *log NULL.
 */
const char *snippet_compile(struct unit *u, const char *text, bool kernel, const char **log);

#endif
