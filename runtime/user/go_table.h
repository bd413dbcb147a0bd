/* The table of functions that Go's runtime keeps, even in a stripped program. */
#ifndef TL_USER_GO_TABLE_H
#define TL_USER_GO_TABLE_H

#include <gelf.h>
#include <stdbool.h>

struct go_function {
	uint64_t start, size; /* that takes in the padding after it */
	const char *name;     /* in the file's own memory */
	bool is_wrapper;      /* the compiler made it, mostly to pass a call on */
	bool is_assembly;
	uint32_t argument_bytes; /* of the caller's frame, with results and room for registers */
};

typedef void go_function_fn(const struct go_function *function, void *data);

/* Visits them in the order of their addresses. A file that is not Go's has none. */
void go_table_read(Elf *elf, go_function_fn *visit, void *data);

#endif
