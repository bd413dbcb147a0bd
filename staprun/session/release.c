#include "staprun/session/release.h"

#include <malloc.h>

#include "core/key.h"
#include "core/rows.h"
#include "core/scan.h"
#include "staprun/run/events.h"
#include "staprun/run/step.h"
#include "staprun/symbols/binary/download.h"
#include "staprun/symbols/catalog.h"
#include "staprun/symbols/common/quota.h"
#include "staprun/symbols/names.h"
#include "staprun/symbols/process/tracker.h"
#include "staprun/symbols/sweep.h"
#include "user/clock.h"
#include "user/context.h"

#define TICK_NS (250 * NS_PER_MS)
/* While processes end by the dozen, so that few of them pile up. */
#define QUICK_TICK_NS (80 * NS_PER_MS)
#define QUICK_EXITS 3
/* Each part of a round is followed by a rest of this many times its length. */
#define PULL_REST 50
#define SCAN_REST 200
#define PRESSED_REST 5
/* Stacks keep arriving meanwhile, and must not fill their queue. */
#define ROWS_BETWEEN_SNAPSHOTS 16384
#define ROUNDS_BETWEEN_TRIMS 16
/* A round names what is pending, which is better done once debug data has come. */
#define DOWNLOAD_PATIENCE_NS (5 * NS_PER_SECOND)

struct effort {
	u64 end, cost;
};

static struct {
	struct effort pull, scan; /* for tokens in the kernel, and for numbers in any table */
	struct effort frames;
	u64 unmeasured;
	u64 rows;
	u32 untrimmed;
	bool scanning, pressed;
	bool keeps_frames;  /* and nothing else */
	bool keeps_numbers; /* it is scanning, and the script may name stored numbers */
} rounds;

static u64 cpu_time(void)
{
	return clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - rounds.unmeasured;
}

/* What would be done anyway is no part of a round's cost. */
static void work_unmeasured(struct run *run, void (*work)(struct run *run))
{
	u64 start = cpu_time();

	work(run);
	rounds.unmeasured += cpu_time() - start;
}

static void snapshots_catch_up(struct run *run)
{
	work_unmeasured(run, events_take_snapshots);
}

static bool global_has_strings(const struct tl_global *g)
{
	return g->string_columns || g->type == TL_STRING;
}

/* Whether to look in it for an address, a label or a frame's mark that may be named. */
static bool global_has_addresses(const struct tl_global *g)
{
	return rounds.keeps_numbers ||
	       (rounds.scanning && labels_were_written() && global_has_strings(g));
}

static void string_keep(struct run *run, const struct tl_global *g, struct tl_str s)
{
	if (rounds.keeps_frames) {
		catalog_keep(s);
		return;
	}
	if (g->flags & TL_GLOBAL_TOKENS)
		sweep_keep_tokens(&run->context, s);
	if (global_has_addresses(g))
		sweep_keep_text(s);
}

static void numbers_keep(const u64 *words, u64 count)
{
	for (u64 i = 0; rounds.keeps_numbers && i < count; i++)
		sweep_keep_number(words[i]);
}

static void key_keep(struct run *run, const struct tl_global *g, const u64 *key)
{
	if (++rounds.rows % ROWS_BETWEEN_SNAPSHOTS == 0)
		snapshots_catch_up(run);
	for (u32 column = 0; column < g->key_count; column++) {
		if (tl_column_is_string(g, column))
			string_keep(run, g, tl_unpack_string(&key));
		else
			numbers_keep(key++, 1);
	}
}

static void value_keep(struct run *run, const struct tl_global *g, const u64 *value)
{
	if (g->type == TL_STRING)
		string_keep(run, g, tl_value_string(value));
	else
		numbers_keep(value, g->type == TL_STAT ? TL_TALLY_WORDS(g->fields) : 1);
}

static void store_keep(struct run *run, const struct tl_store *s)
{
	struct tl_scan scan;

	if (!s->table) {
		value_keep(run, s->global, s->value);
		return;
	}
	scan = tl_scan_begin(s);
	for (const struct tl_row *row; (row = tl_scan_next(&scan));) {
		key_keep(run, s->global, tl_row_key(s->global, row));
		value_keep(run, s->global, row->words);
	}
}

static bool entry_keep(struct run *run, const struct tl_use *use, const struct tl_entry *entry)
{
	const struct tl_global *g = run->script->stores[use->id]->global;
	const u64 *value = entry->data + entry->key_words;

	key_keep(run, g, entry->data);
	if (g->type == TL_STRING)
		string_keep(run, g, tl_unpack_string(&value));
	else
		value_keep(run, g, value);
	return true;
}

static bool global_is_in_kernel(const struct tl_global *g)
{
	return g->place > TL_CONSTANT;
}

