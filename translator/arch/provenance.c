#include "translator/arch/provenance.h"

#include "translator/arch/registers.h"
#include "translator/location/pieces.h"
#include "translator/tree/tree.h"

enum {
	NO_BASE = -1,
	/* No prologue copies more than this by moves. */
	MOST_BYTES = 4096,
};

struct rewinder {
	struct unit *u;
	struct provenance *p;
	int regs;
};

struct provenance *provenance_create(bool is_32_bit)
{
	struct provenance *p = g_new0(struct provenance, 1);

	p->is_32_bit = is_32_bit;
	p->word = is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t);
	p->bases = g_array_new(false, false, sizeof(struct byte));
	p->stores = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (int number = 0; number < TRACKED_REGISTERS; number++)
		for (int i = 0; i < TRACKED_BYTES; i++)
			p->registers[number][i] =
				(struct byte){ BYTE_REGISTER, .id = number, .offset = i };
	return p;
}

void provenance_destroy(struct provenance *p)
{
	g_array_unref(p->bases);
	g_hash_table_destroy(p->stores);
	g_free(p);
}

void provenance_forget(struct provenance *p, int number)
{
	p->opaque_count++;
	for (int i = 0; i < TRACKED_BYTES; i++)
		p->registers[number][i] =
			(struct byte){ BYTE_OPAQUE, .id = p->opaque_count, .offset = i };
}

static bool byte_follows(struct byte first, struct byte later, int64_t distance)
{
	return first.kind == later.kind && first.id == later.id && first.addend == later.addend &&
	       first.offset + distance == later.offset && !first.cleared && !later.cleared;
}

struct address provenance_address(struct provenance *p, const struct byte *word)
{
	unsigned base = 0;

	for (unsigned i = 0; i < p->word; i++)
		if (word->kind <= BYTE_CONSTANT || !byte_follows(*word, word[i], i))
			return (struct address){ .base = NO_BASE };
	if (word->kind == BYTE_SUM)
		return (struct address){ word->id, word->addend };
	while (base < p->bases->len &&
	       !byte_follows(g_array_index(p->bases, struct byte, base), *word, 0))
		base++;
	if (base == p->bases->len)
		g_array_append_val(p->bases, *word);
	return (struct address){ .base = (int)base };
}

void provenance_point(const struct provenance *p, struct byte *word, struct address address)
{
	for (unsigned i = 0; i < p->word; i++) {
		word[i] = (struct byte){ 0 };
		if (address.base != NO_BASE && address.offset)
			word[i] = (struct byte){ BYTE_SUM, .id = address.base,
						 .addend = address.offset };
		else if (address.base != NO_BASE)
			word[i] = g_array_index(p->bases, struct byte, address.base);
		word[i].offset += i;
	}
}

static void *address_key(struct address address)
{
	return GSIZE_TO_POINTER((uint64_t)address.base << 32 | (uint32_t)address.offset);
}

struct byte provenance_load(const struct provenance *p, struct address address)
{
	const struct byte *stored = g_hash_table_lookup(p->stores, address_key(address));

	if (address.base == NO_BASE)
		return (struct byte){ 0 };
	return stored ? *stored
		      : (struct byte){ BYTE_MEMORY, .id = address.base, .offset = address.offset };
}

bool provenance_is_stored(const struct provenance *p, struct address address)
{
	return g_hash_table_contains(p->stores, address_key(address));
}

void provenance_store(struct provenance *p, struct address address, struct byte byte)
{
	g_hash_table_insert(p->stores, address_key(address), g_memdup2(&byte, sizeof(byte)));
}

/* Where a byte was, with those that follow it. */
static struct location byte_locate(const struct rewinder *r, struct byte byte)
{
	const struct arch *arch = r->u->arch;
	struct location location = location_invalid(r->u, NOT_STORED_YET);
	struct byte base;
	struct expr *pointer;

	if (byte.kind == BYTE_REGISTER &&
	    arch->convention->inputs[r->p->is_32_bit] >> byte.id & 1) {
		location = register_locate_user(r->u, r->regs, byte.id);
		location.bit_offset += byte.offset * 8;
	}
	if (byte.kind != BYTE_MEMORY)
		return location;
	base = g_array_index(r->p->bases, struct byte, byte.id);
	if (base.kind == BYTE_REGISTER && base.id == (int)arch->registers->stack)
		return byte.offset < r->p->word
			       ? location
			       : register_pointee(r->u, r->regs, arch->registers->stack,
						  byte.offset, r->p->is_32_bit);
	location = byte_locate(r, base);
	pointer = pieces_read(r->u, &location, 0, r->p->word, (struct range){ 0 });
	if (pointer->kind == EXPR_INVALID)
		return location_invalid(r->u, NOT_STORED_YET);
	return location_memory(NULL, SPACE_USER, expr_with(r->u, OP_ADD, pointer, byte.offset));
}

