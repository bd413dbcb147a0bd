#include "staprun/arch/machine.h"

#include <dwarf.h>

#include "staprun/arch/arch.h"

#define EVALUATION_DEPTH 16

/* The map is left out if it tells of more than there is. */
static void machine_take_map(struct machine *m)
{
	const struct tl_stack_map *map;
	u64 left;

	if (m->stack_bytes < sizeof(*map))
		return;
	left = m->stack_bytes -= sizeof(*map);
	map = (const void *)(m->stack + left);
	for (size_t i = 0; i < TL_SNAPSHOT_PIECES; i++)
		if (__builtin_sub_overflow(left, map->pieces[i].bytes, &left))
			return;
	m->map = map;
	m->goroutine = map->goroutine;
	m->stack_bytes = map->pieces[0].bytes;
}

void machine_init(struct machine *m, const struct tl_snapshot *snapshot, size_t stack_bytes)
{
	memcpy(m->registers, snapshot->registers, sizeof(m->registers));
	m->word_bytes = snapshot->word_bytes == sizeof(u32) ? sizeof(u32) : sizeof(u64);
	arch_number_registers(m);
	m->stack = snapshot->stack;
	m->stack_start = m->registers[m->sp];
	m->stack_bytes = stack_bytes;
	m->map = NULL;
	m->goroutine = (struct tl_goroutine){ 0 };
	if (snapshot->has_map)
		machine_take_map(m);
}

const u8 *machine_locate(const struct machine *m, u64 address)
{
	const u8 *copy = m->stack;

	for (size_t i = 0; i < TL_SNAPSHOT_PIECES; copy += m->map->pieces[i++].bytes) {
		u64 at = address - m->map->pieces[i].start, bytes = m->map->pieces[i].bytes;

		if (at < bytes && bytes - at >= m->word_bytes)
			return copy + at;
	}
	return NULL;
}

static bool register_read(const struct machine *m, u64 number, u64 offset, u64 *value)
{
	if (number >= TL_SNAPSHOT_REGISTERS)
		return false;
	*value = m->registers[number] + offset;
	return true;
}

/* For the operations that push a value and take none. */
static bool op_value(const struct machine *m, const Dwarf_Op *op, u64 frame, u64 *value)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_call_frame_cfa:
		*value = frame;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		return register_read(m, op->atom - DW_OP_breg0, op->number, value);
	case DW_OP_bregx:
		return register_read(m, op->number, op->number2, value);
	case DW_OP_regx:
		return register_read(m, op->number, 0, value);
	default:
		return false;
	}
}

static bool op_combine(u8 atom, u64 *left, u64 right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (s64)*left >= (s64)right;
		return true;
	default:
		return false;
	}
}

/* Applies an operation that takes operands. Returns the new depth, or 0 if it cannot. */
static size_t op_apply(const struct machine *m, const Dwarf_Op *op, u64 *stack, size_t depth)
{
	u64 *top = &stack[depth - 1];

	switch (op->atom) {
	case DW_OP_plus_uconst:
		*top += op->number;
		return depth;
	case DW_OP_deref:
		return machine_read(m, *top, top) ? depth : 0;
	case DW_OP_stack_value:
		return depth;
	case DW_OP_drop:
		return depth - 1;
	default:
		return depth > 1 && op_combine(op->atom, top - 1, *top) ? depth - 1 : 0;
	}
}

bool machine_evaluate(const struct machine *m, const Dwarf_Op *ops, size_t count, u64 frame,
		      u64 *result)
{
	u64 stack[EVALUATION_DEPTH];
	size_t depth = 0;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (depth < EVALUATION_DEPTH && op_value(m, op, frame, &stack[depth]))
			depth++;
		else if (!depth || !(depth = op_apply(m, op, stack, depth)))
			return false;
	}
	if (depth)
		*result = stack[depth - 1];
	return depth;
}
