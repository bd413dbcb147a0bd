#include "translator/types/instruction.h"

#include "abi/user_probe.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
	DWARF_SP = 7,
	DWARF_SP_I386 = 4,
	SHORT_BRANCH = 0x70,
	LONG_BRANCH = 0x80, /* after 0x0f */
	CONDITION_MASK = 0x0f,
	ADD_TO_OPERAND = 0x01,
	IN_REGISTER = 3,
	NO_INDEX = 4,
	NO_BASE = 5,
	VECTOR_ARGUMENTS = 8,
};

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

/* The kernel takes no breakpoint on an instruction with one of these. */
static bool has_segment_prefix(const ZydisDecodedInstruction *decoded)
{
	for (unsigned i = 0; i < decoded->raw.prefix_count; i++)
		if (memchr("\x26\x2e\x36\x3e", decoded->raw.prefixes[i].value, 4))
			return true;
	return false;
}

static void waypoint_read(const ZydisDecodedInstruction *decoded, struct instruction *out)
{
	unsigned first =
		decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? SHORT_BRANCH : LONG_BRANCH;

	out->is_traceable = !has_segment_prefix(decoded);
	if (out->kind == INSTRUCTION_RETURN)
		out->operand = (uint16_t)decoded->raw.imm[0].value.u;
	if (out->kind != INSTRUCTION_BRANCH)
		return;
	out->operand = TL_JUMP_ALWAYS + 1 + (decoded->opcode & CONDITION_MASK);
	out->is_traceable &= (decoded->opcode & ~CONDITION_MASK) == (int)first;
}

static void table_read(const ZydisDecodedInstruction *decoded, struct instruction *out)
{
	bool is_indexed = decoded->attributes & ZYDIS_ATTRIB_HAS_SIB &&
			  (decoded->raw.sib.index != NO_INDEX || decoded->raw.rex.X);
	unsigned scale = is_indexed ? 1U << decoded->raw.sib.scale : 0;

	if (decoded->mnemonic == ZYDIS_MNEMONIC_MOVSXD && scale == sizeof(int32_t))
		out->table = TABLE_DISTANCE;
	out->base = decoded->raw.modrm.rm + 8 * decoded->raw.rex.B;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_ADD && decoded->opcode == ADD_TO_OPERAND &&
	    decoded->raw.modrm.mod == IN_REGISTER)
		out->table = TABLE_SUM;
	if (out->kind != INSTRUCTION_INDIRECT)
		return;
	if (decoded->attributes & ZYDIS_ATTRIB_HAS_NOTRACK) {
		out->table = TABLE_CERTAIN;
	} else if (decoded->raw.modrm.mod == IN_REGISTER) {
		out->table = TABLE_REGISTER;
	} else if (scale * 8 == decoded->address_width) {
		out->table = TABLE_ADDRESS;
		if (!decoded->raw.modrm.mod && decoded->raw.sib.base == NO_BASE)
			out->array = (uint32_t)decoded->raw.disp.value;
	}
}

/* Two bytes of zeroes are an addition. */
static bool is_unlikely(const ZydisDecodedInstruction *decoded, const uint8_t *bytes)
{
	ZydisInstructionCategory category = decoded->meta.category;

	return (decoded->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED &&
		decoded->mnemonic != ZYDIS_MNEMONIC_HLT) ||
	       category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_IOSTRINGOP ||
	       decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
	       (category == ZYDIS_CATEGORY_RET && decoded->mnemonic != ZYDIS_MNEMONIC_RET) ||
	       (!bytes[0] && !bytes[1]);
}

/*
 * arch/x86/kernel/uprobes.c takes the opcode of an AVX instruction for a plain one. It refuses some
 * so, and emulates others as jumps or no-ops, which leaves them undone.
 */
