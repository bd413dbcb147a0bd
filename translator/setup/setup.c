#include "translator/setup/setup.h"

#include "translator/front/library.h"
#include "translator/image/image.h"
#include "translator/kernel/kernel.h"
#include "translator/pass/names.h"
#include "translator/program/program.h"

struct unit *unit_create(const struct options *options)
{
	struct arena *arena = arena_create();
	struct unit *u = arena_new(arena, struct unit);

	u->arena = arena;
	u->options = options;
	u->diagnostics = diagnostics_create(options);
	u->arch = arch_find(options->arch);
	u->kernel = kernel_find(u);
	u->library = library_open(u);
	return u;
}

void unit_destroy(struct unit *u)
{
	if (!u)
		return;
	names_close(u->names);
	images_close(u->images);
	programs_close(u->programs);
	g_clear_pointer(&u->debugs, g_hash_table_destroy);
	g_clear_pointer(&u->debug_files, g_hash_table_destroy);
	library_close(u->library);
	diagnostics_destroy(u->diagnostics);
	arena_destroy(u->arena);
}
