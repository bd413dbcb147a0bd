/* x86-64, with i386 for its 32-bit programs. */
#ifndef TRANSLATOR_ARCH_X86_64_X86_64_H
#define TRANSLATOR_ARCH_X86_64_X86_64_H

#include "arch/x86_64/vector.h"
#include "translator/arch/registers.h"

/* DWARF's numbers for the registers. */
enum {
	AX,
	DX,
	CX,
	BX,
	SI,
	DI,
	BP,
	SP,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15,
	IP,
	XMM0 = TL_VECTOR_FIRST,
	ST0 = TL_VECTOR_X87,
	REGISTER_COUNT = TL_VECTOR_END,
};

enum {
	WORD = 8,
	I386_WORD = 4,
};

extern const struct arch arch_x86_64;

/* Its parts. arch/arch.h says what each does. */
extern const struct arch_registers x86_64_registers;
extern const struct arch_convention x86_64_convention;
extern const struct arch_linkage x86_64_linkage;
extern const struct arch_kernel x86_64_kernel;

uint64_t x86_64_assign_go(struct unit *u, const struct signature *signature, int first_result,
			  bool has_registers, int regs, struct location *out);
struct instruction x86_64_decode(const void *bytes, size_t size, uint64_t address, bool is_32_bit);
struct register_use x86_64_register_use(const void *bytes, size_t size, bool is_32_bit, int number);
struct memory_use x86_64_memory_use(const void *bytes, size_t size, bool is_32_bit);
bool x86_64_frame_is_bare(uint64_t dwarf_register, uint64_t offset, bool is_32_bit);
bool x86_64_prologue_follow(struct provenance *p, const struct code_point *function, uint64_t end);
GArray *x86_64_results(const struct program *program, uint64_t address, uint64_t size);
struct location x86_64_operand(struct unit *u, struct program *program,
			       const struct debug_access *access, uint64_t address,
			       const char *text);

#endif
