#include "translator/types/instruction.h"

#include <Zydis/Zydis.h>

static enum instruction_kind kind_of(const ZydisDecodedInstruction *decoded)
{
	if (decoded->mnemonic == ZYDIS_MNEMONIC_NOP || decoded->mnemonic == ZYDIS_MNEMONIC_INT3)
		return INSTRUCTION_PADDING;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_UD2)
		return INSTRUCTION_CALL;
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return INSTRUCTION_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return INSTRUCTION_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return decoded->raw.imm[0].is_relative ? INSTRUCTION_JUMP : INSTRUCTION_INDIRECT;
	case ZYDIS_CATEGORY_RET:
		return INSTRUCTION_RETURN;
	default:
		return INSTRUCTION_PLAIN;
	}
}

struct instruction instruction_decode(const void *bytes, size_t size, uint64_t address,
				      bool is_32_bit)
{
	ZydisDecodedInstruction decoded;
	struct instruction out = { INSTRUCTION_PLAIN, 1, 0 };
	ZydisDecoder decoder;
	int64_t distance;

	ZydisDecoderInit(&decoder,
			 is_32_bit ? ZYDIS_MACHINE_MODE_LEGACY_32 : ZYDIS_MACHINE_MODE_LONG_64,
			 is_32_bit ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)))
		return out;
	out.kind = kind_of(&decoded);
	out.length = decoded.length;
	distance = decoded.raw.imm[0].value.s;
	if ((out.kind == INSTRUCTION_BRANCH || out.kind == INSTRUCTION_JUMP) &&
	    decoded.raw.imm[0].is_relative && (distance || decoded.raw.imm[0].size == 8))
		out.target = address + out.length + distance;
	return out;
}
