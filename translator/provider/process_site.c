/* A site in the code of a user program. */
#include "translator/provider/process.h"
#include "translator/types/image.h"

struct site *user_site_add(struct unit *u, struct resolution *out, const char *point,
			   const struct subject *subject, const struct user_place *place)
{
	const struct marker *marker = place->marker;
	uint64_t offset = program_offset(subject->file, place->address, PF_X);
	struct scope *scope;
	struct site *site, *entry;

	if (!offset)
		return NULL;
	scope = user_scope_make(u, subject->file, place);
	site = subject_site_add(u, out, point, subject, "uprobe", place->name);
	site->retry_argument = TL_USER_ATTEMPT;
	site->parameters[TL_UPROBE_OFFSET] = (int64_t)offset;
	if (marker && marker->semaphore)
		site->parameters[TL_UPROBE_SEMAPHORE] =
			(int64_t)program_offset(subject->file, marker->semaphore, PF_W);
	site->parameters[TL_UPROBE_RETURNS] = place->returns;
	site->scope = scope;
	if (place->returns) {
		entry = arena_new(u->arena, struct site);
		*entry = *site;
		scope->entry = entry;
	}
	return site;
}

/* The kernel catches a return by replacing the word at the top of the stack. */
const char *user_return_danger(const struct program *program, const char *symbol, uint64_t address)
{
	static const char *const keepers[] = { "*setjmp",      "*sigsetjmp*",	   "*getcontext",
					       "*swapcontext", "*.get_pc_thunk.*", "_Unwind_*",
					       "__cxa_*throw", "dl*open",	   "dl*sym" };
	static const char *const uncalled[] = { "_start", "__restore*", "_dl_runtime_*",
						"*.cold*" };

	if (program->is_go)
		return "Go moves its stacks, and crashes when it finds the address that a return "
		       "probe leaves on one; use .statement on the lines that return";
	for (unsigned i = 0; i < G_N_ELEMENTS(keepers); i++)
		if (pattern_matches(keepers[i], symbol))
			return "it uses its own return address, which a return probe replaces";
	for (unsigned i = 0; i < G_N_ELEMENTS(uncalled); i++)
		if (address == program->entry || pattern_matches(uncalled[i], symbol))
			return "it is not called as functions are, so it has no return to probe";
	return NULL;
}
