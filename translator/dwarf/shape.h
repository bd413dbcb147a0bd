/* The shapes of types. */
#ifndef TRANSLATOR_DWARF_SHAPE_H
#define TRANSLATOR_DWARF_SHAPE_H

#include "translator/arch/arch.h"

#include <elfutils/libdw.h>

/* Of the type that the entry has. */
void shape_of_die(const struct arch *arch, Dwarf_Die *die, struct shape *out);
/* For the kernel, which is plain C. */
void shape_of_ctype(const struct ctype *type, struct shape *out);

/* shape_class.c: whether a C++ class's own declarations keep it out of registers. */
enum copying {
	COPYING_TRIVIAL,
	COPYING_BY_CODE,
	COPYING_UNKNOWN,
};

enum copying class_copying(Dwarf_Die *class);

#endif
