/* How a handler reaches the registers of what it interrupted. */
#include "translator/arch/x86_64/registers.h"

#include "translator/arch/convention.h"
#include "translator/location/pieces.h"
#include "translator/tree/tree.h"

#include <glib.h>

const unsigned register_stack = SP, register_frame = BP;

/* Which word of struct pt_regs holds each. The layout is part of the ptrace interface. */
static const unsigned char saved_words[] = {
	[R15] = 0, [R14] = 1, [R13] = 2, [R12] = 3, [BP] = 4,  [BX] = 5,
	[R11] = 6, [R10] = 7, [R9] = 8,	 [R8] = 9,  [AX] = 10, [CX] = 11,
	[DX] = 12, [SI] = 13, [DI] = 14, [IP] = 16, [SP] = 19,
};

struct location register_locate(struct unit *u, int regs, unsigned number)
{
	if (!register_is_general(number))
		return location_invalid(u, "it is in a register that probes cannot read");
	return location_in_frame(u, NULL, regs, (uint64_t)saved_words[number] * WORD);
}

struct location register_locate_user(struct unit *u, int regs, unsigned number)
{
	struct location halves = { 0 };

	if (number < XMM0 || number >= REGISTER_COUNT)
		return register_locate(u, regs, number);
	for (int64_t at = 0; at < TL_VECTOR_BYTES; at += WORD) {
		struct range none = { 0 };
		struct expr *place = expr_number(u, none, (int64_t)number * TL_VECTOR_BYTES + at);
		struct expr *load = expr_make(u, EXPR_LOAD, none, place, NULL);

		load->access = (struct access){ SPACE_VECTOR, WORD, false };
		load->type = place->type = TYPE_LONG;
		location_add_piece(u, &halves, location_value(NULL, load), WORD * 8);
	}
	return halves;
}

struct location register_pointee(struct unit *u, int regs, unsigned number, int64_t offset,
				 bool is_32_bit)
{
	struct location pointer = register_locate(u, regs, number);
	struct expr *address =
		pieces_read(u, &pointer, 0, is_32_bit ? I386_WORD : WORD, (struct range){ 0 });

	return location_memory(NULL, SPACE_USER, expr_with(u, OP_ADD, address, offset));
}

unsigned register_from_i386(unsigned number)
{
	static const unsigned char wide[] = { AX, CX, DX, BX, SP, BP, SI, DI, IP };
	const unsigned first_vector = 21, vectors = 8;

	if (number - first_vector < vectors)
		return XMM0 + number - first_vector;
	return number < G_N_ELEMENTS(wide) ? wide[number] : REGISTER_COUNT;
}

bool register_is_general(unsigned number)
{
	return number < G_N_ELEMENTS(saved_words);
}

bool register_is_stacked(unsigned number)
{
	return number >= ST0;
}

static int register_saved_at(uint64_t offset)
{
	for (unsigned number = 0; number < G_N_ELEMENTS(saved_words); number++)
		if (saved_words[number] == offset / WORD)
			return (int)number;
	return NO_REGISTER;
}

int register_loaded(const struct expr *load, unsigned *offset)
{
	const struct expr *address = load->args.items[0];
	uint64_t at;

	if (load->access.space == SPACE_VECTOR) {
		*offset = address->number % TL_VECTOR_BYTES;
		return (int)(address->number / TL_VECTOR_BYTES);
	}
	if (load->access.space != SPACE_FRAME)
		return NO_REGISTER;
	at = address->kind == EXPR_BINARY ? address->args.items[1]->number : 0;
	*offset = at % WORD;
	return register_saved_at(at);
}

static uint64_t set_of(int number)
{
	return number == NO_REGISTER ? 0 : (uint64_t)1 << number;
}

static void load_note(struct expr *e, void *set)
{
	unsigned offset;

	if (e->kind == EXPR_LOAD)
		*(uint64_t *)set |= set_of(register_loaded(e, &offset));
}

uint64_t registers_of(const struct location *location)
{
	uint64_t set = 0;

	if (location->kind == LOCATION_MEMORY && location->space == SPACE_FRAME)
		return set_of(register_saved_at(location->bit_offset / 8));
	expr_walk(location->expr, &(struct visitor){ .after_expr = load_note, .data = &set });
	list_each(piece, &location->pieces)
		set |= registers_of(piece);
	return set;
}
