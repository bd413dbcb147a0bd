/*
 * What leads a table of stacks on a terminal: each function's own share, and its share with all
 * that it calls. Recursion and call sites spread one function over many rows, which this undoes.
 */
#include <stdlib.h>
#include <string.h>

#include "staprun/base/buffer.h"
#include "staprun/output/profile.h"

/* Functions with less than this are left out. */
#define LEAST_SHARE 0.01

static int frame_rank(const void *left, const void *right)
{
	const struct profile_frame *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->inclusive != b->inclusive)
		return a->inclusive > b->inclusive ? -1 : 1;
	if (a->own != b->own)
		return a->own < b->own ? -1 : 1;
	return strcmp(a->name, b->name) ?: (int)a->kind - (int)b->kind;
}

static void frames_put(struct tl_text *t, const struct profile *p)
{
	u64 left_out = 0;

	tl_put_string(t, TL_STR("     own  inclusive  function\n"));
	for (u64 i = 0; i < p->frame_count; i++) {
		const struct profile_frame *frame = p->frames[i];
		double own = (double)frame->own / (double)p->total;
		double inclusive = (double)frame->inclusive / (double)p->total;

		if (frame->kind == PROFILE_LABEL)
			continue;
		if (inclusive < LEAST_SHARE) {
			left_out++;
			continue;
		}
		buffer_printf(t, "  %5.1f%%     %5.1f%%  %s%s\n", 100 * own, 100 * inclusive,
			      frame->name, frame->kind == PROFILE_KERNEL ? " [kernel]" : "");
	}
	if (left_out)
		buffer_printf(t, "  and %llu more, each under %.0f%%\n", left_out,
			      100 * LEAST_SHARE);
	tl_put_string(t, TL_STR("\n"));
}

void table_put_functions(struct tl_text *t, const struct table *table)
{
	struct profile p = { .detail = PROFILE_FUNCTIONS };

	profile_add(&p, table, NULL);
	if (profile_check(&p, table->context) && p.frame_count) {
		qsort(p.frames, p.frame_count, sizeof(void *), frame_rank);
		frames_put(t, &p);
	}
	profile_clear(&p);
}
