/* What a calling convention needs to know about a type. */
#ifndef TRANSLATOR_CTYPE_SHAPE_H
#define TRANSLATOR_CTYPE_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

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

static inline uint64_t round_up(uint64_t number, uint64_t step)
{
	return (number + step - 1) / step * step;
}

#endif
