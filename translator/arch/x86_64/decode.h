/* Instructions with their operands, for the files that follow values through them. */
#ifndef TRANSLATOR_ARCH_X86_64_DECODE_H
#define TRANSLATOR_ARCH_X86_64_DECODE_H

#include "translator/arch/x86_64/x86_64.h"

#include <Zydis/Zydis.h>

struct decoded {
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

bool decode_full(const void *bytes, size_t size, bool is_32_bit, struct decoded *out);
/* The register that this one is a part of, or NO_REGISTER. */
int decode_register(ZydisRegister name);

#endif