static struct location bytes_locate(const struct rewinder *r, const struct byte *bytes,
				    uint64_t size)
{
	struct location whole = { .kind = LOCATION_PIECES };
	bool has_any = !size;

	for (uint64_t start = 0, end; start < size; start = end) {
		struct location run = byte_locate(r, bytes[start]);

		end = start + 1;
		while (end < size && byte_follows(bytes[start], bytes[end], (int64_t)(end - start)))
			end++;
		if (bytes[start].cleared && location_found(&run))
			run = location_value(
				NULL, expr_with(r->u, OP_BIT_AND,
						pieces_read(r->u, &run, 0, 1, (struct range){ 0 }),
						(uint8_t)~bytes[start].cleared));
		has_any |= location_found(&run);
		pieces_append(r->u, &whole, run, 0, (end - start) * 8);
	}
	return has_any ? pieces_simplify(whole, size) : location_invalid(r->u, NOT_STORED_YET);
}

static struct address address_evaluate(const struct rewinder *r, const struct expr *e);

/* `out` has room for a word. */
static void load_evaluate(const struct rewinder *r, const struct expr *load, struct byte *out)
{
	unsigned offset;
	int number = register_loaded(r->u->arch, load, &offset);
	struct address address = { .base = NO_BASE };

	if (number == NO_REGISTER)
		address = address_evaluate(r, load->args.items[0]);
	for (unsigned i = 0; i < load->access.size; i++, address.offset++)
		out[i] = number == NO_REGISTER ? provenance_load(r->p, address)
					       : r->p->registers[number][offset + i];
}

static struct address address_evaluate(const struct rewinder *r, const struct expr *e)
{
	struct byte word[sizeof(uint64_t)] = { 0 };
	struct address address;
	int64_t distance = 0;

	e = expr_base(e, &distance);
	if (e->kind == EXPR_LOAD)
		load_evaluate(r, e, word);
	address = provenance_address(r->p, word);
	address.offset += distance;
	return address;
}

static struct expr *value_rewind(const struct rewinder *r, struct expr *e)
{
	struct byte word[sizeof(uint64_t)] = { 0 };
	struct location location;

	if (e->kind == EXPR_LOAD) {
		load_evaluate(r, e, word);
		location = bytes_locate(r, word, e->access.size);
		return pieces_read(r->u, &location, 0, e->access.size, e->range);
	}
	for (int i = 0; i < e->args.count; i++) {
		e->args.items[i] = value_rewind(r, e->args.items[i]);
		if (e->args.items[i]->kind == EXPR_INVALID)
			return e->args.items[i];
	}
	return e;
}

static struct location memory_rewind(const struct rewinder *r, const struct location *location,
				     uint64_t size)
{
	struct address address = address_evaluate(r, location->expr);
	uint64_t count = MIN(size, MOST_BYTES);
	g_autofree struct byte *bytes = g_new(struct byte, count);

	address.offset += (int64_t)location->bit_offset / 8;
	for (uint64_t i = 0; i < count; i++, address.offset++)
		bytes[i] = provenance_load(r->p, address);
	return bytes_locate(r, bytes, count);
}

/* `location` is a register, or the half of one that a value stands for. */
static struct location register_rewind(const struct rewinder *r, const struct location *location,
				       uint64_t size)
{
	uint64_t skipped = location->bit_offset % 64 / 8;
	struct location word = *location;
	struct byte bytes[sizeof(uint64_t)] = { 0 };

	word.bit_offset -= skipped * 8;
	load_evaluate(r, pieces_read(r->u, &word, 0, G_N_ELEMENTS(bytes), (struct range){ 0 }),
		      bytes);
	return bytes_locate(r, bytes + skipped, MIN(size, G_N_ELEMENTS(bytes) - skipped));
}

static struct location location_rewind(const struct rewinder *r, struct location location,
				       uint64_t size)
{
	struct location whole = { .kind = LOCATION_PIECES };

	if (!location_found(&location) || !registers_of(r->u->arch, &location))
		return location;
	if (location.bit_offset % 8)
		return location_invalid(r->u, NOT_STORED_YET);
	list_each(piece, &location.pieces) {
		struct location part = *piece;

		part.bit_size = 0;
		pieces_append(r->u, &whole, location_rewind(r, part, (piece->bit_size + 7) / 8), 0,
			      piece->bit_size);
	}
	if (location.kind == LOCATION_PIECES)
		return whole;
	if (location.kind == LOCATION_MEMORY && location.space == SPACE_USER)
		return memory_rewind(r, &location, size);
	if (location.kind == LOCATION_MEMORY ||
	    (location.expr->kind == EXPR_LOAD && location.expr->access.space == SPACE_VECTOR))
		return register_rewind(r, &location, size);
	location.expr = value_rewind(r, expr_clone(r->u, location.expr, NULL));
	return location.expr->kind == EXPR_INVALID ? location_invalid(r->u, NOT_STORED_YET)
						   : location;
}

struct location provenance_rewind(struct unit *u, struct provenance *p, int regs,
				  struct location location, uint64_t size)
{
	struct location found = location_rewind(&(struct rewinder){ u, p, regs }, location, size);

	found.type = location.type;
	return found;
}
