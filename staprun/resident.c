#include "staprun/resident.h"

#include <stdlib.h>

#include "core/bytes.h"
#include "staprun/link/link.h"
#include "staprun/report.h"
#include "staprun/session.h"
#include "user/context.h"

/* An entry, after the serial number of its row. */
struct numbered {
	u64 serial;
	struct tl_entry entry;
};

static struct tl_use selected[1 << 16];

static struct tl_store *store_of(const struct tl_use *use)
{
	return session.script->stores[use->id];
}

static bool rows_fail(const char *message)
{
	report_failure(TL_ERROR_MEMORY, tl_c_string(message), 0);
	return false;
}

bool resident_import(const struct tl_use *use, const struct tl_entry *entry)
{
	struct tl_context *c = &session.context;

	tl_entry_put(c, store_of(use), entry,
		     TL_PUT_EXPANDING | (use->roles & TL_ROLE_ADDED ? TL_PUT_ADDING : 0));
	if (c->error)
		report_failure(c->error, c->message, 0);
	return !c->error;
}

static int numbered_compare(const void *left, const void *right)
{
	const struct numbered *a = *(const struct numbered *const *)left;
	const struct numbered *b = *(const struct numbered *const *)right;

	return (a->serial > b->serial) - (a->serial < b->serial);
}

/* Returns the number of entries, or -1 if one is malformed. */
static s64 entries_count(const struct tl_global *g, const struct link_words *pulled)
{
	const size_t before = tl_has_serials(g);
	s64 count = 0;

	for (size_t at = before; at < pulled->count + before; count++) {
		const struct tl_entry *entry =
			tl_entry_check(g, pulled->words + at, pulled->count - at);

		if (!entry)
			return -1;
		at += entry->words + before;
	}
	return count;
}

/* Rows that changed while they were frozen come last. */
static bool numbered_visit(const struct tl_use *use, const u64 *at, size_t count,
			   resident_visit_fn *visit)
{
	const struct numbered **all = reallocarray(NULL, count + 1, sizeof(void *));
	bool ok = true, sorted = true;

	if (!all)
		return rows_fail("out of memory for a copy of the kernel's globals");
	for (size_t i = 0; i < count; at += 1 + all[i++]->entry.words) {
		all[i] = (const struct numbered *)at;
		sorted &= !i || all[i - 1]->serial < all[i]->serial;
	}
	if (!sorted)
		qsort((void *)all, count, sizeof(void *), numbered_compare);
	for (size_t i = 0; i < count && ok; i++)
		ok = visit(use, &all[i]->entry);
	free((void *)all);
	return ok;
}

bool resident_visit(const struct tl_use *use, resident_visit_fn *visit)
{
	static struct link_words pulled;
	const struct tl_global *g = store_of(use)->global;
	s64 count;

	if (!session_check(link_pull(session.link, use->id, &pulled)))
		return false;
	count = entries_count(g, &pulled);
	if (count < 0)
		return rows_fail("a global's rows arrived malformed");
	if (tl_has_serials(g))
		return numbered_visit(use, pulled.words, count, visit);
	for (const u64 *at = pulled.words; count--; at += ((const struct tl_entry *)at)->words)
		if (!visit(use, (const struct tl_entry *)at))
			return false;
	return true;
}

bool resident_take(struct tl_uses uses, unsigned roles)
{
	context_prepare(&session.context, NULL);
	uses_each(use, uses, roles) {
		tl_clear(&session.context, store_of(use));
		if (!resident_visit(use, resident_import))
			return false;
	}
	return true;
}

bool resident_give(struct tl_uses uses, unsigned roles)
{
	u32 count = 0;

	uses_each(use, uses, roles) {
		if (!session_check(link_push(session.link, &session.context, store_of(use))))
			return false;
		selected[count++] = *use;
	}
	return !count ||
	       session_check(link_commit(session.link, (struct tl_uses){ selected, count }));
}

struct tl_uses globals_select(bool (*wanted)(const struct tl_global *g), unsigned roles)
{
	u32 count = 0;

	for (u32 id = 0; id < session.script->store_count; id++)
		if (wanted(session.script->stores[id]->global))
			selected[count++] = (struct tl_use){ id, roles };
	return (struct tl_uses){ selected, count };
}

/* One at a time, since each takes memory while it stands by. */
bool resident_publish(void)
{
	for (u32 id = 0; id < session.script->store_count; id++) {
		const struct tl_use use = { id, TL_ROLE_REPLACED };

		if (store_of(&use)->global->place >= TL_CONSTANT &&
		    !resident_give((struct tl_uses){ &use, 1 }, TL_ROLE_REPLACED))
			return false;
	}
	return true;
}

static bool global_outlasts_probes(const struct tl_global *g)
{
	return g->flags & TL_GLOBAL_OUTLASTS;
}

bool resident_settle(void)
{
	return resident_take(globals_select(global_outlasts_probes, TL_ROLE_COPIED),
			     TL_ROLE_COPIED);
}
