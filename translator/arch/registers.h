/* How a handler reaches the registers of what it interrupted, which its argument `regs` has. */
#ifndef TRANSLATOR_ARCH_REGISTERS_H
#define TRANSLATOR_ARCH_REGISTERS_H

#include "translator/arch/arch.h"

/* A general register. */
struct location register_locate(struct unit *u, int regs, unsigned number);
/* The same, or a vector register of a user program. */
struct location register_locate_user(struct unit *u, int regs, unsigned number);
/* Memory that a register points to. */
struct location register_pointee(struct unit *u, int regs, unsigned number, int64_t offset,
				 bool is_32_bit);
/* Where struct pt_regs has a general register. */
uint64_t register_offset(const struct arch *arch, unsigned number);
/* Our number for one of a file's. */
unsigned register_from_dwarf(const struct arch *arch, unsigned number, bool is_32_bit);
bool register_is_general(const struct arch *arch, unsigned number);
/* The register that an EXPR_LOAD reads, and from which of its bytes on. */
int register_loaded(const struct arch *arch, const struct expr *load, unsigned *offset);
/* Those that it takes to read an object. */
uint64_t registers_of(const struct arch *arch, const struct location *location);

#endif
