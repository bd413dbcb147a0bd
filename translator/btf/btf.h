/* The types and function prototypes in the BTF of the kernel or of one module. */
#ifndef TRANSLATOR_BTF_BTF_H
#define TRANSLATOR_BTF_BTF_H

#include "translator/ctype/ctype.h"

struct btf_source;

/*
 * Turns a file of raw BTF into bytes that open at once, and that may be kept. A module's BTF
 * continues that of the kernel, its `base`. NULL, with errno set, on failure.
 */
GBytes *btf_source_prepare(const char *path, struct btf_source *base);
/* Takes such bytes. The unit owns the result, which is NULL if they are NULL or cut short. */
struct btf_source *btf_source_open(struct unit *u, GBytes *bytes, struct btf_source *base);
/* Makes it a .BTF.base, whose types have no members and stand for the kernel's of their names. */
void btf_source_outline(struct btf_source *btf, struct btf_source *kernel);

struct ctype_source *btf_source_types(struct btf_source *btf);
/* A CTYPE_FUNCTION whose parts are the parameters, or NULL. The base is not searched. */
const struct ctype *btf_source_function(struct btf_source *btf, const char *name);
/* The type of a variable, or NULL. BTF mostly has only those that each CPU has a copy of. */
const struct ctype *btf_source_variable(struct btf_source *btf, const char *name);

#endif
