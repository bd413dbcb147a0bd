/* The variable of a user program that a name means: by DWARF where there is some, and by symbols.
 */
#include "translator/dwarf/program.h"

#include "translator/dwarf/die.h"
#include "translator/program/binding.h"
#include "translator/program/spelling.h"

#include <string.h>

/* How well a symbol fits a name. */
enum {
	FITS_NOT,
	FITS_LAST,
	FITS_STATIC,
	FITS_EXPORTED,
};

static const struct program_symbol *symbol_get(struct unit *u, struct program *program,
					       unsigned index)
{
	const GArray *plain = program_symbols(u, program);
	const GArray *array = index < plain->len ? plain : program_thread_symbols(u, program);

	index -= array == plain ? 0 : plain->len;
	return index < array->len ? &g_array_index(array, struct program_symbol, index) : NULL;
}

static int symbol_fit(struct unit *u, const struct program *program,
		      const struct program_symbol *symbol, const char *name)
{
	const char *spelling;

	if ((symbol->type != STT_OBJECT && symbol->type != STT_TLS) ||
	    !spelling_may_match(name, symbol->name))
		return FITS_NOT;
	spelling =
		program->is_go ? spelling_go(u, symbol->name) : spelling_demangle(u, symbol->name);
	if (!strcmp(spelling, name) || !strcmp(symbol->name, name))
		return symbol->exported ? FITS_EXPORTED : FITS_STATIC;
	return strcmp(spelling_last(spelling), name) != 0 ? FITS_NOT : FITS_LAST;
}

const struct program_symbol *program_object(struct unit *u, struct program *program,
					    const char *name, const char **failure)
{
	const struct program_symbol *symbol, *best = NULL;
	int best_fit = FITS_NOT;
	bool tied = false;

	for (unsigned i = 0; (symbol = symbol_get(u, program, i)); i++) {
		int fit = symbol_fit(u, program, symbol, name);

		if (fit == FITS_NOT || fit < best_fit)
			continue;
		tied = fit == best_fit && fit != FITS_EXPORTED &&
		       (tied || symbol->address != best->address);
		best = symbol;
		best_fit = fit;
	}
	*failure = arena_printf(
		u->arena, tied ? "%s has several variables called '%s'" : "%s has no variable '%s'",
		program->path, name);
	return tied ? NULL : best;
}

static const struct program_symbol *function_around(struct unit *u, struct program *program,
						    uint64_t code)
{
	const struct program_symbol *symbol;

	for (unsigned i = 0; (symbol = symbol_get(u, program, i)); i++)
		if (symbol->type == STT_FUNC && code - symbol->address < symbol->size)
			return symbol;
	return NULL;
}

/* An object file can name only one of them, so any sign that the code's names this one will do. */
static enum unit_has file_has(struct unit *u, struct program *program, uint64_t code,
			      const struct program_symbol *symbol)
{
	const struct program_symbol *function = function_around(u, program, code);

	if (function && function->file && symbol->file)
		return function->file == symbol->file ? UNIT_HAS_IT : UNIT_LACKS_IT;
	if (function && symbol->type != STT_TLS &&
	    u->arch->linkage->code_uses(program, function->address,
					function->address + function->size, symbol->address,
					symbol->size))
		return UNIT_HAS_IT;
	return debug_unit_has(program_debug(u, program), code, symbol->address);
}

const struct program_symbol *program_symbol_from(struct unit *u, struct program *program,
						 uint64_t code, const char *name,
						 const char **failure)
{
	g_autoptr(GPtrArray) namesakes = g_ptr_array_new();
	const struct program_symbol *symbol, *shared = NULL;
	bool may_be_static = false;

	for (unsigned i = 0; (symbol = symbol_get(u, program, i)); i++)
		if (!strcmp(symbol->name, name))
			g_ptr_array_add(namesakes, (void *)symbol);
	for (unsigned i = 0; i < namesakes->len; i++) {
		enum unit_has has;

		symbol = namesakes->pdata[i];
		has = namesakes->len == 1 ? UNIT_HAS_IT : file_has(u, program, code, symbol);
		if (has == UNIT_HAS_IT)
			return symbol;
		if (symbol->exported || !symbol->file)
			shared = symbol;
		may_be_static |= !symbol->exported && has == UNIT_DOES_NOT_TELL;
	}
	*failure = arena_printf(u->arena,
				namesakes->len ? "several files have a '%s', and only DWARF tells "
						 "which this is; build with -g"
					       : "its symbol '%s' has been stripped",
				name);
	return may_be_static ? NULL : shared;
}

