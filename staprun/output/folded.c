/* Folded stacks, which flame graph tools read: `outer;inner weight`, a line for each path. */
#include "core/put.h"
#include "staprun/output/escape.h"
#include "staprun/output/profile.h"

void table_put_folded(struct tl_text *t, const struct table *table)
{
	struct profile p = { .escapes = ESCAPE_SEMICOLON | ESCAPE_LAST_SPACE };

	profile_add(&p, table, NULL);
	profile_sort(&p);
	for (u64 i = 0; i < p.path_count && profile_check(&p, table->context); i++) {
		const struct profile_path *path = &p.paths[i];

		for (u64 depth = 0; depth < path->depth; depth++) {
			tl_put_c_string(t, path->frames[depth]->name);
			tl_put_string(t, depth + 1 < path->depth ? TL_STR(";") : TL_STR(" "));
		}
		tl_put_decimal(t, path->weight);
		tl_put_string(t, TL_STR("\n"));
	}
	profile_check(&p, table->context);
	profile_clear(&p);
}
