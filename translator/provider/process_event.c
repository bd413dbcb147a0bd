/* process.begin, .end, .thread, .syscall and .data: what happens to a process, not in its code. */
#include "translator/call/convention.h"
#include "translator/dwarf/program.h"
#include "translator/provider/process.h"

enum {
	SYSCALL_ARGUMENTS = 6,
	LONGEST_WATCH = 8,
};

static void entry_list(struct unit *u, const struct scope *scope G_GNUC_UNUSED,
		       enum effort effort G_GNUC_UNUSED, struct scope_variables *out)
{
	const struct ctype *word = convention_word(u, false);

	scope_add(u, out, "syscall", ROLE_PARAMETER, word,
		  location_value(word, expr_argument(u, TL_USER_PLACE)));
	for (unsigned i = 0; i < SYSCALL_ARGUMENTS; i++)
		scope_add(u, out, arena_printf(u->arena, "arg%u", i + 1), ROLE_PARAMETER, word,
			  location_in_frame(u, word, TL_USER_DATA, (uint64_t)i * word->size));
}

static void return_list(struct unit *u, const struct scope *scope G_GNUC_UNUSED,
			enum effort effort G_GNUC_UNUSED, struct scope_variables *out)
{
	const struct ctype *word = convention_word(u, false);

	scope_add(u, out, "syscall", ROLE_PARAMETER, word,
		  location_value(word, expr_argument(u, TL_USER_PLACE)));
	scope_add(u, out, "return", ROLE_RESULT, word, convention_result(u, word, TL_USER_REGS));
}

static enum tl_process_event point_event(const struct point *point)
{
	if (point_find(point, "syscall"))
		return point_find(point, "return") ? TL_PROCESS_SYSRET : TL_PROCESS_SYSCALL;
	if (point_find(point, "thread"))
		return point_find(point, "begin") ? TL_THREAD_BEGIN : TL_THREAD_END;
	if (point_find(point, "process"))
		return point_find(point, "begin") ? TL_PROCESS_BEGIN : TL_PROCESS_END;
	return TL_PROCESS_FOLLOW;
}

static const char *event_add(struct unit *u, const struct subject *named, struct resolution *out)
{
	static const struct scope scopes[TL_PROCESS_EVENTS] = {
		[TL_PROCESS_SYSCALL] = { .name = "process.syscall",
					 .places = "",
					 .list = entry_list },
		[TL_PROCESS_SYSRET] = { .name = "process.syscall.return",
					.places = "",
					.list = return_list },
	};
	/* Nothing is patched, so the program only says which processes count. */
	struct subject subject = { named->point, named->pid, named->file, NULL };
	enum tl_process_event event = point_event(named->point);
	struct site *site = subject_site_add(u, out, SITE_PROCESS,
					     subject_point_text(u, &subject, NULL, NULL), &subject);

	site->process = event;
	site->scope = scopes[event].list ? &scopes[event] : NULL;
	return NULL;
}

static void event_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	if (point->components.items[0]->parameter)
		subjects_search(u, point, event_add, out);
	else
		event_add(u, &(struct subject){ .point = point }, out);
}

static const char *watch_add(struct unit *u, const struct subject *subject, uint64_t address,
			     uint64_t size, struct resolution *out)
{
	uint64_t bytes = point_number(subject->point, "length", (int64_t)size);
	struct site *site;

	if (!bytes || bytes > LONGEST_WATCH || bytes & (bytes - 1) || address % bytes)
		return "the processor watches 1, 2, 4 or 8 bytes, at a multiple of that length; "
		       "choose with .length()";
	site = subject_site_add(u, out, SITE_USER_DATA, point_text(u, subject->point), subject);
	site->user_data =
		(struct user_data_site){ address, (int)bytes, point_find(subject->point, "rw") };
	return NULL;
}

static const char *variable_search(struct unit *u, const struct subject *subject,
				   struct resolution *out)
{
	const char *name = point_string(subject->point, "data");
	const char *failure = NULL;
	const struct program_symbol *symbol = program_object(u, subject->file, name, &failure);

	if (symbol && symbol->type == STT_TLS)
		return arena_printf(u->arena, "each thread has its own '%s'; give an address",
				    name);
	return symbol ? watch_add(u, subject, symbol->address, symbol->size, out) : failure;
}

static void data_resolve(struct unit *u, const struct point *point, struct resolution *out)
{
	const struct expr *what = point_find(point, "data")->parameter;

	if (what->kind == EXPR_STRING)
		subjects_search(u, point, variable_search, out);
	else
		out->failure =
			watch_add(u, &(struct subject){ .point = point }, what->number, 1, out);
}

const struct provider process_event_providers[] = {
	PROCESS_ROWS("[.thread].begin", event_resolve),
	PROCESS_ROWS("[.thread].end", event_resolve),
	PROCESS_ROWS(".syscall[.return]", event_resolve),
	{ "process.data(NUM)[.length(NUM)].write", data_resolve },
	{ "process.data(NUM)[.length(NUM)].rw", data_resolve },
	{ "process.data(STR)[.length(NUM)].write", data_resolve },
	{ "process.data(STR)[.length(NUM)].rw", data_resolve },
	{ "__target_set", event_resolve },
	{ 0 },
};
