/* A user function's parameters as it is entered, and its results once it has returned. */
#ifndef TRANSLATOR_CALL_CALL_H
#define TRANSLATOR_CALL_CALL_H

#include "translator/arch/registers.h"
#include "translator/dwarf/compiler.h"
#include "translator/dwarf/shape.h"
#include "translator/program/program.h"

struct parameter {
	Dwarf_Die die;
	const char *name; /* or NULL */
	struct location location;
	bool is_result; /* Go's */
};

struct call {
	struct unit *u;
	struct program *program;
	const struct code_point *function;
	const struct debug_access *access;
	struct compiler compiler;
	LIST(struct parameter) parameters; /* as declared; in Go the results follow */
	struct signature signature;	   /* has the shape of each of those */
	int first_result;
	bool is_refuted; /* the compiler has put a parameter where the convention would not */
};

/* parameters.c */
/* Whether a point is at the start of a function that was called. */
bool point_is_entry(const struct code_point *point);
struct call *call_examine(struct unit *u, struct program *program,
			  const struct code_point *function, const struct debug_access *access);
/* Corrects what debug_variables() has listed. */
void call_parameters(const struct call *call, struct scope_variables *out);
struct parameter *call_add_parameter(struct call *call, Dwarf_Die *die);
/* Whether two locations surely have a leaf of this shape in different places. */
bool places_differ(struct unit *u, const struct shape *shape, const struct location *a,
		   const struct location *b);

/* result.c: adds $return, if there is a result. */
void call_results(const struct call *call, struct scope_variables *out);

/* For a function that no DWARF describes. */
bool symbol_may_lose_result(struct unit *u, struct program *program, uint64_t address);

/* go.c */
void go_call_examine(struct call *call);
void go_call_results(const struct call *call, struct scope_variables *out);
/* An enum tl_arguments, for the function at this address, with or without DWARF. */
int go_arguments(struct unit *u, struct program *program, uint64_t address);

#endif
