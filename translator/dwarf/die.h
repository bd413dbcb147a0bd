/* What the files that read DWARF share. */
#ifndef TRANSLATOR_DWARF_DIE_H
#define TRANSLATOR_DWARF_DIE_H

#include "translator/arch/registers.h"
#include "translator/dwarf/debug.h"
#include "translator/elf/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

/*
 * Each index is a table of symbols whose addresses are the offsets of entries. Finding a name
 * without one means reading all of the DWARF, so they are cached.
 */
enum debug_index {
	/*
	 * "NAME@FILE" for each function that has code, each inlined call and each global. A
	 * program's also has functions' static variables, and as SYMBOL_DISCARDED the functions
	 * without code.
	 */
	DEBUG_INDEX_CODE,
	/* The first definition of each type and enumerator, by key. The kind is its namespace. */
	DEBUG_INDEX_TYPES,
	DEBUG_INDEX_COUNT,
};

struct debug {
	struct ctype_source types; /* first, so that each converts to the other */
	struct ctype_source *preferred;
	const struct arch *arch;
	const char *path;
	struct program *program; /* or NULL, in the kernel */
	Dwfl_Module *module;
	Dwarf *dwarf;
	Dwarf_Addr bias;       /* from the file's addresses to libdwfl's */
	GArray *symbols;       /* by address */
	GHashTable *converted; /* from the addresses of entries to their types */
	GHashTable *line_ends; /* likewise, from functions to the lines after them */
	GArray *calls;	       /* register_use.c: made on first use */
	struct graph *graph;   /* graph.h: the last that was wanted */
	debug_code_fn *find_code;
	void *code_data;
	struct symbols indexes[DEBUG_INDEX_COUNT];
};

#define die_each_child(child, parent)                                                      \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child; \
	     child##_more; child##_more = dwarf_siblingof(&child, &child) ? NULL : &child)

/* debug.c */
/* As debug_open(), whether or not it has DWARF. */
struct debug *debug_get(struct unit *u, const char *path, int fd, enum space space);
/* The instructions at an address, or NULL. */
const char *debug_code(struct debug *debug, uint64_t address, size_t size);

/* index.c */
const struct symbols *debug_index(struct debug *debug, enum debug_index which);
/* The entries of DEBUG_INDEX_CODE that have a name. */
const struct symbol *index_named(struct debug *debug, const char *name, size_t *count);
/* Follows a reference, also from the entry's origin. NULL if there is none. */
Dwarf_Die *die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *out);
uint64_t die_number(Dwarf_Die *die, unsigned name, uint64_t absent);
/* The size of an address in its unit. */
uint64_t die_word_size(Dwarf_Die *die);
/* The source file that declares it, or NULL. */
const char *die_file(Dwarf_Die *die);
/* The name that the linker knows it by, or "". */
const char *die_symbol(Dwarf_Die *die);
/* Where its code starts, or 0 if it has none. */
uint64_t die_entry(Dwarf_Die *die);
/* The abstract entry that this is an instance of, or the entry itself. */
Dwarf_Die die_origin(Dwarf_Die *die);
bool tag_is_record(int tag);
/* A path's last components may stand for the whole. */
bool file_matches(const char *pattern, const char *path);

/* units.c. `home` is what an index's entries need besides their offsets. */
typedef void unit_visit_fn(Dwarf_Die *unit, struct symbol home, void *data);
void units_each(struct debug *debug, unit_visit_fn *visit, void *data);
bool index_die(struct debug *debug, const struct symbol *entry, Dwarf_Die *out);
/* The subprogram whose code holds an address. */
bool units_function_at(struct debug *debug, uint64_t address, Dwarf_Die *out);
/* Why some of them cannot be read, or `all`. NULL if nothing is amiss. */
const char *units_missing(struct debug *debug, bool *all);
void units_dead_lines_move(Dwarf *dwarf);
/* The unit that has this one's table of lines and files. */
Dwarf_Die unit_lines(Dwarf_Die unit);
/* Whether the test holds for a unit, or for a part that dwz has moved out of it. */
typedef bool unit_test_fn(Dwarf_Die *unit, void *data);
bool unit_parts_search(Dwarf_Die *unit, unit_test_fn *test, void *data);
/* The unit of its source file, which after LTO is not the one that it is in. */
Dwarf_Die die_source_unit(Dwarf_Die *die);

