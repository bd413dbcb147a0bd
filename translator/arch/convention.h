/* Where the processor's registers are saved, and which of them a function call uses. */
#ifndef TRANSLATOR_ARCH_CONVENTION_H
#define TRANSLATOR_ARCH_CONVENTION_H

#include "translator/ctype/shape.h"
#include "translator/location/scope.h"

/*
 * In each of these, the handler's argument number `regs` is a struct pt_regs *. Registers go by
 * DWARF's numbers for 64-bit code, and a set of them has a bit for each.
 */

/* registers_x86_64.c */
enum {
	NO_REGISTER = -1
};

extern const unsigned register_stack, register_frame;

/* A general register. */
struct location register_locate(struct unit *u, int regs, unsigned number);
/* The same, or a vector register of a user program. */
struct location register_locate_user(struct unit *u, int regs, unsigned number);
/* Memory that a register points to. */
struct location register_pointee(struct unit *u, int regs, unsigned number, int64_t offset,
				 bool is_32_bit);
unsigned register_from_i386(unsigned number);
bool register_is_general(unsigned number);
/* Whether it is one of a stack of registers, whose numbers change with each push. */
bool register_is_stacked(unsigned number);
/* The register that an EXPR_LOAD reads, and from which of its bytes on. */
int register_loaded(const struct expr *load, unsigned *offset);
/* Those that it takes to read an object. */
uint64_t registers_of(const struct location *location);

/* convention_x86_64.c */
struct signature {
	struct shape result;
	LIST(struct shape) parameters;
	bool is_32_bit, is_llvms;
};

/* Where C and C++ have each parameter at the function's first instruction. */
void convention_assign(struct unit *u, const struct signature *signature, int regs,
		       struct location *out);
/* Where they have the result once it has been returned. With a type if it has been widened. */
struct location convention_return(struct unit *u, const struct signature *signature, int regs);
/* The same two for a CTYPE_FUNCTION of the kernel's, and for the type of its result. */
void convention_parameters(struct unit *u, const struct ctype *function, int regs,
			   struct scope_variables *out);
struct location convention_result(struct unit *u, const struct ctype *type, int regs);

/* The registers that may bring parameters, in any usual convention but Go's. */
uint64_t convention_inputs(bool is_32_bit);
/* Those that a call leaves as they were. */
uint64_t convention_kept(bool is_32_bit);
/* The first or the second that a result of this kind goes in. */
unsigned convention_output(enum leaf_kind kind, int index);
extern const unsigned convention_result_input; /* has the address for a result in memory */
extern const int convention_integer_inputs;    /* how many the usual one has */
/* Gcc does not mark ms_abi or regparm: the registers that show them, and what ms_abi copies. */
uint64_t convention_rival_inputs(bool is_32_bit);
bool convention_rival_copies(uint64_t size);
/* The format of a binary floating-point type. */
enum ctype_real convention_real(const char *name, uint64_t size);
/* A `long`, for what nothing describes. */
const struct ctype *convention_word(struct unit *u, bool is_32_bit);

/* convention_go_x86_64.c */
/*
 * Go's parameters at the entry, and then its results after the return. Gives the size of the
 * arguments' part of the caller's frame.
 */
uint64_t convention_assign_go(struct unit *u, const struct signature *signature, int first_result,
			      bool has_registers, int regs, struct location *out);

#endif
