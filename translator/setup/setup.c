#include "translator/setup/setup.h"

#include "translator/front/library.h"
#include "translator/image/image.h"
#include "translator/kernel/kernel.h"

struct unit *unit_create(const struct options *options)
{
	struct arena *arena = arena_create();
	struct unit *u = arena_make(arena, struct unit, .arena = arena, .options = options);

	u->diagnostics = diagnostics_create(u);
	u->images = arena_make(arena, struct open_images, .files = arena_text_table(arena));
	u->programs = arena_text_table(arena);
	u->outputs = arena_text_table(arena);
	u->debug_files = arena_text_table(arena);
	u->debugs = arena_text_table(arena);
	u->arch = arch_find(options->arch);
	u->kernel = kernel_find(u);
	u->library = library_open(u);
	return u;
}

void unit_destroy(struct unit *u)
{
	if (u)
		arena_destroy(u->arena);
}