/* Go's DWARF has a variable by its symbol, which starts with the path of its package. */
static const char *go_name(struct unit *u, struct program *program, const struct code_point *code,
			   const char *name)
{
	const struct program_symbol *symbol;
	const char *ignored;

	if (code && !strchr(name, '.')) {
		g_autofree char *path = g_strndup(code->name, strcspn(code->name, "[("));
		const char *last = strrchr(path, '/') ? strrchr(path, '/') : path;

		symbol = program_object(u, program,
					arena_printf(u->arena, "%.*s.%s",
						     (int)(last - path + strcspn(last, ".")), path,
						     name),
					&ignored);
	} else {
		symbol = program_object(u, program, name, &ignored);
	}
	return symbol ? symbol->name : name;
}

static bool described_find(struct unit *u, struct program *program, const struct code_point *code,
			   const struct debug_access *access, const char *name, const char *file,
			   struct location *out)
{
	struct debug *debug = program_debug(u, program);

	if (debug && program->is_go)
		name = go_name(u, program, code, name);
	if (code && (file ? debug_static(debug, code, access, name, file, out)
			  : debug_file_variable(code, access, name, out)))
		return true;
	return debug && debug_static(debug, NULL, access, name, file, out);
}

/* errno is a macro, so no DWARF has it but the C library's, and that has several. */
static bool errno_find(struct unit *u, struct program *program, const struct code_point *code,
		       const struct debug_access *access, const char *name, struct location *out)
{
	if (strcmp(name, "errno") != 0 ||
	    (program->is_go && code && strcmp(go_name(u, program, code, name), name) != 0))
		return false;
	*out = binding_errno(&(struct binding){ u, program, access });
	return true;
}

bool program_outer(struct unit *u, struct program *program, const struct code_point *code,
		   const struct debug_access *access, const char *name, struct location *out)
{
	return errno_find(u, program, code, access, name, out) ||
	       (code && described_find(u, program, code, access, name, NULL, out));
}

struct location program_variable(struct unit *u, struct program *program,
				 const struct code_point *code, const struct debug_access *access,
				 const char *name, const char *file)
{
	const struct binding binding = { u, program, access };
	const struct program_symbol *symbol;
	struct location location;
	const char *failure;

	if ((!file && errno_find(u, program, code, access, name, &location)) ||
	    described_find(u, program, code, access, name, file, &location))
		return location;
	if (file)
		return location_invalid(u, "%s has no variable '%s' in that file", program->path,
					name);
	symbol = program_object(u, program, name, &failure);
	if (symbol)
		location = (symbol->type == STT_TLS ? binding_thread_local
						    : binding_defined)(&binding, symbol->address);
	else if (!binding_named(&binding, name, &location))
		return location_invalid(u, "%s", failure);
	if (!location_found(&location))
		return location;
	/* Its address can still be taken, and cast. */
	location.type = ctype_opaque(u);
	location.failure = arena_printf(u->arena, "unless you take its address, '%s' needs", name);
	location.failure =
		program_debug(u, program)
			? arena_printf(u->arena,
				       "%s a type, which the DWARF of %s does not give it",
				       location.failure, program->path)
			: program_debug_lacking(u, program, location.failure);
	return location;
}

struct debug *program_debug(struct unit *u, const struct program *program)
{
	struct program *own = g_hash_table_lookup(u->programs, program->local);
	struct debug *debug = debug_get(u, program->local, -1, SPACE_USER);

	if (!debug->program) {
		debug->program = own;
		own->debug_failure = units_missing(debug, &own->lacks_debug);
		if (own->debug_failure && !own->lacks_debug)
			diag_warning(u, (struct range){ 0 },
				     "some of the DWARF of %s is left out: %s", own->path,
				     own->debug_failure);
		if (!own->lacks_debug)
			units_dead_lines_move(debug->dwarf);
	}
	return own->lacks_debug ? NULL : debug;
}

const char *program_debug_lacking(struct unit *u, const struct program *program, const char *what)
{
	if (program->debug_failure)
		return arena_printf(u->arena, "%s DWARF, and that of %s cannot be used: %s", what,
				    program->path, program->debug_failure);
	return arena_printf(u->arena,
			    "%s DWARF, and %s has none; build it with -g, or install its debug "
			    "package",
			    what, program->path);
}
