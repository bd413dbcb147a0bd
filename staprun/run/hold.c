#include "staprun/run/hold.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/key.h"
#include "core/stat.h"
#include "staprun/symbols/common/quota.h"
#include "staprun/symbols/pending.h"
#include "staprun/symbols/sweep.h"
#include "user/memory.h"

#define NODE_BYTES 64

struct held {
	struct held *next;
	const struct tl_global *global;
	u32 cpu;
	u64 words[]; /* a partial */
};

static struct held *all_held;
static void *tree;

static struct tl_partial *held_partial(const struct held *h)
{
	return (struct tl_partial *)h->words;
}

static size_t held_bytes(u64 words)
{
	return sizeof(struct held) + words * sizeof(u64);
}

static const u64 *partial_key(const struct tl_global *g, const struct tl_partial *partial)
{
	return partial->tally + (g->fields ? TL_TALLY_WORDS(g->fields) : 1);
}

static int held_compare(const void *left, const void *right)
{
	const struct tl_partial *a = held_partial(left), *b = held_partial(right);
	const struct tl_global *g = ((const struct held *)left)->global;
	const u64 *key = partial_key(g, a);

	if (a->tag != b->tag || a->words != b->words)
		return a->tag - b->tag ?: a->words - b->words;
	return memcmp(key, partial_key(g, b), (a->words - (key - (const u64 *)a)) * sizeof(u64));
}

/* Returns whether the function was true of any. */
static bool strings_visit(struct tl_context *c, const struct tl_global *g,
			  const struct tl_partial *partial,
			  bool (*visit)(struct tl_context *c, struct tl_str s))
{
	const u64 *key = partial_key(g, partial);
	bool any = false;

	for (u32 column = 0; column < g->key_count; column++) {
		if (!tl_column_is_string(g, column))
			key++;
		else if (g->name_columns >> column & 1)
			key += sizeof(struct tl_name) / sizeof(u64);
		else
			any |= visit(c, tl_unpack_string(&key));
	}
	if (g->type == TL_STRING && !(g->name_columns & TL_VALUE_COLUMN))
		any |= visit(c, tl_unpack_string(&key));
	return any;
}

static void held_free(struct held *h)
{
	quota_return(held_bytes(held_partial(h)->words) + NODE_BYTES);
	free(h);
}

static void held_add(struct held *h, const struct held *other)
{
	const u8 fields = h->global->fields;
	const u64 *more = held_partial(other)->tally;
	u64 *tally = held_partial(h)->tally, count = tally[0] + more[0];

	if (!(fields & TL_TALLY_STAMP)) {
		tl_tally_merge(fields, tally, more);
		return;
	}
	if (more[TL_TALLY_AT(fields, TL_TALLY_STAMP)] >=
	    tally[TL_TALLY_AT(fields, TL_TALLY_STAMP)]) {
		memcpy(tally, more, TL_TALLY_WORDS(fields) * sizeof(u64));
		h->cpu = other->cpu;
	}
	tally[0] = count;
}

/* An array that wraps keeps the rows that were merged last, so its partials cannot wait. */
bool hold_offer(struct tl_context *c, const struct tl_global *g, const struct tl_partial *partial,
		u32 cpu)
{
	const size_t bytes = held_bytes(partial->words);
	struct held *h, **known;

	if (!pending_is_possible() || g->flags & TL_GLOBAL_WRAPS ||
	    !strings_visit(c, g, partial, pending_in) || !quota_take_spare(bytes + NODE_BYTES))
		return false;
	h = malloc(bytes);
	if (!h) {
		quota_return(bytes + NODE_BYTES);
		return false;
	}
	*h = (struct held){ all_held, g, cpu };
	memcpy(h->words, partial, partial->words * sizeof(u64));
	strings_visit(c, g, held_partial(h), pending_unify);
	known = tsearch(h, &tree, held_compare);
	if (known && *known == h) {
		all_held = h;
		return true;
	}
	if (known)
		held_add(*known, h);
	held_free(h);
	return known;
}

static bool tokens_keep(struct tl_context *c, struct tl_str s)
{
	sweep_keep_tokens(c, s);
	return true;
}

void hold_release(struct run *run, bool all)
{
	struct tl_context *c = &run->context;
	const __typeof__(run->merge.hold) hold = run->merge.hold;

	if (!all_held)
		return;
	pending_refresh();
	run->merge.hold = NULL;
	c->merges_held = true;
	for (struct held **link = &all_held, *h; (h = *link);) {
		const struct tl_partial *partial = held_partial(h);

		if (!all && strings_visit(c, h->global, partial, pending_in)) {
			strings_visit(c, h->global, partial, tokens_keep);
			link = &h->next;
			continue;
		}
		*link = h->next;
		tdelete(h, &tree, held_compare);
		memory_set_collecting(true);
		tl_merge_partials(&run->merge, h->words, partial->words, h->cpu);
		save_partials(&run->save, h->words, partial->words, h->cpu);
		memory_set_collecting(false);
		held_free(h);
	}
	c->merges_held = false;
	run->merge.hold = hold;
}
