/* The running program's floating-point registers, by DWARF's numbers for them. */
#ifndef TL_ABI_VECTOR_X86_64_H
#define TL_ABI_VECTOR_X86_64_H

enum {
	TL_VECTOR_FIRST = 17, /* xmm0 */
	TL_VECTOR_X87 = 33,   /* the top of its stack */
	TL_VECTOR_END = 41,
	TL_VECTOR_BYTES = 16, /* that can be read of each */
};

#endif
