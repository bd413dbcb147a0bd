/*
 * Follows the moves by which a prologue puts its parameters in their places. Whatever any other
 * instruction writes becomes unknown.
 */
#include "translator/arch/provenance.h"
#include "translator/arch/x86_64/decode.h"
#include "translator/dwarf/die.h"

#include <string.h>

enum {
	MOST_STEPS = 2000
};

G_STATIC_ASSERT((int)REGISTER_COUNT <= (int)TRACKED_REGISTERS);

struct follower {
	struct provenance *p;
	const struct code_point *function;
	uint64_t at, next, end;
	uint64_t doubt_end; /* instructions before this may have been skipped, or repeated */
	struct decoded d;
};

struct value {
	struct byte bytes[TRACKED_BYTES];
	unsigned size;
};

static struct byte constant_make(uint64_t number)
{
	return (struct byte){ BYTE_CONSTANT, .offset = (uint8_t)number };
}

static struct address register_address(struct follower *f, int number)
{
	return provenance_address(f->p, f->p->registers[number]);
}

static struct address operand_address(struct follower *f, const ZydisDecodedOperand *operand)
{
	int base = decode_register(operand->mem.base);
	struct address address = { .base = -1 };

	if (base != NO_REGISTER && !operand->mem.index &&
	    operand->mem.segment != ZYDIS_REGISTER_FS && operand->mem.segment != ZYDIS_REGISTER_GS)
		address = register_address(f, base);
	address.offset += operand->mem.disp.value;
	return address;
}

/* NULL unless it is a register that is followed. */
static struct byte *operand_bytes(struct follower *f, const ZydisDecodedOperand *operand)
{
	ZydisRegister name = operand->reg.value;
	int number =
		operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? decode_register(name) : NO_REGISTER;

	if (number == NO_REGISTER)
		return NULL;
	return f->p->registers[number] + (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH);
}

static struct value value_read(struct follower *f, const ZydisDecodedOperand *operand)
{
	struct value v = { .size = MIN(operand->size / 8U, TRACKED_BYTES) };
	const struct byte *bytes = operand_bytes(f, operand);

	if (bytes) {
		memcpy(v.bytes, bytes, v.size * sizeof(*bytes));
	} else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		struct address address = operand_address(f, operand);

		for (unsigned i = 0; i < v.size; i++, address.offset++)
			v.bytes[i] = provenance_load(f->p, address);
	} else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		v.size = WORD;
		for (unsigned i = 0; i < v.size; i++)
			v.bytes[i] = constant_make(operand->imm.value.u >> 8 * i);
	}
	return v;
}

static void memory_write(struct follower *f, struct address address, const struct value *v,
			 unsigned size)
{
	for (unsigned i = 0; i < size; i++, address.offset++)
		provenance_store(f->p, address, i < v->size ? v->bytes[i] : (struct byte){ 0 });
}

/* What the value is too short for becomes unknown. */
static void value_write(struct follower *f, const ZydisDecodedOperand *operand, struct value v)
{
	struct byte *bytes = operand_bytes(f, operand);
	unsigned size = operand->size / 8;
	int number;

	if (f->at < f->doubt_end)
		v.size = 0;
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		memory_write(f, operand_address(f, operand), &v, size);
	if (!bytes)
		return;
	number = decode_register(operand->reg.value);
	if (size >= I386_WORD || number >= XMM0)
		provenance_forget(f->p, number);
	else
		memset(bytes, 0, size * sizeof(*bytes));
	memcpy(bytes, v.bytes, MIN(size, v.size) * sizeof(*bytes));
	for (unsigned i = size; number < XMM0 && size == I386_WORD && v.size && i < WORD; i++)
		bytes[i] = constant_make(0);
}

static struct value address_value(struct follower *f, struct address address)
{
	struct value v = { .size = address.base < 0 ? 0 : f->p->word };

	provenance_point(f->p, v.bytes, address);
	return v;
}

/* Returns the new top. */
static struct address stack_move(struct follower *f, int64_t distance)
{
	struct address top = register_address(f, SP);

	top.offset += distance;
	provenance_point(f->p, f->p->registers[SP], top);
	if (f->at < f->doubt_end)
		provenance_forget(f->p, SP);
	return top;
}

static bool value_is_constant(const struct follower *f, const struct value *v, int64_t *number)
{
	uint64_t bits = 0;

	for (unsigned i = 0; i < f->p->word; i++) {
		if (v->bytes[i].kind != BYTE_CONSTANT)
			return false;
		bits |= (uint64_t)v->bytes[i].offset << 8 * i;
	}
	*number = f->p->is_32_bit ? (int32_t)bits : (int64_t)bits;
	return true;
}

