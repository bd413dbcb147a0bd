/* Where control goes from one instruction, and whether a probe can be put on it. */
#include "abi/user_probe.h"
#include "translator/arch/x86_64/decode.h"

#include <string.h>

enum {
	DWARF_SP_I386 = 4,
	NO_OP = 0x90,
	SHORT_BRANCH = 0x70,
	LONG_BRANCH = 0x80, /* after 0x0f */
	CONDITION_MASK = 0x0f,
	ADD_TO_OPERAND = 0x01,
	IN_REGISTER = 3,
	NO_INDEX = 4,
	NO_BASE = 5,
};

static enum instruction_kind kind_of(const ZydisDecodedInstruction *decoded)
{
	if (decoded->mnemonic == ZYDIS_MNEMONIC_NOP || decoded->mnemonic == ZYDIS_MNEMONIC_INT3)
		return INSTRUCTION_PADDING;
	if (decoded->mnemonic == ZYDIS_MNEMONIC_UD2 || decoded->mnemonic == ZYDIS_MNEMONIC_HLT ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_INT)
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

static bool byte_is_among(uint8_t byte, const char *bytes)
{
	return byte && strchr(bytes, byte);
}

/*
 * The kernel's uprobes go by the first byte of an opcode. They refuse some, and tell nobody if the
 * file is not mapped yet. In a vector instruction they take others for a jump, a no-op or a return,
 * and so corrupt the program. They do the same with an exchange that differs from a no-op by its
 * prefix.
 */
static bool kernel_can_step(const ZydisDecodedInstruction *decoded)
{
	static const char prefixes[] = "\x26\x2e\x36\x3e\xf0";
	static const char refused[] = "\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61\x62"
				      "\x6c\x6d\x6e\x6f\x82\x9a\xcc\xcd\xce\xcf\xd4\xd5\xd6\xe4"
				      "\xe5\xe6\xe7\xea\xec\xed\xee\xef\xf1\xf4\xfa\xfb";
	static const char mistaken[] = "\x90\x9d\xc2\xc3\xca\xcb\xe8\xe9\xeb\xff";
	uint8_t opcode = decoded->opcode;

	for (unsigned i = 0; i < decoded->raw.prefix_count; i++)
		if (byte_is_among(decoded->raw.prefixes[i].value, prefixes))
			return false;
	if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
		return decoded->opcode_map != ZYDIS_OPCODE_MAP_DEFAULT ||
		       (!byte_is_among(opcode, refused) &&
			!(opcode == NO_OP && decoded->raw.rex.B));
	return !byte_is_among(opcode, refused) && !byte_is_among(opcode, mistaken) &&
	       (opcode & ~CONDITION_MASK) != SHORT_BRANCH;
}

static bool changes_only_vectors(const void *bytes, size_t size, bool is_32_bit)
{
	struct decoded d;

	if (!decode_full(bytes, size, is_32_bit, &d) ||
	    (d.instruction.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
	     d.instruction.mnemonic != ZYDIS_MNEMONIC_NOP))
		return false;
	for (unsigned i = 0; i < d.instruction.operand_count; i++) {
		ZydisRegisterClass class = d.operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER
						   ? ZydisRegisterGetClass(d.operands[i].reg.value)
						   : ZYDIS_REGCLASS_INVALID;

		if (d.operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
		    class != ZYDIS_REGCLASS_XMM && class != ZYDIS_REGCLASS_YMM &&
		    class != ZYDIS_REGCLASS_ZMM && class != ZYDIS_REGCLASS_MASK)
			return false;
	}
	return true;
}

static void waypoint_read(const ZydisDecodedInstruction *decoded, struct instruction *out)
{
	unsigned first =
		decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? SHORT_BRANCH : LONG_BRANCH;

	if (out->kind == INSTRUCTION_RETURN)
		out->operand = (uint16_t)decoded->raw.imm[0].value.u;
	if (out->kind == INSTRUCTION_BRANCH)
		out->operand = (decoded->opcode & ~CONDITION_MASK) == (int)first
				       ? TL_JUMP_ALWAYS + 1 + (decoded->opcode & CONDITION_MASK)
				       : CONDITION_UNKNOWN;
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

struct instruction x86_64_decode(const void *bytes, size_t size, uint64_t address, bool is_32_bit)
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
	table_read(&decoded, &out);
	waypoint_read(&decoded, &out);
	out.is_traceable = kernel_can_step(&decoded);
	out.is_skippable = !out.is_traceable && changes_only_vectors(bytes, size, is_32_bit);
	distance = decoded.raw.imm[0].value.s;
	if (decoded.raw.imm[0].is_relative && (distance || decoded.raw.imm[0].size == 8))
		*(out.kind == INSTRUCTION_CALL ? &out.callee : &out.target) =
			address + out.length + distance;
	return out;
}

bool x86_64_frame_is_bare(uint64_t dwarf_register, uint64_t offset, bool is_32_bit)
{
	return is_32_bit ? dwarf_register == DWARF_SP_I386 && offset == sizeof(uint32_t)
			 : dwarf_register == SP && offset == sizeof(uint64_t);
}
