/* The registers' numbers, names and saved places. */
#include "translator/arch/x86_64/x86_64.h"

#include <string.h>

/* Which word of struct pt_regs holds each. The layout is part of the ptrace interface. */
static const unsigned char saved_words[] = {
	[R15] = 0, [R14] = 1, [R13] = 2, [R12] = 3, [BP] = 4,  [BX] = 5,
	[R11] = 6, [R10] = 7, [R9] = 8,	 [R8] = 9,  [AX] = 10, [CX] = 11,
	[DX] = 12, [SI] = 13, [DI] = 14, [IP] = 16, [SP] = 19,
};

static unsigned register_from_i386(unsigned number)
{
	static const unsigned char wide[] = { AX, CX, DX, BX, SP, BP, SI, DI, IP };
	const unsigned first_vector = 21, vectors = 8;

	if (number - first_vector < vectors)
		return XMM0 + number - first_vector;
	return number < G_N_ELEMENTS(wide) ? wide[number] : REGISTER_COUNT;
}

/* Scripts name registers as i386 and debuggers do: eip and rip for ip. */
static const char *member_name(const char *name)
{
	if (!strcmp(name, "orig_eax") || !strcmp(name, "orig_rax"))
		return "orig_ax";
	return (name[0] == 'e' || name[0] == 'r') && g_ascii_isalpha(name[1]) && name[2] ? name + 1
											 : name;
}

const struct arch_registers x86_64_registers = {
	.stack = SP,
	.frame = BP,
	.general_count = G_N_ELEMENTS(saved_words),
	.first_vector = XMM0,
	.first_stacked = ST0,
	.count = REGISTER_COUNT,
	.vector_bytes = TL_VECTOR_BYTES,
	.saved_words = saved_words,
	.from_32_bit = register_from_i386,
	.member_name = member_name,
	.instruction_member = "ip",
};
