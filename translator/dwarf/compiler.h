/* Who compiled a function, and what that means for how far its DWARF can be taken at its word. */
#ifndef TRANSLATOR_DWARF_COMPILER_H
#define TRANSLATOR_DWARF_COMPILER_H

#include <elfutils/libdw.h>
#include <stdbool.h>

struct code_point;

struct compiler {
	enum {
		LANGUAGE_OTHER,
		LANGUAGE_C, /* or C++ */
		LANGUAGE_RUST,
		LANGUAGE_GO,
	} language;
	enum {
		MAKER_LLVM, /* or one that we do not know */
		MAKER_GCC,
		MAKER_GO,
	} maker;
	const char *producer;
	bool is_32_bit;
};

/* That of the unit which holds the entry. */
struct compiler die_compiler(Dwarf_Die *die);

/* Whether it is at the start of its symbol, and that is no fragment. */
bool point_starts_function(const struct code_point *point);
/* Whether it is known not to be optimized, which Rust's DWARF does not tell. */
bool function_is_plain(const struct code_point *function);

/* How far a function may have strayed from its declaration. */
enum fidelity {
	FIDELITY_EXACT,
	FIDELITY_UNUSED_OMITTED, /* callers need not pass what it does not use */
	FIDELITY_PRIVATE,	 /* anything may have changed, unless its address is taken */
	FIDELITY_ALTERED,	 /* it is a clone, or is marked as changed */
};

enum fidelity function_fidelity(const struct code_point *function);
/* Of gcc's clones, by their symbols. One that only has constants put in keeps its result. */
bool clone_may_lose_result(const char *symbol);
/* Whether DWARF marks it as having a convention of another name. */
bool function_is_unusual(const struct code_point *function);
/* The same, for ms_abi. */
bool function_is_microsofts(const struct code_point *function);
/* Where its parameters have reached the places that DWARF gives for the whole of it. */
uint64_t function_body(const struct code_point *function);

#endif
