/*
 * Resident globals: setting them up, and moving their contents to and from staprun. Shared globals
 * are locked together and stripes one at a time. Interrupts are off meanwhile, so a large transfer
 * goes in slices, and is atomic only as far as its first. staprun cuts a push into those itself.
 */
#include "kernel/runtime.h"

#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "core/rows.h"
#include "core/setup.h"

#define SLICE_BYTES SZ_128K
#define SECTION_WORDS (sizeof(struct tl_section) / sizeof(u64))
/* A row takes at most this many times the size of its entry, its share of buckets included. */
#define ROW_EXPANSION 8

static void **store_tables;

static struct tl_store *store_find(u64 id)
{
	return id < tl_module.global_count ? tl_module.stores[id] : NULL;
}

static struct tl_store *store_listed(const struct tl_transfer *transfer, u64 index)
{
	const u16 __user *ids = u64_to_user_ptr(transfer->ids);
	u16 id;

	return get_user(id, ids + index) ? NULL : store_find(id);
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
	ok = tl_store_init(c, store_find(id), tl_module.globals[id], store_tables[id]);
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
		if (!store_find(id) || !store_table_bytes(id))
			continue;
		store_tables[id] = tl_memory_alloc_pages(store_table_bytes(id), NUMA_NO_NODE);
		if (!store_tables[id])
			return -ENOMEM;
	}
	/* The pool comes last, since it takes most of what a small budget has left. */
	tl_pool_refill(0);
	for (u32 id = 0; id < tl_module.global_count; id++)
		if (store_find(id) && !store_init(id))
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

u32 tl_stores_slice_words(void)
{
	return min_t(u64, SLICE_BYTES, tl_memory_float() / 4) / sizeof(u64);
}

/* The locks for one slice, and the context that holds them. */
struct slice {
	struct tl_hold *holds;
	u32 count;
	struct tl_context *context;
	unsigned long interrupts;
};

/* Room for a lock of each global. */
static size_t slice_holds_bytes(void)
{
	return (tl_module.global_count + 1) * sizeof(struct tl_hold);
}

static int slice_begin(struct slice *slice)
{
	for (;;) {
		cond_resched();
		if (fatal_signal_pending(current))
			return -EINTR;
		slice->context = tl_task_enter(&slice->interrupts);
		if (!tl_locks_take(slice->context, slice->holds, slice->count))
			return 0;
		tl_task_leave(slice->context, slice->interrupts);
	}
}

static void slice_end(struct slice *slice)
{
	tl_unlock_first(slice->holds, slice->count);
	tl_note_reading(slice->context, slice->holds, slice->count, false);
	tl_task_leave(slice->context, slice->interrupts);
}

static bool store_is_striped(const struct tl_store *s)
{
	return s->global->place == TL_STRIPED;
}

struct pull_source {
	struct tl_store *store;
	struct tl_cursor cursor;
};

struct pull {
	struct tl_transfer *transfer;
	u64 sent; /* words, whether or not staprun had room for them */
	u64 *staging;
	u64 room, used;
};

/* Copies the staged words out, and sees that `needed` more will fit. */
static int pull_send(struct pull *pull, u64 needed)
{
	u64 __user *to = u64_to_user_ptr(pull->transfer->words);

	if (pull->sent + pull->used <= pull->transfer->count &&
	    copy_to_user(to + pull->sent, pull->staging, pull->used * sizeof(u64)))
		return -EFAULT;
	pull->sent += pull->used;
	pull->used = 0;
	if (needed + SECTION_WORDS <= pull->room)
		return 0;
	tl_memory_free(pull->staging, pull->room * sizeof(u64));
	pull->room = max_t(u64, tl_stores_slice_words(), needed + needed / 8 + SECTION_WORDS);
	pull->staging = tl_memory_borrow(pull->room * sizeof(u64), 0);
	return pull->staging ? 0 : -ENOMEM;
}

