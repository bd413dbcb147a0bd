#include "translator/tree/unit.h"
#include "translator/front/library.h"
#include "translator/kernel/kernel.h"
#include "translator/pass/names.h"
#include "translator/variables/reduce.h"

struct unit *unit_create(const struct options *options)
{
	struct arena *arena = arena_create();
	struct unit *u = arena_new(arena, struct unit);

	u->arena = arena;
	u->options = options;
	u->diagnostics = diagnostics_create(options);
	u->kernel = kernel_find(u);
	u->library = library_open(u);
	return u;
}

void unit_destroy(struct unit *u)
{
	if (!u)
		return;
	names_close(u->names);
	type_sources_close(u->types);
	library_close(u->library);
	diagnostics_destroy(u->diagnostics);
	arena_destroy(u->arena);
}
