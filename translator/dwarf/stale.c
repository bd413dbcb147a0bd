/*
 * An optimizer may move a statement's store down among the instructions of later ones, and still
 * say that the variable is in that place meanwhile. A debugger then shows what was there before.
 */
#include "translator/dwarf/compiler.h"
#include "translator/dwarf/die.h"
#include "translator/location/pieces.h"
#include "translator/tree/tree.h"

enum {
	MOST_STEPS = 200,
	MOST_BYTES = 1024,
};

#define STALE "the function has yet to store it"

/* The instructions from a point on, as far as the next jump. */
struct run {
	const struct code_point *point;
	bool has_list; /* the variable does */
	uint64_t at, end;
	const char *bytes;
	unsigned length, steps;
};

static bool run_next(struct run *r)
{
	struct instruction instruction;

	r->at += r->length;
	r->bytes += r->length;
	if (r->at >= r->end || r->steps++ == MOST_STEPS)
		return false;
	instruction = r->point->debug->arch->code->decode(r->bytes, r->end - r->at, r->at,
							  r->point->compiler.is_32_bit);
	r->length = instruction.length;
	return instruction.kind <= INSTRUCTION_CALL;
}

/* Whether the instruction in hand is of a statement that was over before the point's. */
static bool is_overdue(const struct run *r)
{
	Dwarf_Die unit = unit_lines(*dwarf_diecu(r->point->die, &unit, NULL, NULL));
	Dwarf_Lines *rows;
	const char *file;
	Dwarf_Line *row;
	size_t count;
	int line = 0;

	row = dwarf_getsrc_die(&unit, r->at);
	if (!row || dwarf_lineno(row, &line) || dwarf_getsrclines(&unit, &rows, &count))
		return false;
	file = dwarf_linesrc(row, NULL, NULL);
	if (line >= r->point->line && !g_strcmp0(file, r->point->file))
		return false;
	/* The step of a loop comes after its body. Gcc marks its start with a row of no length. */
	for (size_t i = row_search(rows, count, r->point->address + 1);
	     r->point->compiler.maker == MAKER_GCC && !r->has_list && i + 1 < count &&
	     row_address(rows, i) <= r->at;
	     i++)
		if (row_statement(dwarf_onesrcline(rows, i), file) == line &&
		    row_address(rows, i + 1) == row_address(rows, i))
			return false;
	return true;
}

static bool register_is_stale(struct run r, int number)
{
	while (run_next(&r)) {
		struct register_use use = r.point->debug->arch->code->register_use(
			r.bytes, r.end - r.at, r.point->compiler.is_32_bit, number);

		if (use.needs || use.writes)
			return !use.needs && is_overdue(&r);
	}
	return false;
}

/* Gcc may miss the overwriting of a pair of registers that a parameter came in. */
static bool is_overwritten_pair(const struct code_point *point, Dwarf_Die *variable,
				const struct location *whole, const struct location *piece)
{
	Dwarf_Op *first, *current;
	Dwarf_Attribute attribute;
	size_t count;

	return dwarf_tag(variable) == DW_TAG_formal_parameter && whole->pieces.count == 2 &&
	       piece->kind == LOCATION_MEMORY && piece->space == SPACE_FRAME &&
	       die_expression(variable, DW_AT_location, &attribute) &&
	       dwarf_getlocation_addr(&attribute, point->symbol->address, &first, &count, 1) > 0 &&
	       dwarf_getlocation_addr(&attribute, point->address, &current, &count, 1) > 0 &&
	       first == current &&
	       register_writes(point, __builtin_ctzll(registers_of(point->debug->arch, piece)));
}

enum fate {
	FATE_UNSEEN,
	FATE_FRESH,
	FATE_STALE,
};

/* Whether an earlier instruction names this byte of an object, or takes an address in it. */
static bool may_be_filled(const struct run *r, struct frame_place start, int64_t byte, int64_t size)
{
	const struct arch *arch = r->point->debug->arch;
	uint64_t first = r->point->symbol->address, length = r->point->address - first;
	const char *bytes = debug_code(r->point->debug, first, r->end - first);
	bool is_32_bit = r->point->compiler.is_32_bit;

	for (uint64_t at = 0; bytes && at < length;
	     at += arch->code->decode(bytes + at, length - at, first + at, is_32_bit).length) {
		struct memory_use use = arch->code->memory_use(bytes + at, length - at, is_32_bit);
		struct frame_place place;
		int64_t offset;

		if (use.base == NO_REGISTER)
			continue;
		place = frame_place_find(r->point, first + at, use.base, use.offset);
		offset = place.offset - start.offset;
		if (place.base == start.base &&
		    (use.size ? offset <= byte && byte < offset + use.size
			      : offset >= 0 && offset < size))
			return true;
	}
	return start.base == FRAME_ADDRESS && start.offset >= 0;
}