static bool byte_is_zero(struct byte byte)
{
	return byte.kind == BYTE_CONSTANT && !byte.offset;
}

static struct byte bytes_combine(ZydisMnemonic mnemonic, struct byte left, struct byte right)
{
	if (mnemonic == ZYDIS_MNEMONIC_OR)
		return byte_is_zero(left) ? right : byte_is_zero(right) ? left : (struct byte){ 0 };
	if (byte_is_zero(left) || byte_is_zero(right))
		return constant_make(0);
	if (right.kind != BYTE_CONSTANT || left.kind == BYTE_CONSTANT)
		return (struct byte){ 0 };
	left.cleared |= ~right.offset;
	return left;
}

/* What an instruction with two operands leaves in the first. Its size is 0 if that is unknown. */
static struct value result_find(struct follower *f)
{
	ZydisMnemonic mnemonic = f->d.instruction.mnemonic;
	struct value left = value_read(f, &f->d.operands[0]),
		     right = value_read(f, &f->d.operands[1]);
	struct value out = { .size = left.size };
	struct address address;
	int64_t number;

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_MOVD:
	case ZYDIS_MNEMONIC_VMOVD:
	case ZYDIS_MNEMONIC_MOVQ:
	case ZYDIS_MNEMONIC_VMOVQ:
	case ZYDIS_MNEMONIC_MOVSS:
	case ZYDIS_MNEMONIC_VMOVSS:
	case ZYDIS_MNEMONIC_MOVSD:
	case ZYDIS_MNEMONIC_VMOVSD:
	case ZYDIS_MNEMONIC_MOVLPS:
	case ZYDIS_MNEMONIC_VMOVLPS:
	case ZYDIS_MNEMONIC_MOVLPD:
	case ZYDIS_MNEMONIC_VMOVLPD:
	case ZYDIS_MNEMONIC_MOVAPS:
	case ZYDIS_MNEMONIC_VMOVAPS:
	case ZYDIS_MNEMONIC_MOVAPD:
	case ZYDIS_MNEMONIC_VMOVAPD:
	case ZYDIS_MNEMONIC_MOVUPS:
	case ZYDIS_MNEMONIC_VMOVUPS:
	case ZYDIS_MNEMONIC_MOVUPD:
	case ZYDIS_MNEMONIC_VMOVUPD:
	case ZYDIS_MNEMONIC_MOVDQA:
	case ZYDIS_MNEMONIC_VMOVDQA:
	case ZYDIS_MNEMONIC_MOVDQU:
	case ZYDIS_MNEMONIC_VMOVDQU:
		return right;
	case ZYDIS_MNEMONIC_MOVZX:
		for (unsigned i = 0; i < out.size; i++)
			out.bytes[i] = i < right.size ? right.bytes[i] : constant_make(0);
		return out;
	case ZYDIS_MNEMONIC_LEA:
		return address_value(f, operand_address(f, &f->d.operands[1]));
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		if (!value_is_constant(f, &right, &number))
			break;
		address = provenance_address(f->p, left.bytes);
		address.offset += mnemonic == ZYDIS_MNEMONIC_ADD ? number : -number;
		return address_value(f, address);
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_OR:
		/* To align the stack gives a new base. */
		if (operand_bytes(f, f->d.operands) == f->p->registers[SP])
			break;
		for (unsigned i = 0; i < out.size; i++)
			out.bytes[i] = bytes_combine(mnemonic, left.bytes[i], right.bytes[i]);
		return out;
	case ZYDIS_MNEMONIC_SHL:
	case ZYDIS_MNEMONIC_SHR:
		if (!value_is_constant(f, &right, &number) || number % 8 || number / 8 >= out.size)
			break;
		for (unsigned i = 0; i < out.size; i++) {
			uint64_t from = i + (mnemonic == ZYDIS_MNEMONIC_SHR ? number : -number) / 8;

			out.bytes[i] = from < out.size ? left.bytes[from] : constant_make(0);
		}
		return out;
	default:
		break;
	}
	return (struct value){ 0 };
}

