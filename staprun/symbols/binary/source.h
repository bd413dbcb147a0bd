/* What DWARF says of an address: its line, and the calls that were inlined there. */
#ifndef STAPRUN_SYMBOLS_BINARY_SOURCE_H
#define STAPRUN_SYMBOLS_BINARY_SOURCE_H

#include "staprun/symbols/binary/object.h"

struct source_line {
	const char *file; /* or NULL */
	u32 line;
};

struct inlined_call {
	const char *name;
	struct source_line from; /* in its caller */
};

struct source {
	struct source_line at;
	struct inlined_call *calls; /* outermost first */
	size_t call_count;
};

/* The result has its own strings. */
struct source source_find(struct object *object, u64 address);
void source_clear(struct source *source);
/* The memory that it takes. */
size_t source_weigh(const struct source *source);

#endif
