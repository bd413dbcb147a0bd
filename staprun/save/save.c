/*
 * Partials are merged a second time, into tables that the script cannot see or delete from. Each
 * second those are written and emptied, so the file gets a row once however many CPUs touched it.
 */
#include "staprun/save/save.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "abi/table.h"
#include "staprun/base/message.h"
#include "staprun/output/table.h"
#include "staprun/save/copy.h"
#include "user/clock.h"

static bool global_is_saved(const struct save *save, const struct tl_global *g)
{
	return g->aggregate || (g->place == TL_FLUSHED && !save->options->tether);
}

/* The time of day, but never stepping back, since it orders plain stores. */
static u64 save_time(const struct save *save)
{
	return save->boot_time + clock_monotonic_ns();
}

static void save_abandon(struct save *save)
{
	for (u32 id = 0; id < save->merge.store_count; id++)
		copy_destroy(save->merge.context, save->stores[id]);
	free(save->stores);
	save->stores = NULL;
	writer_close(&save->writer);
}

static bool save_fail(const struct save *save)
{
	return message_error("cannot save to %s: %s", save->options->save,
			     strerror(save->writer.error));
}

static bool save_check(struct save *save)
{
	if (!save->writer.error)
		return true;
	save_abandon(save);
	return save_fail(save);
}

static void table_add(struct save *save, const struct tl_global *g, u16 number)
{
	struct tl_global named = *g;

	/* An aggregation's stacks are named as they arrive, and nobody could name these later. */
	named.aggregate = g->aggregate ?: TL_AGGREGATE_COUNT;
	save->stores[g->id] = copy_create(save->merge.context, &named);
	if (!save->stores[g->id])
		save->writer.error = ENOMEM;
	writer_put_table(&save->writer, number, g);
}

bool save_open(struct save *save, const struct options *options, struct tl_context *c,
	       const struct tl_script *script)
{
	u16 count = 0;

	*save = (struct save){ .options = options };
	if (!options->save)
		return true;
	save->stores = calloc(script->store_count + 1, sizeof(*save->stores));
	if (!save->stores)
		return message_error("out of memory");
	save->merge = (struct tl_merge){ .context = c,
					 .stores = save->stores,
					 .store_count = script->store_count };
	save->boot_time = clock_read_ns(CLOCK_REALTIME) - clock_monotonic_ns();
	writer_open(&save->writer, options->save, script->digest, save_time(save));
	for (u32 id = 0; id < script->store_count; id++)
		if (global_is_saved(save, script->stores[id]->global))
			table_add(save, script->stores[id]->global, count++);
	if (!count && !options->tether)
		message_warning("the script has nothing to save; collect in an aggregation, as in "
				"@[execname()] = @count()");
	return save_check(save);
}

static void tables_write(struct save *save)
{
	u64 time = save_time(save);
	u16 number = 0;

	for (u32 id = 0; id < save->merge.store_count; id++) {
		if (!save->stores[id])
			continue;
		writer_put_rows(&save->writer, number++, save->stores[id], time);
		tl_clear(save->merge.context, save->stores[id]);
	}
}

bool save_close(struct save *save)
{
	if (!save->stores)
		return true;
	tables_write(save);
	save_abandon(save);
	return !save->writer.error || save_fail(save);
}

void save_partials(struct save *save, const u64 *words, u64 count, u32 cpu)
{
	const u64 *first = words, *end = words + count;

	if (!save->stores)
		return;
	while (words < end) {
		const struct tl_partial *partial = (const struct tl_partial *)words;

		if (!partial->tally[0] || !save->stores[partial->tag]) {
			tl_merge_partials(&save->merge, first, words - first, cpu);
			first = words + partial->words;
		}
		words += partial->words;
	}
	tl_merge_partials(&save->merge, first, end - first, cpu);
}

void save_sample(struct save *save, const struct tl_global *g, const u64 *value, s64 sample)
{
	struct tl_context *c = save->merge.context;
	struct tl_store *s = save->stores ? save->stores[g->id] : NULL;
	u64 *saved;

	if (!s)
		return;
	saved = s->value;
	if (g->key_count) {
		const struct tl_row *row = row_of_value(value);

		saved = tl_insert(c, s->global, s, tl_row_key(g, row), row->key_words);
	}
	if (saved)
		tl_stat_add(c, s->global, saved, sample);
	save->merge.lost += c->error != TL_OK;
	c->error = TL_OK;
}

void save_loss(struct save *save, const struct loss *loss)
{
	/* A tethered run's messages reach the same reader as the merge's do. */
	if (save->stores && !save->options->tether)
		writer_put_loss(&save->writer, loss);
}

bool save_flush(struct save *save)
{
	if (!save->stores)
		return true;
	tables_write(save);
	return save_check(save);
}