/* Stages as much as fits of what the source's present lock covers. False if it is out of room. */
static bool pull_stage(struct pull *pull, struct pull_source *source)
{
	struct tl_section *section = (struct tl_section *)(pull->staging + pull->used);

	if (pull->used + SECTION_WORDS >= pull->room)
		return false;
	section->id = source->store->global->id;
	section->words = tl_rows_export(source->store, &source->cursor, (u64 *)(section + 1),
					pull->room - pull->used - SECTION_WORDS);
	if (section->words)
		pull->used += SECTION_WORDS + section->words;
	return !source->cursor.needed;
}

/* The first slice has every shared global's lock, and takes the scalars first. */
static int pull_together(struct pull *pull, struct pull_source *sources, u32 count)
{
	struct slice slice = { .holds = tl_memory_borrow(slice_holds_bytes(), 0) };
	int err;

	if (!slice.holds)
		return -ENOMEM;
	for (u32 i = 0; i < count; i++)
		if (!store_is_striped(sources[i].store))
			slice.holds[slice.count++] =
				(struct tl_hold){ &sources[i].store->lock, true };
	err = slice_begin(&slice);
	if (!err) {
		for (u32 arrays = 0; arrays <= 1; arrays++)
			for (u32 i = 0; i < count; i++)
				if (!store_is_striped(sources[i].store) &&
				    !!sources[i].store->global->key_count == arrays)
					pull_stage(pull, &sources[i]);
		slice_end(&slice);
	}
	tl_memory_free(slice.holds, slice_holds_bytes());
	return err;
}

static int pull_rest(struct pull *pull, struct pull_source *source)
{
	struct tl_hold hold = { .shared = true };
	struct slice slice = { .holds = &hold, .count = 1 };
	int err = 0;

	while (!source->cursor.done && !err) {
		bool fitted;

		hold.lock = tl_cursor_lock(source->store, &source->cursor);
		err = slice_begin(&slice);
		if (err)
			break;
		fitted = pull_stage(pull, source);
		slice_end(&slice);
		if (!fitted)
			err = pull_send(pull, source->cursor.needed);
	}
	return err;
}

static int pull_find_sources(const struct tl_transfer *transfer, struct pull_source *sources)
{
	for (u32 i = 0; i < transfer->id_count; i++) {
		sources[i].store = store_listed(transfer, i);
		if (!sources[i].store)
			return -EINVAL;
		for (u32 earlier = 0; earlier < i; earlier++)
			if (sources[earlier].store == sources[i].store)
				return -EINVAL;
	}
	return 0;
}

int tl_stores_pull(struct tl_transfer *transfer)
{
	struct pull pull = { .transfer = transfer };
	struct pull_source *sources;
	int err;

	if (transfer->id_count > tl_module.global_count)
		return -EINVAL;
	sources = tl_memory_borrow(transfer->id_count * sizeof(*sources), 0);
	if (!sources)
		return -ENOMEM;
	err = pull_find_sources(transfer, sources) ?: pull_send(&pull, 0);
	err = err ?: pull_together(&pull, sources, transfer->id_count);
	for (u32 i = 0; i < transfer->id_count && !err; i++)
		err = pull_rest(&pull, &sources[i]);
	err = err ?: pull_send(&pull, 0);
	if (!err && pull.sent > transfer->count)
		err = -ENOSPC;
	transfer->count = pull.sent;
	tl_memory_free(pull.staging, pull.room * sizeof(u64));
	tl_memory_free(sources, transfer->id_count * sizeof(*sources));
	return err;
}

/* A walk over the entries of a push. */
struct push {
	const u64 *next, *section_end, *end;
	struct tl_store *store;
	const struct tl_entry *entry;
	bool malformed;
};

static struct push push_begin(const u64 *words, u64 count)
{
	return (struct push){ .next = words, .section_end = words, .end = words + count };
}

static bool push_open_section(struct push *push)
{
	const struct tl_section *section = (const struct tl_section *)push->next;

	if (push->end - push->next < SECTION_WORDS)
		return false;
	push->next += SECTION_WORDS;
	push->store = store_find(section->id);
	if (!push->store || section->words > push->end - push->next)
		return false;
	push->section_end = push->next + section->words;
	return true;
}

