/* What a calling convention needs to know about a type. */
#ifndef TRANSLATOR_DWARF_SHAPE_H
#define TRANSLATOR_DWARF_SHAPE_H

#include "translator/ctype/ctype.h"

#include <elfutils/libdw.h>

enum {
	SHAPE_LEAVES = 48
};

enum leaf_kind {
	LEAF_INTEGER,  /* or a pointer */
	LEAF_VECTOR,   /* or a float or a double */
	LEAF_EXTENDED, /* a long double */
};

/* A part that has no parts. */
struct leaf {
	enum leaf_kind kind;
	uint64_t offset, size;
};

struct shape {
	uint64_t size, alignment;
	bool is_aggregate, is_complex;
	bool by_reference; /* a C++ class that may not be copied as plain bytes */
	bool is_unaligned; /* some leaf is */
	bool has_array;	   /* of several elements */
	bool has_gap;	   /* that alignment does not explain, as a bit field with no name makes */
	bool is_doubtful;  /* DWARF does not tell enough, or compilers disagree on such types */
	bool is_crowded;   /* it has more leaves than these */
	int count;
	struct leaf leaves[SHAPE_LEAVES]; /* as declared; those of a union's members may overlap */
};

/* Of the type that the entry has. */
void shape_of_die(Dwarf_Die *die, struct shape *out);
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