/* statics.c */
/* Whether it has a place that outlives a call. */
bool die_is_static(Dwarf_Die *variable);
/* Whether a static member always has the value that its declaration gives. */
bool member_is_constant(Dwarf_Die *declaration);
/* As die_locate(), but that knows nothing of what a program's loader does. */
struct location variable_locate(struct debug *debug, const struct code_point *point,
				const struct debug_access *access, Dwarf_Die *variable);

/* types.c */
void debug_types_init(struct debug *debug, struct unit *u, enum space space);
/* The type that the entry has, not the one that it is. */
const struct ctype *die_type(struct debug *debug, Dwarf_Die *die);
const struct ctype *die_as_type(struct debug *debug, Dwarf_Die *die);
/* The entry in a type unit that this one stands for, or else itself. */
Dwarf_Die die_defining(Dwarf_Die *die);
/* The entry that a body or a static member has the id of. */
bool id_die(struct debug *debug, uint64_t id, Dwarf_Die *out);
int64_t die_constant(Dwarf_Attribute *attribute);

/* type_names.c */
typedef void type_entry_fn(void *data, const char *key, Dwarf_Die *die, enum ctype_namespace where);
/* Adds those that are not in `seen` yet, which has a set for each namespace. */
void unit_types_index(Dwarf_Die *unit, GHashTable **seen, type_entry_fn *add, void *data);
/* That of its unit. */
int die_language(Dwarf_Die *die);
bool die_is_c(Dwarf_Die *die);
/* False at the top of a unit. */
bool die_parent(Dwarf_Die *die, Dwarf_Die *out);
/* Its name and its scopes, which are the same in every unit. */
const char *die_key(struct debug *debug, Dwarf_Die *die);
/* Whether it is in an anonymous namespace, of which each source file has its own. */
bool key_is_private(const char *key);
/* "space::class::name". */
const char *key_spell(struct unit *u, const char *key);
/* The name and then those of its scopes, outwards, but for any that need not be spoken. */
GPtrArray *key_scopes(const char *key);
/* How well a name fits a key. */
enum fit {
	FIT_NONE,
	FIT_TAIL, /* it leaves out the outer scopes */
	FIT_WHOLE,
};

enum fit key_name_fit(struct unit *u, const char *key, const char *name);
/* Each gives NULL if there is none, or more than one. A name may leave out the outer scopes. */
const struct ctype *type_by_name(struct debug *debug, enum ctype_namespace where, const char *name);
const struct ctype *type_by_key(struct debug *debug, enum ctype_namespace where, const char *key);
void type_names_suggest(struct ctype_source *source, enum ctype_namespace where,
			struct suggestion *suggestion);

/* points.c */
/* The subprogram whose code holds an address. */
bool subprogram_find(Dwarf_Die *parent, uint64_t address, Dwarf_Die *out);
/* NULL if the linker has dropped the code. Adding that does nothing. */
struct code_point *point_make(struct debug *debug, Dwarf_Die *function, uint64_t address);
void point_add(struct code_points *out, struct code_point *point);
/* The first line after the function's text. */
int lines_end(const struct code_point *function);
/* The line of the function's first instruction, or 0 if that is in another file. */
int entry_line(const struct code_point *function);
uint64_t row_address(Dwarf_Lines *rows, size_t index);
/* The first row at or after an address. */
size_t row_search(Dwarf_Lines *rows, size_t count, uint64_t address);
/* The number of the line that starts a statement in this row, or 0. */
int row_statement(Dwarf_Line *row, const char *file);

