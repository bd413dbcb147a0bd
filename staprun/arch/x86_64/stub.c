/* The stubs through which a program calls into libraries. */
#include <elf.h>

#include "staprun/arch/arch.h"

#define JUMP_THROUGH "\xff\x25" /* and then the slot's distance from the next instruction */
#define JUMP_BYTES (2 + sizeof(s32))

u64 arch_stub_slot(const char *code, u64 bytes, u64 address)
{
	const char *jump = memmem(code, bytes, JUMP_THROUGH, strlen(JUMP_THROUGH));
	s32 distance;

	if (!jump || jump + JUMP_BYTES > code + bytes)
		return 0;
	memcpy(&distance, jump + strlen(JUMP_THROUGH), sizeof(distance));
	return address + (jump - code) + JUMP_BYTES + distance;
}

bool arch_relocation_chooses(u64 type)
{
	return type == R_X86_64_IRELATIVE;
}