static void plain_follow(struct follower *f)
{
	const ZydisDecodedInstruction *instruction = &f->d.instruction;
	int64_t size = instruction->operand_width / 8;
	struct value v = { 0 };

	if (instruction->mnemonic == ZYDIS_MNEMONIC_PUSH) {
		v = value_read(f, f->d.operands);
		/* A register is also pushed only to make room, whatever it holds. */
		v.size = v.bytes->kind == BYTE_SUM ? v.size : 0;
		memory_write(f, stack_move(f, -size), &v, size);
		return;
	}
	if (instruction->mnemonic == ZYDIS_MNEMONIC_POP) {
		stack_move(f, size);
		value_write(f, f->d.operands, v);
		return;
	}
	if (instruction->operand_count_visible == 2)
		v = result_find(f);
	for (unsigned i = 0; i < instruction->operand_count; i++)
		if (f->d.operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			value_write(f, &f->d.operands[i], i ? (struct value){ 0 } : v);
}

static bool decode_at(const struct follower *f, uint64_t address, struct decoded *out)
{
	/* A section may end sooner than the longest instruction would. */
	for (size_t size = ZYDIS_MAX_INSTRUCTION_LENGTH; size; size--) {
		const char *bytes = debug_code(f->function->debug, address, size);

		if (bytes)
			return decode_full(bytes, size, f->p->is_32_bit, out);
	}
	return false;
}

/* 0 unless it is direct. */
static uint64_t target_find(const struct follower *f)
{
	return f->d.operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE
		       ? f->next + f->d.operands->imm.value.s
		       : 0;
}

/* How 32-bit code finds its own address: a function that only loads its return address. */
static int thunk_register(const struct follower *f, uint64_t target)
{
	struct decoded load, next;

	if (decode_at(f, target, &load) && load.instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
	    load.operands->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	    decode_at(f, target + load.instruction.length, &next) &&
	    next.instruction.mnemonic == ZYDIS_MNEMONIC_RET)
		return decode_register(load.operands->reg.value);
	return NO_REGISTER;
}

static void call_follow(struct follower *f)
{
	uint64_t kept = x86_64_convention.kept[f->p->is_32_bit];
	uint64_t target = target_find(f);
	const struct debug_symbol *callee = debug_symbol_at(f->function->debug, target);
	int thunk = target ? thunk_register(f, target) : NO_REGISTER;

	if (target == f->next)
		stack_move(f, -(int64_t)f->p->word);
	else if (thunk != NO_REGISTER)
		provenance_forget(f->p, thunk);
	else if (!callee || !strstr(callee->name, "rust_probestack"))
		for (int number = 0; number < REGISTER_COUNT; number++)
			if (!(kept >> number & 1))
				provenance_forget(f->p, number);
}

/* The only loop in a prologue touches each page of a large frame, until two registers are equal. */
static bool loop_follow(struct follower *f, uint64_t start)
{
	uint64_t branch = f->at, next = f->next;

	if (f->d.instruction.mnemonic != ZYDIS_MNEMONIC_JNZ || start < f->function->address)
		return false;
	f->doubt_end = branch;
	for (f->at = start; f->at < branch; f->at += f->d.instruction.length) {
		if (!decode_at(f, f->at, &f->d) || f->d.instruction.meta.branch_type)
			return false;
		plain_follow(f);
	}
	f->next = next;
	if (f->d.instruction.mnemonic != ZYDIS_MNEMONIC_CMP ||
	    operand_bytes(f, f->d.operands) != f->p->registers[SP])
		return false;
	value_write(f, f->d.operands, value_read(f, &f->d.operands[1]));
	return true;
}

static bool step_follow(struct follower *f)
{
	uint64_t target = target_find(f);

	switch (f->d.instruction.meta.category) {
	case ZYDIS_CATEGORY_RET:
		return false;
	case ZYDIS_CATEGORY_CALL:
		call_follow(f);
		return true;
	case ZYDIS_CATEGORY_UNCOND_BR:
		f->next = target;
		return target > f->at && f->at >= f->doubt_end;
	case ZYDIS_CATEGORY_COND_BR:
		if (target <= f->at)
			return loop_follow(f, target);
		/* One that goes beyond the end is not on the way there. */
		if (target <= f->end)
			f->doubt_end = MAX(f->doubt_end, target);
		return true;
	default:
		plain_follow(f);
		return true;
	}
}

bool x86_64_prologue_follow(struct provenance *p, const struct code_point *function, uint64_t end)
{
	struct follower f = { .p = p, .function = function, .at = function->address, .end = end };

	for (int steps = 0; f.at < end && steps < MOST_STEPS; steps++, f.at = f.next) {
		if (!decode_at(&f, f.at, &f.d))
			return false;
		f.next = f.at + f.d.instruction.length;
		if (!step_follow(&f))
			return false;
	}
	return f.at == end;
}
