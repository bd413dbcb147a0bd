/* The names of a binary's functions and variables, from whichever tables it has. */
#ifndef STAPRUN_SYMBOLS_BINARY_SYMTAB_H
#define STAPRUN_SYMBOLS_BINARY_SYMTAB_H

#include "staprun/symbols/binary/object.h"

struct function {
	u64 start, size;
	const char *name;
	u32 rank; /* of several that start together, the highest is shown */
};

struct symtab {
	struct function *functions;
	size_t count;
};

void symtab_destroy(struct symtab *table);
bool symtab_add(struct symtab *table, u64 start, u64 size, const char *name, u32 rank);
void symtab_sort(struct symtab *table);
/* The last that starts at or below the address, or NULL. */
struct function *symtab_nearest(const struct symtab *table, u64 address);

/* A new string, demangled and with no version, or NULL. */
char *name_make_readable(const char *name);

/* Those with an address are false if the address has no name. Otherwise the caller frees that. */
bool object_function(struct object *object, u64 address, struct function *function);
bool object_variable(struct object *object, u64 address, struct function *variable);
/* plt.c */
bool plt_function(const struct object *object, u64 address, struct function *function);

#endif
