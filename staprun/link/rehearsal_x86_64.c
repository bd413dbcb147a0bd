/* The rehearsal of abi/device.h. */
#include "staprun/link/private.h"

__asm__(".pushsection .text\n"
	".globl link_rehearse, link_rehearsal\n"
	".hidden link_rehearse, link_rehearsal\n"
	".type link_rehearse, @function\n"
	"1:	inc %edi\n"
	"	jmp link_rehearsal\n"
	"link_rehearse:\n"
	"	xor %edi, %edi\n"
	"	lea 1b(%rip), %rsi\n"
	"link_rehearsal:\n"
	"	ret\n"
	".size link_rehearse, . - link_rehearse\n"
	".popsection");
