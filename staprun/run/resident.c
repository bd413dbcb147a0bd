#include "staprun/run/resident.h"

#include <stdlib.h>

#include "core/bytes.h"
#include "staprun/run/report.h"
#include "user/context.h"

#define LEAST_NUMBERED_WORDS 4 /* a serial number, a header, a key and a value */

/* An entry, after the serial number of its row. */
struct numbered {
	u64 serial;
	struct tl_entry entry;
};

static struct tl_use selected[1 << 16];

static struct tl_store *store_of(struct run *run, const struct tl_use *use)
{
	return run->script->stores[use->id];
}

static bool rows_fail(struct run *run, const char *message)
{
	report_failure(run, TL_ERROR_MEMORY, tl_c_string(message), 0);
	return false;
}

bool resident_import(struct run *run, const struct tl_use *use, const struct tl_entry *entry)
{
	struct tl_context *c = &run->context;

	tl_entry_put(c, store_of(run, use), entry,
		     TL_PUT_EXPANDING | (use->roles & TL_ROLE_ADDED ? TL_PUT_ADDING : 0));
	if (c->error)
		report_failure(run, c->error, c->message, 0);
	return !c->error;
}

static int numbered_compare(const void *left, const void *right)
{
	const struct numbered *a = *(const struct numbered *const *)left;
	const struct numbered *b = *(const struct numbered *const *)right;

	return (a->serial > b->serial) - (a->serial < b->serial);
}

/* The entry that starts `at`, or NULL at the end. If it is malformed, that is a failure too. */
static const struct tl_entry *entry_at(struct run *run, const struct tl_use *use,
				       const struct link_words *pulled, size_t at)
{
	const struct tl_entry *entry;

	if (at >= pulled->count)
		return NULL;
	entry = tl_entry_check(store_of(run, use)->global, pulled->words + at, pulled->count - at);
	if (!entry)
		rows_fail(run, "a global's rows arrived malformed");
	return entry;
}

/* Rows that changed while they were frozen come last. */
static bool numbered_visit(struct run *run, const struct tl_use *use,
			   const struct link_words *pulled, resident_visit_fn *visit)
{
	const struct numbered **all =
		reallocarray(NULL, pulled->count / LEAST_NUMBERED_WORDS + 1, sizeof(void *));
	bool ok = true, sorted = true;
	size_t count = 0, at = 0;

	if (!all)
		return rows_fail(run, "out of memory for a copy of the kernel's globals");
	for (; entry_at(run, use, pulled, at + 1); at += 1 + all[count++]->entry.words) {
		all[count] = (const struct numbered *)(pulled->words + at);
		sorted &= !count || all[count - 1]->serial < all[count]->serial;
	}
	if (!sorted)
		qsort((void *)all, count, sizeof(void *), numbered_compare);
	for (size_t i = 0; i < count && ok; i++)
		ok = visit(run, use, &all[i]->entry);
	free((void *)all);
	return ok && at == pulled->count;
}

bool resident_visit(struct run *run, const struct tl_use *use, resident_visit_fn *visit)
{
	static struct link_words pulled;
	size_t at = 0;

	if (!run_check(run, link_pull(run->link, use->id, &pulled)))
		return false;
	if (tl_has_serials(store_of(run, use)->global))
		return numbered_visit(run, use, &pulled, visit);
	for (const struct tl_entry *entry; (entry = entry_at(run, use, &pulled, at));
	     at += entry->words)
		if (!visit(run, use, entry))
			return false;
	return at == pulled.count;
}

bool resident_take(struct run *run, struct tl_uses uses, unsigned roles)
{
	context_prepare(&run->context, NULL);
	uses_each(use, uses, roles) {
		tl_clear(&run->context, store_of(run, use));
		if (!resident_visit(run, use, resident_import))
			return false;
	}
	return true;
}

bool resident_give(struct run *run, struct tl_uses uses, unsigned roles)
{
	u32 count = 0;

	uses_each(use, uses, roles) {
		if (!run_check(run, link_push(run->link, &run->context, store_of(run, use))))
			return false;
		selected[count++] = *use;
	}
	return !count ||
	       run_check(run, link_commit(run->link, (struct tl_uses){ selected, count }));
}

struct tl_uses globals_select(const struct tl_script *script,
			      bool (*wanted)(const struct tl_global *g), unsigned roles)
{
	u32 count = 0;

	for (u32 id = 0; id < script->store_count; id++)
		if (wanted(script->stores[id]->global))
			selected[count++] = (struct tl_use){ id, roles };
	return (struct tl_uses){ selected, count };
}

/* One at a time, since each takes memory while it stands by. */
bool resident_publish(struct run *run)
{
	for (u32 id = 0; id < run->script->store_count; id++) {
		const struct tl_use use = { id, TL_ROLE_REPLACED };

		if (store_of(run, &use)->global->place >= TL_CONSTANT &&
		    !resident_give(run, (struct tl_uses){ &use, 1 }, TL_ROLE_REPLACED))
			return false;
	}
	return true;
}

static bool global_outlasts_probes(const struct tl_global *g)
{
	return g->flags & TL_GLOBAL_OUTLASTS;
}

bool resident_settle(struct run *run)
{
	return resident_take(run,
			     globals_select(run->script, global_outlasts_probes, TL_ROLE_COPIED),
			     TL_ROLE_COPIED);
}
