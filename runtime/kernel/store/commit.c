/*
 * Giving the kernel what staprun has of a global. It is pushed, a slice at a time, into a standby
 * store that no handler sees. The commit then puts that in the global's place, or adds it.
 */
#include "kernel/store/stay.h"
#include "kernel/store/tray.h"

#include "core/freeze.h"
#include "core/rows.h"
#include "core/setup.h"

/* A row takes at most this many times the size of its entry, its share of buckets included. */
#define ROW_EXPANSION 8

struct standby {
	struct tl_store store;
	struct tl_table table[];
};

static struct standby **standbys; /* by id */

/* Whole pages are aligned well enough, and so is a power of two. */
static size_t standby_bytes(u32 id)
{
	size_t table_bytes = tl_table_bytes(tl_module.globals[id]);

	return table_bytes ? PAGE_ALIGN(sizeof(struct standby) + table_bytes)
			   : roundup_pow_of_two(sizeof(struct standby));
}

static struct tl_store *standby_get(u32 id)
{
	const struct tl_global *g = tl_module.globals[id];

	if (!standbys)
		standbys = tl_memory_borrow(tl_module.global_count * sizeof(*standbys), 0);
	if (standbys && !standbys[id]) {
		standbys[id] = tl_memory_borrow(standby_bytes(id), 0);
		if (standbys[id])
			tl_store_init_empty(&standbys[id]->store, g, standbys[id]->table);
	}
	return standbys && standbys[id] ? &standbys[id]->store : NULL;
}

/* Rows and strings go with the pool. */
static void standby_free(u32 id)
{
	tl_memory_free(standbys[id], standby_bytes(id));
	standbys[id] = NULL;
}

void tl_standbys_destroy(void)
{
	for (u32 id = 0; standbys && id < tl_module.global_count; id++)
		if (standbys[id])
			standby_free(id);
	tl_memory_free(standbys, tl_module.global_count * sizeof(*standbys));
	standbys = NULL;
}

int tl_store_push(struct tl_push *push)
{
	struct tl_stay stay = {};
	struct tl_store *standby;
	u64 *entries;
	int err;

	if (!tl_store_find(push->id) || push->words > INT_MAX / sizeof(u64))
		return -EINVAL;
	standby = standby_get(push->id);
	if (!standby || tl_tray_begin())
		return -ENOMEM;
	entries =
		tl_memory_borrow_copy(u64_to_user_ptr(push->entries), push->words * sizeof(u64), 0);
	if (IS_ERR(entries))
		return PTR_ERR(entries);
	tl_pool_refill(push->words * sizeof(u64) * ROW_EXPANSION);
	err = tl_stay_begin(&stay);
	if (!err) {
		tl_rows_put(stay.context, standby, entries, push->words, 0);
		tl_note(stay.context, 0, TL_STR(""));
		tl_stay_end(&stay);
	}
	tl_memory_free(entries, push->words * sizeof(u64));
	return err ?: tl_tray_answer(&push->answer);
}

static void store_add(struct tl_context *c, struct tl_store *s, struct tl_store *from)
{
	const struct tl_global *g = s->global;
	struct tl_scan scan;

	if (!s->table) {
		tl_value_combine(c, g, s->value, from->value);
		return;
	}
	scan = tl_scan_begin(from);
	for (struct tl_row *row; !c->error && (row = tl_scan_next(&scan)); tl_breathe(c)) {
		u64 *value = tl_table_insert(c, g, s, tl_row_key(g, row), row->key_words);

		if (value)
			tl_value_combine(c, g, value, row->words);
	}
}

static void store_replace(struct tl_store *s, struct tl_store *from)
{
	if (s->table) {
		tl_table_detach(s);
		tl_table_adopt(s, from);
	}
	for (u32 i = 0; i < TL_MAX_VALUE_WORDS; i++)
		swap(s->value[i], from->value[i]);
}

static void commit_make(struct tl_roster *roster)
{
	struct tl_context *c = roster->stay.context;

	tl_roster_each(use, roster, ~0) {
		struct tl_store *s = tl_store_find(use->id), *standby = &standbys[use->id]->store;

		if (use->roles & TL_ROLE_ADDED)
			store_add(c, s, standby);
		else
			store_replace(s, standby);
		tl_clear(c, standby);
	}
	tl_note(c, 0, TL_STR(""));
}

int tl_stores_commit(struct tl_commit *commit)
{
	struct tl_roster roster;
	int err = tl_roster_open(&roster, commit->uses, commit->use_count, ~0) ?: tl_tray_begin();

	tl_roster_each(use, &roster, ~0)
		if (!err && !standby_get(use->id))
			err = -ENOMEM;
	err = err ?: tl_stay_begin(&roster.stay);
	if (!err) {
		commit_make(&roster);
		tl_stay_end(&roster.stay);
	}
	tl_roster_each(use, &roster, ~0) {
		err = err ?: tl_store_thaw(tl_store_find(use->id));
		err = err ?: tl_store_thaw(&standbys[use->id]->store);
		if (!err)
			standby_free(use->id);
	}
	tl_roster_close(&roster);
	return err ?: tl_tray_answer(&commit->answer);
}
