/* A static member of a C++ class, which is a global that the class only declares. */
#include "translator/dwarf/die.h"
#include "translator/dwarf/program.h"
#include "translator/program/program.h"
#include "translator/program/spelling.h"
#include "translator/variables/reduction.h"

#include <string.h>

/* Classes in the anonymous namespaces of two source files may have one key. */
static bool definition_find(struct debug *debug, Dwarf_Die *declaration, const char *key,
			    Dwarf_Die *out)
{
	size_t count, alike = 0;
	const struct symbol *entries = index_named(debug, dwarf_diename(declaration), &count);
	Dwarf_Die die, declared;

	for (size_t i = 0; i < count; i++) {
		if (entries[i].kind != SYMBOL_DATA || !index_die(debug, &entries[i], &die) ||
		    !dwarf_hasattr(&die, DW_AT_location) ||
		    !die_follow(&die, DW_AT_specification, &declared))
			continue;
		if (declared.addr == declaration->addr) {
			*out = die;
			return true;
		}
		if (!strcmp(die_key(debug, &declared), key) && !alike++)
			*out = die;
	}
	return alike == 1 || (alike && !key_is_private(key));
}

/* Of one that a unit with no DWARF defines, or another file. NULL if there is none. */
static const char *symbol_find(struct unit *u, struct program *program, Dwarf_Die *declaration,
			       const char *name)
{
	const GArray *symbols = program_symbols(u, program);
	Dwarf_Attribute linkage;

	if (dwarf_attr(declaration, DW_AT_linkage_name, &linkage))
		return dwarf_formstring(&linkage);
	for (unsigned i = 0; i < symbols->len; i++) {
		const char *symbol = g_array_index(symbols, struct program_symbol, i).name;

		if (strstr(symbol, dwarf_diename(declaration)) &&
		    !strcmp(spelling_demangle(u, symbol), name))
			return symbol;
	}
	return NULL;
}

static struct location member_find(struct unit *u, struct program *program,
				   const struct debug_access *access, struct debug *debug,
				   Dwarf_Die *declaration)
{
	const char *key = die_key(debug, declaration), *name = key_spell(u, key), *symbol;
	struct location location = { .kind = LOCATION_INVALID };
	Dwarf_Die definition;

	if (definition_find(debug, declaration, key, &definition))
		location = variable_locate(debug, NULL, access, &definition);
	if (!location_found(&location) && member_is_constant(declaration))
		return die_locate(debug, NULL, access, declaration);
	if (location_found(&location) || location.failure)
		return location;
	symbol = symbol_find(u, program, declaration, name);
	if (symbol)
		location = program_variable(u, program, NULL, access, symbol, NULL);
	if (!location_found(&location))
		return location_invalid(
			u,
			"%s has no '%s'; unless the compiler has removed it, give @cast the library that defines it",
			program->path, name);
	location.type = die_type(debug, declaration);
	location.failure = NULL;
	return location;
}

struct location static_member_locate(struct reduction *r, const struct ctype *owner,
				     const struct ctype_part *member, struct range range)
{
	struct debug *debug = (struct debug *)ctype_parts(owner)->source;
	const char *failure = "its DWARF is damaged";
	struct program *program = program_named(r->u, debug->path, &failure);
	struct debug_access access;
	Dwarf_Die declaration;

	if (!program || !id_die(debug, member->value, &declaration))
		return location_invalid(r->u, "'%s' cannot be found: %s", member->name, failure);
	access = r->scope && r->scope->access && !strcmp(r->scope->places, program->local)
			 ? r->scope->access(r->scope)
			 : program_access(program);
	return global_resolve(r, member_find(r->u, program, &access, debug, &declaration), range);
}
