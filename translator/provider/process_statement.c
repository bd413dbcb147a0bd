/* process.statement, labels, and addresses. */
#include "translator/dwarf/program.h"
#include "translator/provider/kernel_site.h"
#include "translator/provider/process_request.h"

#include <inttypes.h>

void user_code_add(struct unit *u, const struct subject *subject, const struct code_point *code,
		   struct resolution *out)
{
	user_site_add(
		u, out, subject_point_text(u, subject, code_point_text(u, code), code->label),
		subject,
		&(struct user_place){ .name = code->name, .address = code->address, .code = code });
}

static const char *statements_search(struct unit *u, const struct subject *subject,
				     struct resolution *out)
{
	struct debug *debug = program_debug(u, subject->file);
	struct code_points found = { 0 };
	struct request r = { .u = u, .subject = subject };
	const char *failure = request_parse(&r, statements_pattern(subject->point)), *hint;

	if (failure)
		return failure;
	if (!debug)
		return program_debug_lacking(u, subject->file, "statements need");
	hint = statements_find(debug, subject->point, &r.pattern, &found);
	list_each(code, &found.points)
		user_code_add(u, subject, code, out);
	return arena_printf(u->arena, "%s has no code there%s", subject->file->path, hint);
}

/* A breakpoint inside an instruction would corrupt the program, so only -g takes one on trust. */
static const char *address_search(struct unit *u, const struct subject *subject,
				  struct resolution *out)
{
	const GArray *symbols = program_symbols(u, subject->file);
	const char *kind = point_find(subject->point, "function") ? "function" : "statement";
	struct debug *debug = program_debug(u, subject->file);
	struct user_place place = { .address = point_number(subject->point, kind, 0),
				    .is_call = *kind == 'f',
				    .returns = point_find(subject->point, "return") };
	const char *danger = NULL;

	for (unsigned i = 0; i < symbols->len; i++) {
		const struct program_symbol *symbol =
			&g_array_index(symbols, struct program_symbol, i);

		if (symbol->address == place.address && symbol->type != STT_OBJECT)
			place.name = symbol->name;
	}
	if (debug && *kind == 's' && (place.code = debug_statement_at(debug, place.address)))
		place.name = place.code->name;
	if (!place.name && u->options->guru)
		place.name = "";
	if (place.name && place.returns)
		danger = user_return_refusal(u, subject->file, place.name, place.address);
	if (place.name && !danger)
		user_site_add(u, out, subject_point_text(u, subject, NULL, NULL), subject, &place);
	return danger ? danger
		      : arena_printf(u->arena, "no %s of %s is known to start at %#" PRIx64 "%s",
				     kind, subject->file->path, place.address,
				     u->options->guru ? "" : "; -g takes your word for it");
}

static void statement_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	subjects_search(u, point, statements_search, out);
}

static void address_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	subjects_search(u, point, address_search, out);
}

const struct provider process_statement_providers[] = {
	PROCESS_ROWS("[.library(STR)].function(STR).label(STR)", statement_resolve),
	PROCESS_ROWS("[.library(STR)].statement(STR)[.nearest]", statement_resolve),
	PROCESS_ROWS("[.library(STR)].function(NUM)[.return]", address_resolve),
	PROCESS_ROWS("[.library(STR)].statement(NUM)", address_resolve),
	{ 0 },
};
