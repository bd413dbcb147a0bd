/* The DWARF of a kernel, a module or a program. Addresses are the file's own, as it was linked. */
#ifndef TRANSLATOR_DWARF_DEBUG_H
#define TRANSLATOR_DWARF_DEBUG_H

#include "translator/dwarf/compiler.h"
#include "translator/location/scope.h"

#include <elfutils/libdw.h>

struct debug;
struct program_symbol;

/* A function or an object in the file's symbol table. */
struct debug_symbol {
	uint64_t address, size; /* first, for array_search() */
	const char *name;
	uint64_t value; /* as the table has it: in a module, from the start of its section */
	bool is_function, is_global;
};

/* A place in the code. */
struct code_point {
	struct debug *debug;
	Dwarf_Die *die; /* the subprogram, or the inlined call */
	struct compiler compiler;
	const char *name, *file;
	int line;
	const char *label; /* or NULL */
	uint64_t address;
	const struct debug_symbol *symbol; /* that holds the address */
	bool inlined;
};

struct code_points {
	LIST(struct code_point) points;
};

/* debug.c */
/* The arguments are debug_file_open()'s. The unit owns the result; NULL if there is no DWARF. */
struct debug *debug_open(struct unit *u, const char *path, int fd, enum space space);
const struct debug_symbol *debug_symbol_at(struct debug *debug, uint64_t address);
const struct debug_symbol *debug_symbol_named(struct debug *debug, const char *name,
					      uint64_t value);
/* The bytes from a symbol on, and how many there are; or NULL. */
typedef const char *debug_code_fn(struct unit *u, void *data, const struct debug_symbol *symbol,
				  size_t *size);
/* Says where to find the instructions, should the file have only DWARF. */
void debug_supply_code(struct debug *debug, debug_code_fn *find, void *data);

/* types.c */
struct ctype_source *debug_types(struct debug *debug);
/* Has types found by name in a quicker source that describes the same file. */
void debug_prefer_types(struct debug *debug, struct ctype_source *source);
/* A CTYPE_FUNCTION, as it was declared. */
const struct ctype *debug_prototype(const struct code_point *point);

/* points.c. "FUNCTION[@FILE[:LINES]]", as a probe point has it. */
struct code_pattern {
	const char *function;
	const char *file;  /* or NULL */
	const char *lines; /* or NULL; with its leading colon or plus sign */
};

/* Returns what is wrong with the text, or NULL. */
const char *code_pattern_parse(struct unit *u, const char *text, struct code_pattern *out);
/* The entries of the functions that match, inlined ones included. */
void debug_functions(struct debug *debug, const struct code_pattern *pattern,
		     struct code_points *out);
/* Without lines, the same. Returns a hint such as "; the nearest ..." if it finds none, or "". */
const char *debug_statements(struct debug *debug, const struct code_pattern *pattern, bool nearest,
			     struct code_points *out);
void debug_labels(const struct code_point *function, const char *pattern, struct code_points *out);
/* The function that starts at an address, or the statement that does. NULL if there is none. */
struct code_point *debug_entry_at(struct debug *debug, uint64_t address);
struct code_point *debug_statement_at(struct debug *debug, uint64_t address);
/* The function that a symbol is, if its DWARF was left with no code for being like another. Or
 * NULL. */
struct code_point *debug_twin(struct debug *debug, const char *name,
			      const struct program_symbol *symbol);
bool debug_is_external(const struct code_point *function);

/* variables.c */
/* The variables that are in scope at a point: the locals, the parameters or both, by role. */
void debug_variables(const struct code_point *point, const struct debug_access *access,
		     unsigned roles, struct scope_variables *out);
/* A variable or an enumerator outside the point's function. False if there is none. */
bool debug_file_variable(const struct code_point *point, const struct debug_access *access,
			 const char *name, struct location *out);

/* statics.c */
/*
 * The variable that a name, which may have scopes, means at a point; with no point, the only one
 * that it can mean. `file` ends the path of its source file, or is NULL.
 */
bool debug_static(struct debug *debug, const struct code_point *point,
		  const struct debug_access *access, const char *name, const char *file,
		  struct location *out);

enum unit_has {
	UNIT_DOES_NOT_TELL,
	UNIT_LACKS_IT,
	UNIT_HAS_IT,
};

/* Whether the source file of the code defines the variable at an address. `debug` may be NULL. */
enum unit_has debug_unit_has(struct debug *debug, uint64_t code, uint64_t variable);

#endif
