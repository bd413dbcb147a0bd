#include "staprun/save/copy.h"

#include <stdlib.h>
#include <string.h>

#include "abi/table.h"
#include "core/setup.h"
#include "staprun/output/headings.h"

struct copy {
	struct tl_store store;
	struct tl_global global;
	char headings[HEADINGS_BYTES];
	struct tl_table table[]; /* of an array; the histograms and the name follow */
};

struct tl_store *copy_create(struct tl_context *c, const struct tl_global *g)
{
	size_t histogram_bytes = g->histogram_count * sizeof(*g->histograms);
	struct tl_histogram *histograms;
	struct copy *copy;

	if (posix_memalign((void **)&copy, __alignof__(*copy),
			   sizeof(*copy) + tl_table_bytes(g) + histogram_bytes + strlen(g->name) +
				   1))
		return NULL;
	histograms = (void *)((char *)copy->table + tl_table_bytes(g));
	for (u32 i = 0; i < g->histogram_count; i++)
		histograms[i] = g->histograms[i];
	copy->global = *g;
	copy->global.name = strcpy((char *)histograms + histogram_bytes, g->name);
	copy->global.headings = strcpy(copy->headings, g->headings);
	copy->global.histograms = histograms;
	copy->global.flags = (g->flags & ~TL_GLOBAL_WRAPS) | TL_GLOBAL_BY_KEY;
	copy->global.size = 0;
	copy->global.initial_number = 0;
	copy->global.initial_string = NULL;
	tl_store_init(c, &copy->store, &copy->global, copy->table);
	return &copy->store;
}

/* The greater is never the empty one, and does not depend on the order of the files. */
void copy_join_headings(struct tl_store *s, const char *headings)
{
	struct copy *copy = (struct copy *)s;

	if (strcmp(headings, copy->headings) > 0)
		strcpy(copy->headings, headings);
}

void copy_destroy(struct tl_context *c, struct tl_store *s)
{
	if (s)
		tl_store_deinit(c, s);
	free(s);
}