static bool is_mistaken(const ZydisDecodedInstruction *decoded)
{
	static const uint8_t ranges[][2] = {
		{ 0x06, 0x07 }, { 0x0e, 0x0e }, { 0x16, 0x17 }, { 0x1e, 0x1f }, { 0x27, 0x27 },
		{ 0x2f, 0x2f }, { 0x37, 0x37 }, { 0x3f, 0x3f }, { 0x60, 0x62 }, { 0x6c, 0x7f },
		{ 0x82, 0x82 }, { 0x90, 0x90 }, { 0x9a, 0x9a }, { 0x9d, 0x9d }, { 0xc2, 0xc3 },
		{ 0xca, 0xcf }, { 0xd4, 0xd6 }, { 0xe4, 0xef }, { 0xf1, 0xf1 }, { 0xf4, 0xf4 },
		{ 0xfa, 0xfb }, { 0xff, 0xff },
	};

	if (decoded->encoding < ZYDIS_INSTRUCTION_ENCODING_XOP)
		return false;
	for (size_t i = 0; i < sizeof(ranges) / sizeof(*ranges); i++)
		if (decoded->opcode >= ranges[i][0] && decoded->opcode <= ranges[i][1])
			return true;
	return false;
}

/* A vector that is cleared, or filled from an integer, had no argument that the function uses. */
static enum instruction_harm harm_read(const ZydisDecoder *decoder, const void *bytes, size_t size,
				       unsigned *written)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;

	if (ZYAN_FAILED(ZydisDecoderDecodeFull(decoder, bytes, size, &decoded, operands)))
		return HARM_OTHER;
	if (!decoded.operand_count || !(operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		return HARM_NONE;
	if (operands->type != ZYDIS_OPERAND_TYPE_REGISTER)
		return HARM_OTHER;
	*written =
		ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operands->reg.value);
	if (ZydisRegisterGetClass(*written) == ZYDIS_REGCLASS_GPR64)
		return *written == ZYDIS_REGISTER_RAX ? HARM_NONE : HARM_UNUSED;
	for (int i = 1;
	     *written - ZYDIS_REGISTER_ZMM0 < VECTOR_ARGUMENTS && i < decoded.operand_count; i++)
		if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    ZydisRegisterGetClass(operands[i].reg.value) == ZYDIS_REGCLASS_XMM &&
		    (decoded.mnemonic != ZYDIS_MNEMONIC_VPXOR ||
		     operands[i].reg.value != operands->reg.value))
			return HARM_VECTOR;
	return HARM_NONE;
}

struct instruction instruction_decode(const void *bytes, size_t size, uint64_t address,
				      bool is_32_bit)
{
	struct instruction out = { .length = 1, .is_unlikely = true };
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;
	int64_t distance;

	ZydisDecoderInit(&decoder,
			 is_32_bit ? ZYDIS_MACHINE_MODE_LEGACY_32 : ZYDIS_MACHINE_MODE_LONG_64,
			 is_32_bit ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)))
		return out;
	out.kind = kind_of(&decoded);
	out.length = decoded.length;
	out.is_unlikely = is_unlikely(&decoded, bytes);
	out.is_mistaken = is_mistaken(&decoded);
	if (out.is_mistaken)
		out.harm = harm_read(&decoder, bytes, size, &out.written);
	table_read(&decoded, &out);
	if (out.kind >= INSTRUCTION_BRANCH)
		waypoint_read(&decoded, &out);
	distance = decoded.raw.imm[0].value.s;
	if (decoded.raw.imm[0].is_relative && (distance || decoded.raw.imm[0].size == 8))
		*(out.kind == INSTRUCTION_CALL ? &out.callee : &out.target) =
			address + out.length + distance;
	return out;
}

bool instruction_frame_is_bare(uint64_t dwarf_register, uint64_t offset, bool is_32_bit)
{
	return is_32_bit ? dwarf_register == DWARF_SP_I386 && offset == sizeof(uint32_t)
			 : dwarf_register == DWARF_SP && offset == sizeof(uint64_t);
}
