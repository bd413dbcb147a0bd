/*
 * The first definition of a name in the process serves every file, and a program that uses a
 * library's variable mostly has a copy that comes first. So a library reaches even its own
 * variables through slots that the loader fills, and a handler goes the same way.
 */
#include "translator/program/binding.h"

#include "translator/program/linkage.h"
#include "translator/tree/tree.h"

#include <string.h>

struct expr *binding_bias(struct unit *u, const struct program *program)
{
	const struct range none = { 0 };

	return binding_call(u, KNOWN_USER_BIAS, expr_string(u, none, program->name),
			    expr_number(u, none, (int64_t)g_bytes_get_size(program->binary->bytes)),
			    expr_number(u, none, (int64_t)program->first),
			    expr_number(u, none, (int64_t)program->code), NULL);
}

struct expr *binding_address(const struct binding *b, uint64_t address)
{
	return b->access->global(b->u, b->access, NULL, address, NULL).expr;
}

struct expr *binding_word(const struct binding *b, struct expr *address)
{
	struct ctype_source types = { .unit = b->u, .space = SPACE_USER };
	const struct ctype *word =
		ctype_new(&types, CTYPE_INTEGER, "unsigned long", b->program->is_32_bit ? 4 : 8);

	return location_read(b->u, location_memory(word, SPACE_USER, address), (struct range){ 0 });
}

static struct location slot_follow(const struct binding *b, const struct slot *slot)
{
	return location_memory(NULL, SPACE_USER,
			       binding_word(b, binding_address(b, slot->address)));
}

/* A compiler or a linker may be told that nothing stands in for a library's definitions. */
static bool is_used_in_place(const struct binding *b, uint64_t address)
{
	uint64_t size = 0;
	GElf_Shdr text;

	array_each(const struct program_symbol, symbol, program_symbols(b->u, b->program))
		if (symbol->address == address)
			size = MAX(size, symbol->size);
	return section_find(b->program->binary->elf, ".text", &text) &&
	       b->u->arch->linkage->code_uses(b->program, text.sh_addr, text.sh_addr + text.sh_size,
					      address, size);
}

struct location binding_defined(const struct binding *b, uint64_t address)
{
	const char *name = linkage_interposable(b->program, address);
	const GArray *slots = name ? linkage_slots(b->program) : NULL;
	struct expr *own = binding_address(b, address);

	array_each(const struct slot, slot, slots)
		if (slot->kind == SLOT_ADDRESS && slot->symbol.st_shndx != SHN_UNDEF &&
		    slot->symbol.st_value == address)
			return slot_follow(b, slot);
	/* The library never uses it, so it is the program's to have a copy or not. */
	if (name && !is_used_in_place(b, address))
		own = binding_call(b->u, KNOWN_EXECUTABLE_SYMBOL,
				   expr_string(b->u, (struct range){ 0 }, name), own, NULL);
	return location_memory(NULL, SPACE_USER, own);
}

static bool symbols_search(const GArray *symbols, const char *name, uint64_t *address)
{
	for (unsigned i = symbols->len; i--;) {
		const struct program_symbol *symbol =
			&g_array_index(symbols, struct program_symbol, i);

		if (!symbol->file && (symbol->type == STT_OBJECT || symbol->type == STT_TLS) &&
		    !strcmp(symbol->name, name)) {
			*address = symbol->address;
			return true;
		}
	}
	return false;
}

bool binding_named(const struct binding *b, const char *symbol, struct location *out)
{
	uint64_t address;

	if (symbols_search(program_symbols(b->u, b->program), symbol, &address)) {
		*out = binding_defined(b, address);
		return true;
	}
	if (symbols_search(program_thread_symbols(b->u, b->program), symbol, &address)) {
		*out = binding_thread_local(b, address);
		return true;
	}
	array_each(const struct slot, slot, linkage_slots(b->program)) {
		if (!*symbol || strcmp(slot->name, symbol) != 0 ||
		    GELF_ST_TYPE(slot->symbol.st_info) == STT_FUNC)
			continue;
		if (slot->kind == SLOT_ADDRESS)
			*out = slot_follow(b, slot);
		if (slot->kind == SLOT_ADDRESS || binding_thread_slot(b, slot, out))
			return true;
	}
	return false;
}