/*
 * line_starts.c: adds a point for each copy of a line of `function`, which is one of `instances`.
 * False if the code cannot be read.
 */
bool line_starts(const struct code_point *function, const struct code_points *instances, int line,
		 struct code_points *out);

/* frame.c */
/* NULL if there is none. The caller frees it. */
Dwarf_Frame *frame_find(struct debug *debug, uint64_t address);
/* False if the register points into the function's frame, but not at this point. */
bool frame_is_made(const struct code_point *point, unsigned number, bool is_frame_base);

enum {
	FRAME_ADDRESS = -2 /* the arguments on the stack start there */
};

/* A place on the stack. Its base is that, a register, or NO_REGISTER if it is elsewhere. */
struct frame_place {
	int base;
	int64_t offset;
};

/* What is at an offset from a register, at an address in the point's function. */
struct frame_place frame_place_find(const struct code_point *point, uint64_t address, int number,
				    int64_t offset);
struct frame_place frame_place_of(const struct code_point *point, const struct location *location);

/* stale.c: the location, without the parts that have yet to get their values. */
struct location stale_parts_drop(const struct code_point *point, Dwarf_Die *variable,
				 struct location location, uint64_t size);

/* Whether gcc has a parameter behind a register that may not hold its address here. */
bool pointer_is_lost(const struct code_point *point, Dwarf_Die *variable,
		     const struct location *location);

/* unused.c: the parameter's location, unless its callers need not have filled that. */
struct location unused_parameter_drop(const struct code_point *point, struct location location,
				      const struct ctype *type);

/* passed.c */
bool die_has_list(Dwarf_Die *variable);
struct location die_locate_passed(const struct code_point *function,
				  const struct debug_access *access, Dwarf_Die *variable);

/* llvm.c: `location` is what the operations say. Returns what can be believed of it. */
struct location llvm_location_review(const struct code_point *point, Dwarf_Die *variable,
				     const Dwarf_Op *ops, size_t count, struct location location);

/* go_pieces.c: puts each of a Go variable's pieces at its offset. */
struct location go_pieces_arrange(struct unit *u, Dwarf_Die *variable, struct location given);

#define REUSED "its register has been reused by now"
#define OPTIMIZED_OUT "the compiler has optimized it out"

/* expression.c. `point` is NULL for a global. */
struct location die_locate(struct debug *debug, const struct code_point *point,
			   const struct debug_access *access, Dwarf_Die *variable);
/* An attribute that holds expressions, or NULL. */
Dwarf_Attribute *die_expression(Dwarf_Die *die, unsigned name, Dwarf_Attribute *out);
/* By one of its expressions, with no check that a prologue has filled the place. */
struct location die_locate_by(const struct code_point *point, const struct debug_access *access,
			      Dwarf_Die *variable, const Dwarf_Op *ops, size_t count);

/* register_use.c: proof, from instructions, that a register holds a value. False means no proof. */
/* Whether the function reads what its caller left in each of a set of registers. */
bool registers_are_taken(const struct code_point *function, uint64_t set);
/* Whether the function leaves something for its caller in each. */
bool registers_are_returned(const struct code_point *function, uint64_t set);
/* The same for the address of a result in memory. */
bool address_is_returned(const struct code_point *function);
/* Whether the function cannot be using what its caller left in a register. */
bool register_is_ignored(const struct code_point *point, int number, bool calls_may_use);
/* How many instructions between the function's start and the point may change it. */
int register_writes(const struct code_point *point, int number);
/* If nothing calls a function by name, it is there for its address, so no compiler can alter it. */
bool function_is_called_directly(const struct code_point *function);
/* Whether a test holds at each direct call. It gets the start of the straight code before that. */
typedef bool caller_test_fn(const struct code_point *start, uint64_t call, const void *data);
bool callers_all(const struct code_point *function, caller_test_fn *test, const void *data);

#endif
