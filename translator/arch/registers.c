#include "translator/arch/registers.h"

#include "translator/location/pieces.h"
#include "translator/tree/tree.h"

enum {
	WORD = sizeof(uint64_t)
};

uint64_t register_offset(const struct arch *arch, unsigned number)
{
	return (uint64_t)arch->registers->saved_words[number] * WORD;
}

unsigned register_from_dwarf(const struct arch *arch, unsigned number, bool is_32_bit)
{
	return is_32_bit ? arch->registers->from_32_bit(number) : number;
}

bool register_is_general(const struct arch *arch, unsigned number)
{
	return number < arch->registers->general_count;
}

struct location register_locate(struct unit *u, int regs, unsigned number)
{
	if (!register_is_general(u->arch, number))
		return location_invalid(u, "it is in a register that probes cannot read");
	return location_in_frame(u, NULL, regs, register_offset(u->arch, number));
}

struct location register_locate_user(struct unit *u, int regs, unsigned number)
{
	const struct arch_registers *registers = u->arch->registers;
	struct location halves = { 0 };

	if (number < registers->first_vector || number >= registers->count)
		return register_locate(u, regs, number);
	for (int64_t at = 0; at < registers->vector_bytes; at += WORD) {
		struct range none = { 0 };
		struct expr *place =
			expr_number(u, none, (int64_t)number * registers->vector_bytes + at);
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
	struct expr *address = pieces_read(u, &pointer, 0, is_32_bit ? sizeof(uint32_t) : WORD,
					   (struct range){ 0 });

	return location_memory(NULL, SPACE_USER, expr_with(u, OP_ADD, address, offset));
}

static int register_saved_at(const struct arch *arch, uint64_t offset)
{
	for (unsigned number = 0; register_is_general(arch, number); number++)
		if (arch->registers->saved_words[number] == offset / WORD)
			return (int)number;
	return NO_REGISTER;
}

int register_loaded(const struct arch *arch, const struct expr *load, unsigned *offset)
{
	const struct expr *address = load->args.items[0];
	uint64_t at;

	if (load->access.space == SPACE_VECTOR) {
		*offset = address->number % arch->registers->vector_bytes;
		return (int)(address->number / arch->registers->vector_bytes);
	}
	if (load->access.space != SPACE_FRAME)
		return NO_REGISTER;
	at = address->kind == EXPR_BINARY ? address->args.items[1]->number : 0;
	*offset = at % WORD;
	return register_saved_at(arch, at);
}

static uint64_t set_of(int number)
{
	return number == NO_REGISTER ? 0 : (uint64_t)1 << number;
}

struct loads {
	const struct arch *arch;
	uint64_t set;
};

static void load_note(struct expr *e, void *data)
{
	struct loads *loads = data;
	unsigned offset;

	if (e->kind == EXPR_LOAD)
		loads->set |= set_of(register_loaded(loads->arch, e, &offset));
}

uint64_t registers_of(const struct arch *arch, const struct location *location)
{
	struct loads loads = { arch, 0 };

	if (location->kind == LOCATION_MEMORY && location->space == SPACE_FRAME)
		return set_of(register_saved_at(arch, location->bit_offset / 8));
	expr_walk(location->expr, &(struct visitor){ .after_expr = load_note, .data = &loads });
	list_each(piece, &location->pieces)
		loads.set |= registers_of(arch, piece);
	return loads.set;
}