static bool global_needs_pulling(const struct tl_global *g)
{
	return global_is_in_kernel(g) && (g->flags & TL_GLOBAL_TOKENS || global_has_addresses(g));
}

static void pending_take(struct run *run)
{
	work_unmeasured(run, events_cut);
}

static void round_run(struct run *run, unsigned kinds)
{
	const struct tl_script *script = run->script;
	struct effort *effort = rounds.scanning ? &rounds.scan : &rounds.pull;
	u64 start;
	bool whole;

	events_take_snapshots(run);
	context_prepare(&run->context, NULL);
	sweep_begin();
	start = cpu_time();
	whole = !run->link || step_inspect(run, global_needs_pulling, entry_keep, pending_take);
	events_release_held(run, rounds.pressed);
	for (u32 id = 0; id < script->store_count; id++)
		if (!global_is_in_kernel(script->stores[id]->global) &&
		    global_has_addresses(script->stores[id]->global))
			store_keep(run, script->stores[id]);
	effort->cost = cpu_time() - start;
	if (whole && !run->failed)
		sweep_finish(kinds);
	effort->end = rounds.pull.end = clock_monotonic_ns();
	rounds.pressed = false;
	rounds.untrimmed++;
}

/* The kinds that a stored number may be keeping. Any round may write the first label of a binary.
 */
static unsigned kinds_needing_scan(const struct tl_script *script)
{
	unsigned naming = script->tokens;

	return SWEEP_BINARIES | (naming & TL_MAKES_MARKS ? SWEEP_SNAPSHOTS : 0) |
	       (naming & TL_NAMES_NUMBERS ? SWEEP_MAPPINGS : 0);
}

static bool effort_is_due(const struct effort *effort, u64 factor)
{
	u64 rest = clock_monotonic_ns() - effort->end;

	if (rounds.pressed)
		return rest >= effort->cost * PRESSED_REST;
	return rest >= effort->cost * factor &&
	       (!downloads_are_pending() || rest >= DOWNLOAD_PATIENCE_NS);
}

static void round_consider(struct run *run, unsigned ended)
{
	unsigned kinds = SWEEP_SNAPSHOTS | SWEEP_MAPPINGS | SWEEP_BINARIES | SWEEP_CACHES;
	unsigned scanned = kinds_needing_scan(run->script);
	/* With no labels to look for, a binary may as well go along with its last mapping. */
	unsigned wanted = scanned | (labels_were_written() ? 0 : SWEEP_MAPPINGS);

	if (!rounds.pressed)
		kinds &= ~SWEEP_CACHES;
	if (!rounds.pressed && run->script->tokens & TL_HIDES_MARKS)
		kinds &= ~SWEEP_SNAPSHOTS;
	rounds.scanning = ended & kinds & wanted && effort_is_due(&rounds.scan, SCAN_REST);
	rounds.keeps_numbers =
		rounds.scanning && run->script->tokens & (TL_NAMES_NUMBERS | TL_MAKES_MARKS);
	if (!rounds.scanning)
		kinds &= ~scanned;
	if (ended & kinds && effort_is_due(&rounds.pull, PULL_REST))
		round_run(run, kinds);
}

u64 release_start(const struct tl_script *script, u64 now)
{
	rounds.pull.end = rounds.scan.end = now;
	return script->tokens & 1u << TL_TOKEN_USER_SYMBOL ? now + TICK_NS : CLOCK_NEVER;
}

u64 release_tick(struct run *run)
{
	unsigned ended;

	sweep_refresh();
	ended = sweep_find_ended();
	rounds.pressed |= quota_take_pressure();
	round_consider(run, rounds.pressed ? ~0u : ended);
	/* The system gets back what a burst of processes took. */
	if (rounds.untrimmed >= (ended ? ROUNDS_BETWEEN_TRIMS : 1)) {
		malloc_trim(0);
		rounds.untrimmed = 0;
	}
	return clock_monotonic_ns() +
	       (tracker_take_exits() > QUICK_EXITS ? QUICK_TICK_NS : TICK_NS);
}

static void strings_keep(struct run *run, struct tl_store *const *stores)
{
	for (u32 id = 0; stores && id < run->script->store_count; id++)
		if (stores[id] && global_has_strings(stores[id]->global))
			store_keep(run, stores[id]);
}

/* Text gets into the kernel only from staprun's copies, which stand in for its globals. */
void release_frames(struct run *run)
{
	u64 start;

	if (!catalog_has_doubled() || !effort_is_due(&rounds.frames, SCAN_REST))
		return;
	start = cpu_time();
	rounds.keeps_frames = true;
	rounds.keeps_numbers = false;
	strings_keep(run, run->script->stores);
	strings_keep(run, run->save.stores);
	sweep_frames();
	rounds.keeps_frames = false;
	rounds.frames.cost = cpu_time() - start;
	rounds.frames.end = clock_monotonic_ns();
}
