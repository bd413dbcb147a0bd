#include "staprun/save/totals.h"

#include <string.h>

#include "staprun/base/array.h"
#include "staprun/output/escape.h"
#include "staprun/save/copy.h"

static void loss_free(const struct loss *loss)
{
	free((char *)loss->what);
	free((char *)loss->cause);
	free((char *)loss->remedy);
}

void totals_clear(struct totals *totals)
{
	for (u32 i = 0; i < totals->store_count; i++)
		copy_destroy(totals->context, totals->stores[i]);
	for (u32 i = 0; i < totals->loss_count; i++)
		loss_free(&totals->losses[i]);
	free(totals->stores);
	free(totals->losses);
	free(totals->digest);
	*totals = (struct totals){ .context = totals->context };
}

bool totals_add_table(struct totals *totals, const struct tl_global *g)
{
	struct tl_store *s = array_grow(totals->stores, totals->store_count)
				     ? copy_create(totals->context, g)
				     : NULL;

	if (s)
		totals->stores[totals->store_count++] = s;
	return s;
}

bool totals_add_entry(struct totals *totals, struct tl_store *s, const struct tl_entry *entry,
		      u64 time)
{
	const struct tl_global *g = s->global;
	struct tl_context *c = totals->context;
	u64 *value = s->table ? tl_insert(c, g, s, entry->data, entry->key_words) : s->value;

	if (!value)
		return false;
	if (g->fields & TL_TALLY_STAMP) {
		if (time < value[1])
			return true;
		value[1] = time;
		if (g->type == TL_LONG)
			value[0] = 0;
	}
	tl_entry_combine(c, g, value, entry);
	return !c->error;
}

static struct loss *loss_find(const struct totals *totals, const struct loss *like)
{
	for (u32 i = 0; i < totals->loss_count; i++)
		if (!strcmp(totals->losses[i].what, like->what) &&
		    !strcmp(totals->losses[i].cause, like->cause) &&
		    totals->losses[i].cut_short == like->cut_short)
			return &totals->losses[i];
	return NULL;
}

bool totals_add_loss(struct totals *totals, u64 count, bool cut_short, struct tl_str what,
		     struct tl_str cause, struct tl_str remedy)
{
	struct loss loss = { .count = count,
			     .cut_short = cut_short,
			     .what = escape_message(what),
			     .cause = escape_message(cause),
			     .remedy = escape_message(remedy) };
	bool whole = loss.what && loss.cause && loss.remedy;
	struct loss *known = whole ? loss_find(totals, &loss) : NULL;

	if (whole && !known && array_grow(totals->losses, totals->loss_count)) {
		totals->losses[totals->loss_count++] = loss;
		return true;
	}
	if (known)
		known->count += count;
	loss_free(&loss);
	return known;
}
