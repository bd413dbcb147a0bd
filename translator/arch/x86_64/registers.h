/* DWARF's numbers for the registers. */
#ifndef TRANSLATOR_ARCH_X86_64_REGISTERS_H
#define TRANSLATOR_ARCH_X86_64_REGISTERS_H

#include "arch/x86_64/vector.h"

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

#endif
