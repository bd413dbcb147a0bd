/*
 * The kernel's stores of globals: setting them up, and copying them out. That goes in slices, each
 * under one lock, so that interrupts are never off for long.
 */
#include "kernel/store/stay.h"
#include "kernel/store/tray.h"

#include "core/freeze.h"
#include "core/rows.h"
#include "core/setup.h"

#define THAW_SLICE_ROWS 2048

static void **store_tables;

struct tl_store *tl_store_find(u64 id)
{
	return id < tl_module.global_count ? tl_module.stores[id] : NULL;
}

static size_t store_table_bytes(u32 id)
{
	/* Whole pages are aligned well enough. */
	return PAGE_ALIGN(tl_table_bytes(tl_module.globals[id]));
}

static bool store_init(u32 id)
{
	unsigned long interrupts;
	struct tl_context *c;
	bool ok;

	c = tl_task_enter(&interrupts);
	ok = tl_store_init(c, tl_store_find(id), tl_module.globals[id], store_tables[id]);
	tl_context_reset(c);
	tl_task_leave(c, interrupts);
	return ok;
}

int tl_stores_create(void)
{
	store_tables = tl_memory_alloc(tl_module.global_count * sizeof(void *), NUMA_NO_NODE);
	if (!store_tables)
		return -ENOMEM;
	for (u32 id = 0; id < tl_module.global_count; id++) {
		if (!tl_store_find(id) || !store_table_bytes(id))
			continue;
		store_tables[id] = tl_memory_alloc_pages(store_table_bytes(id), NUMA_NO_NODE);
		if (!store_tables[id])
			return -ENOMEM;
	}
	/* The pool comes last, since it takes most of what a small budget has left. */
	tl_pool_refill(0);
	for (u32 id = 0; id < tl_module.global_count; id++)
		if (tl_store_find(id) && !store_init(id))
			return -ENOMEM;
	return 0;
}

/* Rows and strings go with the pool. */
void tl_stores_destroy(void)
{
	for (u32 id = 0; store_tables && id < tl_module.global_count; id++)
		if (store_tables[id])
			tl_memory_free(store_tables[id], store_table_bytes(id));
	tl_memory_free(store_tables, tl_module.global_count * sizeof(void *));
}

/* Events only read under a shared lock, and only writers and we look at what a freeze keeps. */
static int slice_begin(struct tl_stay *stay, struct tl_hold *hold, struct tl_store *s, u32 shard)
{
	*hold = (struct tl_hold){ tl_shard_lock(s, shard), true };
	stay->holds = hold;
	stay->count = 1;
	return tl_stay_begin(stay);
}

int tl_store_pull(struct tl_pull *pull)
{
	static struct tl_cursor cursor;
	static u32 cursor_id;
	struct tl_store *s = tl_store_find(pull->id);
	struct tl_stay stay = {};
	struct tl_hold hold;
	int err;

	if (!s || (pull->resumes && pull->id != cursor_id))
		return -EINVAL;
	if (!pull->resumes)
		cursor = (struct tl_cursor){};
	cursor_id = pull->id;
	err = tl_tray_begin() ?: tl_tray_reserve(cursor.needed + cursor.needed / 8);
	for (cursor.needed = 0; !err && !cursor.done && !cursor.needed;) {
		err = slice_begin(&stay, &hold, s, cursor.shard);
		if (err)
			break;
		tl_tray.used +=
			tl_rows_export(stay.context, s, &cursor, tl_tray.words + tl_tray.used,
				       tl_tray.room - tl_tray.used);
		tl_stay_end(&stay);
	}
	pull->done = cursor.done;
	return err ?: tl_tray_answer(&pull->answer);
}

int tl_store_thaw(struct tl_store *s)
{
	struct tl_stay stay = {};
	struct tl_hold hold;

	if (!s->table)
		return 0;
	s->table->is_frozen = false;
	for (u32 i = 0; i < TL_SHARDS;) {
		struct tl_shard *shard = &s->table->shards[i];
		int err;

		if (tl_shard_is_thawed(shard)) {
			i++;
			continue;
		}
		err = slice_begin(&stay, &hold, s, i);
		if (err)
			return err;
		tl_shard_thaw(stay.context, s, shard, THAW_SLICE_ROWS);
		tl_stay_end(&stay);
	}
	return 0;
}