/* Each byte's is settled by the next instruction that names it. Returns whether any is stale. */
static bool fates_find(struct run r, struct frame_place start, enum fate *fates, int64_t size)
{
	const struct arch *arch = r.point->debug->arch;
	bool found = false;

	while (run_next(&r)) {
		struct memory_use use =
			arch->code->memory_use(r.bytes, r.end - r.at, r.point->compiler.is_32_bit);
		struct frame_place place;
		int64_t first;
		bool is_stale;

		if (!use.size || (use.base != (int)arch->registers->stack &&
				  use.base != (int)arch->registers->frame))
			continue;
		place = frame_place_find(r.point, r.at, use.base, use.offset);
		first = place.offset - start.offset;
		if (place.base != start.base || first >= size || first + use.size <= 0)
			continue;
		is_stale = !use.reads &&
			   (is_overdue(&r) || !may_be_filled(&r, start, MAX(first, 0), size));
		for (int64_t i = MAX(first, 0); i < MIN(first + use.size, size); i++) {
			if (fates[i] == FATE_UNSEEN)
				fates[i] = is_stale ? FATE_STALE : FATE_FRESH;
			found |= fates[i] == FATE_STALE;
		}
	}
	return found;
}

static struct location memory_check(const struct run *r, struct location location, uint64_t size)
{
	struct frame_place start = frame_place_of(r->point, &location);
	struct unit *u = r->point->debug->types.unit;
	enum fate fates[MOST_BYTES] = { 0 };
	uint64_t count = MIN(size, MOST_BYTES);
	struct location whole = { 0 };

	if (start.base == NO_REGISTER || !fates_find(*r, start, fates, (int64_t)count))
		return location;
	for (uint64_t first = 0, end = 0; first < count; first = end) {
		bool is_stale = fates[first] == FATE_STALE;

		while (end < count && (fates[end] == FATE_STALE) == is_stale)
			end++;
		pieces_append(u, &whole, is_stale ? location_invalid(u, STALE) : location,
			      first * 8, (end - first) * 8);
	}
	return pieces_simplify(whole, size);
}

struct loads {
	const struct run *run;
	bool is_stale;
};

static void load_check(struct expr *e, void *data)
{
	enum fate fates[sizeof(uint64_t)] = { 0 };
	struct loads *loads = data;
	struct location source;
	struct frame_place place;

	if (e->kind != EXPR_LOAD)
		return;
	source = location_memory(NULL, e->access.space, e->args.items[0]);
	place = frame_place_of(loads->run->point, &source);
	loads->is_stale |=
		place.base != NO_REGISTER && fates_find(*loads->run, place, fates, e->access.size);
}

static struct location piece_check(const struct run *r, struct location piece, uint64_t size)
{
	struct loads loads = { r, false };

	expr_walk(piece.expr, &(struct visitor){ .after_expr = load_check, .data = &loads });
	return loads.is_stale ? location_invalid(r->point->debug->types.unit, STALE)
			      : memory_check(r, piece, size);
}

/* Those that it takes, besides the ones that point into the frame. */
static uint64_t other_registers(const struct code_point *point, const struct location *location)
{
	const struct arch *arch = point->debug->arch;
	uint64_t registers =
		registers_of(arch, location) & ~((uint64_t)1 << arch->registers->stack);

	if (registers >> arch->registers->frame & 1 &&
	    frame_place_find(point, point->address, (int)arch->registers->frame, 0).base !=
		    NO_REGISTER)
		registers &= ~((uint64_t)1 << arch->registers->frame);
	return registers;
}

/*
 * It names the register that has the address at some time, as if it always did. One that brings
 * parameters may start with another's, and any other has to have been loaded just once.
 */
bool pointer_is_lost(const struct code_point *point, Dwarf_Die *variable,
		     const struct location *location)
{
	uint64_t registers = other_registers(point, location);
	struct code_point last = *point;

	if (!registers || location->kind != LOCATION_MEMORY || location->space != SPACE_USER ||
	    dwarf_tag(variable) != DW_TAG_formal_parameter || point->inlined ||
	    die_has_list(variable))
		return false;
	if (!(point->debug->arch->convention->inputs[point->compiler.is_32_bit] & registers))
		return register_writes(point, __builtin_ctzll(registers)) != 1;
	last.address = point->symbol->address + point->symbol->size;
	return register_writes(&last, __builtin_ctzll(registers));
}

struct location stale_parts_drop(const struct code_point *point, Dwarf_Die *variable,
				 struct location location, uint64_t size)
{
	struct run r = { .point = point,
			 .has_list = die_has_list(variable),
			 .at = point->address,
			 .end = point->symbol->address + point->symbol->size };
	uint64_t registers = r.has_list ? 0 : other_registers(point, &location);
	struct unit *u = point->debug->types.unit;
	struct location whole = { 0 };

	r.bytes = debug_code(point->debug, r.at, r.end - r.at);
	if (!r.bytes || !registers_of(point->debug->arch, &location) || function_is_plain(point))
		return location;
	for (int number = 0; registers >> number; number++)
		if (registers >> number & 1 && register_is_stale(r, number))
			return location_invalid(u, STALE);
	if (location.kind != LOCATION_PIECES)
		return piece_check(&r, location, size);
	list_each(piece, &location.pieces)
		pieces_append(u, &whole,
			      r.point->compiler.maker == MAKER_GCC &&
					      is_overwritten_pair(point, variable, &location, piece)
				      ? location_invalid(u, REUSED)
				      : piece_check(&r, *piece, piece->bit_size / 8),
			      0, piece->bit_size);
	return whole;
}
