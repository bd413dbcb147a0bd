/* What only C headers know, found by compiling them and reading the DWARF. */
#ifndef TRANSLATOR_LOOKUP_HEADERS_H
#define TRANSLATOR_LOOKUP_HEADERS_H

#include "translator/ctype/ctype.h"

/* The types of "<a.h><b.h>" or "kernel<a.h>". NULL, with *failure set, if they do not compile. */
struct ctype_source *headers_types(struct unit *u, const char *headers, const char **failure);
/* The type of a kernel variable that the common headers declare, or NULL. */
const struct ctype *headers_variable(struct unit *u, const char *name);
/*
 * The value of a constant expression in the kernel's common headers and the script's embedded C.
 * `others` are more names that will be asked for, which share the cost of compiling.
 */
bool headers_constant(struct unit *u, const char *name, const GPtrArray *others, int64_t *value);
bool name_is_identifier(const char *name);

#endif
