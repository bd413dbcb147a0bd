/* Which of a file's symbols a function's name or wildcard means. */
#include "translator/base/pattern.h"
#include "translator/program/spelling.h"
#include "translator/provider/process_request.h"

#include <string.h>

/* The function that a symbol is, or is a clone or a piece of. Rust writes "::" as two dots. */
static const char *symbol_function(const struct request *r, const char *symbol)
{
	const char *dot = strchr(symbol, '.');

	while (dot && dot[1] == '.')
		dot = strchr(dot + strspn(dot, "."), '.');
	if (!dot || strchr(r->pattern.function, '.'))
		return symbol;
	return arena_strndup(r->u->arena, symbol, dot - symbol);
}

const char *symbol_spelling(const struct request *r, const char *symbol)
{
	if (r->subject->file->is_go)
		return spelling_go(r->u, symbol);
	return spelling_demangle(r->u, symbol_function(r, symbol));
}

bool symbol_matches(const struct request *r, const struct program_symbol *symbol)
{
	const char *spelling;

	if (symbol->type == STT_OBJECT || (r->exported && !symbol->exported) ||
	    !spelling_may_match(r->pattern.function, symbol->name))
		return false;
	spelling = symbol_spelling(r, symbol->name);
	if (r->subject->file->is_go)
		return spelling_matches(r->u, r->pattern.function, spelling) ||
		       pattern_matches(r->pattern.function, symbol->name);
	return spelling_matches(r->u, r->pattern.function, spelling) ||
	       spelling_matches(r->u, r->pattern.function, spelling_last(spelling)) ||
	       !strcmp(r->pattern.function, symbol_function(r, symbol->name));
}

/* Brackets are a wildcard only if no function has them in its name. */
static void go_pattern_adapt(struct request *r)
{
	const GArray *symbols = program_symbols(r->u, r->subject->file);
	g_autoptr(GString) written = g_string_new(r->pattern.function);

	/* Tracebacks write any arguments of a generic function so. */
	g_string_replace(written, "[...]", "[*]", 0);
	r->pattern.function = spelling_go_pattern(r->u, written->str, true);
	for (unsigned i = 0; i < symbols->len; i++)
		if (symbol_matches(r, &g_array_index(symbols, struct program_symbol, i)))
			return;
	if (!strstr(written->str, "[*]") && !strstr(written->str, "[go.shape."))
		r->pattern.function = spelling_go_pattern(r->u, written->str, false);
}

const char *request_parse(struct request *r, const char *text)
{
	const char *failure = code_pattern_parse(r->u, text, &r->pattern);

	if (!failure && r->subject->file->is_go)
		go_pattern_adapt(r);
	return failure;
}
