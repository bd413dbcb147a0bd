/* Go's conventions, as its abi-internal.md has them. ABI0 is the same with no registers. */
#include "translator/arch/x86_64/x86_64.h"
#include "translator/location/pieces.h"

enum {
	VECTORS = 15
};

static const unsigned char integer_registers[] = { AX, BX, CX, DI, SI, R8, R9, R10, R11 };

struct assignment {
	struct unit *u;
	int regs;
	bool is_32_bit, has_registers;
	unsigned integers, vectors;
	uint64_t stack;
};

static uint64_t word_of(const struct assignment *a)
{
	return a->is_32_bit ? I386_WORD : WORD;
}

/* Returns where it starts. */
static uint64_t room_take(const struct assignment *a, uint64_t *end, uint64_t size,
			  uint64_t alignment)
{
	uint64_t start = round_up(*end, MIN(alignment, word_of(a)));

	*end = start + size;
	return start;
}

/* Each leaf has a register of its own, or else the whole value goes on the stack. */
static bool registers_assign(struct assignment *a, const struct shape *shape, struct location *out)
{
	struct location whole = { .kind = LOCATION_PIECES };
	unsigned integers = a->integers, vectors = a->vectors;

	if (!a->has_registers || !shape->size || shape->has_array || shape->is_crowded)
		return false;
	for (const struct leaf *leaf = shape->leaves; leaf < shape->leaves + shape->count; leaf++) {
		bool is_integer = leaf->kind == LEAF_INTEGER;

		if (is_integer ? integers == G_N_ELEMENTS(integer_registers) : vectors == VECTORS)
			return false;
		pieces_place(a->u, &whole, leaf->offset,
			     register_locate_user(a->u, a->regs,
						  is_integer ? integer_registers[integers++]
							     : XMM0 + vectors++),
			     leaf->size);
	}
	a->integers = integers;
	a->vectors = vectors;
	*out = pieces_simplify(whole, shape->size);
	return true;
}

uint64_t x86_64_assign_go(struct unit *u, const struct signature *signature, int first_result,
			  bool has_registers, int regs, struct location *out)
{
	struct assignment a = { .u = u,
				.regs = regs,
				.is_32_bit = signature->is_32_bit,
				.has_registers = has_registers };
	uint64_t spilled = 0;

	for (int i = 0; i < signature->parameters.count; i++) {
		const struct shape *shape = signature->parameters.items[i];
		/* By the time of the results, the return address has gone. */
		uint64_t start = i < first_result ? word_of(&a) : 0;

		if (i == first_result) {
			a.integers = a.vectors = 0;
			room_take(&a, &a.stack, 0, WORD);
		}
		if (!registers_assign(&a, shape, &out[i])) {
			start += room_take(&a, &a.stack, shape->size, shape->alignment);
			out[i] = register_pointee(u, regs, SP, (int64_t)start, a.is_32_bit);
		} else if (i < first_result) {
			room_take(&a, &spilled, shape->size, shape->alignment);
		}
	}
	return room_take(&a, &a.stack, 0, WORD) + room_take(&a, &spilled, 0, WORD);
}
