/* The rehearsal of protocol/device.h. */
#include "staprun/arch/arch.h"

__asm__(".pushsection .text\n"
	".globl arch_rehearse, arch_rehearsal\n"
	".hidden arch_rehearse, arch_rehearsal\n"
	".type arch_rehearse, @function\n"
	"1:	inc %edi\n"
	"	jmp arch_rehearsal\n"
	"arch_rehearse:\n"
	"	xor %edi, %edi\n"
	"	lea 1b(%rip), %rsi\n"
	"arch_rehearsal:\n"
	"	ret\n"
	".size arch_rehearse, . - arch_rehearse\n"
	".popsection");
