/* What an instruction does with the registers. */
#include "translator/arch/x86_64/decode.h"

bool decode_full(const void *bytes, size_t size, bool is_32_bit, struct decoded *out)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
			 is_32_bit ? ZYDIS_MACHINE_MODE_LEGACY_32 : ZYDIS_MACHINE_MODE_LONG_64,
			 is_32_bit ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(
		ZydisDecoderDecodeFull(&decoder, bytes, size, &out->instruction, out->operands));
}

int decode_register(ZydisRegister name)
{
	static const unsigned char general[] = { AX, CX, DX,  BX,  SP,	BP,  SI,  DI,
						 R8, R9, R10, R11, R12, R13, R14, R15 };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
		return general[whole - ZYDIS_REGISTER_RAX];
	if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM15)
		return XMM0 + (int)(whole - ZYDIS_REGISTER_ZMM0);
	if (name >= ZYDIS_REGISTER_ST0 && name <= ZYDIS_REGISTER_ST7)
		return ST0 + (int)(name - ZYDIS_REGISTER_ST0);
	return NO_REGISTER;
}

static bool is_register(const ZydisDecodedOperand *operand, int number)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       decode_register(operand->reg.value) == number;
}

/* Idioms that name a register whatever it holds: to clear or fill it, or to align the stack. */
static bool ignores_registers(const struct decoded *d)
{
	const ZydisDecodedOperand *last = d->operands + d->instruction.operand_count_visible;
	bool has_twins = d->instruction.operand_count_visible > 1 &&
			 last[-1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
			 last[-2].type == ZYDIS_OPERAND_TYPE_REGISTER &&
			 last[-1].reg.value == last[-2].reg.value;

	switch (d->instruction.mnemonic) {
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_CPUID:
		return true;
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_AND:
		return last[-1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
		       (uint8_t)(last[-1].imm.value.u + 1) < 2 &&
		       (last[-1].imm.value.u == 0 || (int32_t)last[-1].imm.value.s == -1);
	case ZYDIS_MNEMONIC_TEST:
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_IMUL:
	case ZYDIS_MNEMONIC_ADDSD:
	case ZYDIS_MNEMONIC_ADDSS:
	case ZYDIS_MNEMONIC_MULSD:
	case ZYDIS_MNEMONIC_MULSS:
		return false;
	default:
		return has_twins;
	}
}

/* Many vector instructions fill a part of a register, and take the rest from whichever is free. */
static bool only_merges(const struct decoded *d, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperand *last = d->operands + d->instruction.operand_count_visible - 1;

	if (decode_register(operand->reg.value) < XMM0 || operand >= last ||
	    d->instruction.meta.category == ZYDIS_CATEGORY_X87_ALU)
		return false;
	switch (d->instruction.mnemonic) {
	case ZYDIS_MNEMONIC_ADDSD:
	case ZYDIS_MNEMONIC_ADDSS:
	case ZYDIS_MNEMONIC_SUBSD:
	case ZYDIS_MNEMONIC_SUBSS:
	case ZYDIS_MNEMONIC_MULSD:
	case ZYDIS_MNEMONIC_MULSS:
	case ZYDIS_MNEMONIC_DIVSD:
	case ZYDIS_MNEMONIC_DIVSS:
	case ZYDIS_MNEMONIC_UCOMISD:
	case ZYDIS_MNEMONIC_UCOMISS:
	case ZYDIS_MNEMONIC_COMISD:
	case ZYDIS_MNEMONIC_COMISS:
		return false;
	default:
		return true;
	}
}

/* A load from elsewhere may be there only because the memory is volatile. */
static bool is_move_to(const struct decoded *d, int number)
{
	const ZydisDecodedOperand *source = &d->operands[1];

	return d->instruction.meta.category == ZYDIS_CATEGORY_DATAXFER &&
	       d->instruction.operand_count == 2 && is_register(d->operands, number) &&
	       source->actions == ZYDIS_OPERAND_ACTION_READ &&
	       (source->type != ZYDIS_OPERAND_TYPE_MEMORY ||
		decode_register(source->mem.base) == SP || decode_register(source->mem.base) == BP);
}

struct register_use x86_64_register_use(const void *bytes, size_t size, bool is_32_bit, int number)
{
	struct register_use use = { 0 };
	struct decoded d;
	bool is_idiom;

	if (!decode_full(bytes, size, is_32_bit, &d))
		return (struct register_use){ .touches = true, .reads = true, .writes = true };
	if (d.instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
		return use;
	is_idiom = ignores_registers(&d);
	for (unsigned i = 0; i < d.instruction.operand_count; i++) {
		const ZydisDecodedOperand *operand = &d.operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    (decode_register(operand->mem.base) == number ||
		     decode_register(operand->mem.index) == number))
			use.touches = use.reads = use.needs = true;
		if (!is_register(operand, number))
			continue;
		use.touches = true;
		use.reads |= !!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ);
		use.writes |= !!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
		use.needs |= operand->actions & ZYDIS_OPERAND_ACTION_READ && !is_idiom &&
			     !only_merges(&d, operand);
	}
	use.is_move = is_move_to(&d, number);
	return use;
}

struct memory_use x86_64_memory_use(const void *bytes, size_t size, bool is_32_bit)
{
	struct decoded d;

	if (!decode_full(bytes, size, is_32_bit, &d))
		return (struct memory_use){ .base = NO_REGISTER };
	for (unsigned i = 0; i < d.instruction.operand_count_visible; i++) {
		const ZydisDecodedOperand *operand = &d.operands[i];
		bool is_exact = operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && !operand->mem.index;

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
			return (struct memory_use){ decode_register(operand->mem.base),
						    operand->mem.disp.value,
						    is_exact ? operand->size / 8 : 0,
						    operand->actions &
							    ZYDIS_OPERAND_ACTION_MASK_READ };
	}
	return (struct memory_use){ .base = NO_REGISTER };
}