static bool push_advance(struct push *push)
{
	push->entry = NULL;
	while (push->next == push->section_end) {
		if (push->next == push->end)
			return false;
		push->malformed = !push_open_section(push);
		if (push->malformed)
			return false;
	}
	push->entry =
		tl_entry_check(push->store->global, push->next, push->section_end - push->next);
	push->malformed = !push->entry;
	if (push->entry)
		push->next += push->entry->words;
	return push->entry;
}

/* Checks every entry, and lists the locks of the shared globals. */
static int push_survey(struct push push, struct slice *slice)
{
	const struct tl_store *last = NULL;

	while (push_advance(&push)) {
		if (push.store == last || store_is_striped(push.store))
			continue;
		last = push.store;
		slice->holds[slice->count] = (struct tl_hold){ &push.store->lock, false };
		if (!tl_hold_repeats(slice->holds, slice->count))
			slice->count++;
	}
	return push.malformed ? -EINVAL : 0;
}

static void push_apply(struct tl_context *c, const struct push *push, struct tl_failure *failure)
{
	tl_entry_apply(c, push->store, push->entry);
	if (c->error && !failure->error)
		tl_failure_take(c, failure);
	tl_context_reset(c);
}

static int push_shared(struct push push, struct slice *slice, struct tl_failure *failure)
{
	int err;

	if (!slice->count)
		return 0;
	tl_pool_refill((push.end - push.next) * sizeof(u64) * ROW_EXPANSION);
	err = slice_begin(slice);
	if (err)
		return err;
	while (push_advance(&push))
		if (!store_is_striped(push.store))
			push_apply(slice->context, &push, failure);
	slice_end(slice);
	return 0;
}

static int push_striped(struct push push, struct tl_failure *failure)
{
	struct tl_hold hold = { .shared = false };
	struct slice slice = { .holds = &hold, .count = 1 };

	while (push_advance(&push)) {
		int err;

		if (!store_is_striped(push.store))
			continue;
		tl_pool_refill(push.entry->words * sizeof(u64) * ROW_EXPANSION);
		hold.lock = tl_entry_lock(push.store, push.entry);
		err = slice_begin(&slice);
		if (err)
			return err;
		push_apply(slice.context, &push, failure);
		slice_end(&slice);
	}
	return 0;
}

/* It takes no locks, so it is only for the time before any handler runs. */
static int push_empty_listed(const struct tl_transfer *transfer)
{
	if (transfer->id_count > tl_module.global_count ||
	    (transfer->id_count && tl_probes_armed()))
		return -EINVAL;
	for (u32 i = 0; i < transfer->id_count; i++) {
		struct tl_store *s = store_listed(transfer, i);
		unsigned long interrupts;
		struct tl_context *c;

		if (!s)
			return -EINVAL;
		c = tl_task_enter(&interrupts);
		tl_clear(c, s);
		tl_task_leave(c, interrupts);
	}
	return 0;
}

int tl_stores_push(struct tl_transfer *transfer)
{
	struct slice slice = {};
	struct push push;
	u64 *words;
	int err;

	if (transfer->count > INT_MAX / sizeof(u64))
		return -ENOMEM;
	words = tl_memory_borrow_copy(u64_to_user_ptr(transfer->words),
				      transfer->count * sizeof(u64), 0);
	if (IS_ERR(words))
		return PTR_ERR(words);
	push = push_begin(words, transfer->count);
	transfer->failure.error = TL_OK;
	slice.holds = tl_memory_borrow(slice_holds_bytes(), 0);
	err = slice.holds ? push_survey(push, &slice) : -ENOMEM;
	err = err ?: push_empty_listed(transfer);
	err = err ?: push_shared(push, &slice, &transfer->failure);
	err = err ?: push_striped(push, &transfer->failure);
	tl_memory_free(slice.holds, slice_holds_bytes());
	tl_memory_free(words, transfer->count * sizeof(u64));
	return err;
}
