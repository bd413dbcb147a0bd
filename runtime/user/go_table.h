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

/* It lasts as long as its file is open. */
struct go_table {
	const char *bytes;
	uint64_t size;
	uint64_t text; /* 0 if the file is not Go's */
};

struct go_frame {
	const char *name;
	int64_t bytes; /* between the stack pointer and the return address */
	bool is_top;   /* nothing called it */
	bool sets_sp;  /* somewhere, in a way that `bytes` does not follow */
};

struct go_table go_table_open(Elf *elf);
/* False unless the address is in a function of the table. */
bool go_table_frame(const struct go_table *go, uint64_t address, struct go_frame *frame);

#endif
