/* The rows of abi/primitives.def and abi/operations.def, for the passes. */
#ifndef TRANSLATOR_TREE_OPERATIONS_H
#define TRANSLATOR_TREE_OPERATIONS_H

#include "abi/opcodes.h"

/* What code takes for granted, so that whoever runs it has to provide it. */
enum need {
	NEED_ERRORS = 1 << 0,  /* it may raise one */
	NEED_TESTING = 1 << 1, /* an operation's result is then 0, and only then */
	NEED_SCRATCH = 1 << 2,
	NEED_ACTIONS = 1 << 3,
	NEED_STACK = 1 << 4,
	NEED_LISTS = 1 << 5, /* for foreach */
};

struct operation {
	const char *name;
	const char *infix; /* C's operator, or NULL */
	bool has_context;
	bool is_primitive;
	unsigned traits; /* enum trait; all but primitives have only their half */
	unsigned needs;
	enum tl_kind result;
	enum tl_kind parameters[TL_MOST_PARAMETERS + 1]; /* they end at TL_KIND_void */
};

extern const struct operation operations[TL_OPERATIONS];

/* What a function of this name would be, or NULL. */
const struct operation *primitive_find(const char *name);

#endif
