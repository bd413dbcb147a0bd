#include "staprun/release.h"

#include <malloc.h>

#include "core/key.h"
#include "core/rows.h"
#include "core/scan.h"
#include "staprun/events.h"
#include "staprun/resident.h"
#include "staprun/session.h"
#include "staprun/symbols/download.h"
#include "staprun/symbols/names.h"
#include "staprun/symbols/quota.h"
#include "staprun/symbols/sweep.h"
#include "user/clock.h"
#include "user/context.h"

#define TICK_NS (250 * NS_PER_MS)
/* A round goes through the tables, so it is followed by a rest of this many times its length. */
#define REST_FACTOR 30
#define PRESSED_REST_FACTOR 5
/* Stacks keep arriving meanwhile, and must not fill their queue. */
#define ROWS_BETWEEN_SNAPSHOTS 16384
#define ROUNDS_BETWEEN_TRIMS 16
/* A round names what is pending, which is better done once debug data has come. */
#define DOWNLOAD_PATIENCE_NS (5 * NS_PER_SECOND)

static struct {
	u64 end, cost; /* of the last round */
	u64 rows;
	u32 untrimmed;
	bool pressed;
} rounds;

static u64 cpu_time(void)
{
	return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* What would be done anyway is no part of a round's cost. */
static void run_unmeasured(void (*work)(void))
{
	rounds.cost += cpu_time();
	work();
	rounds.cost -= cpu_time();
}

static void snapshots_catch_up(void)
{
	run_unmeasured(events_take_snapshots);
}

static bool script_names_numbers(void)
{
	return session.script->tokens & TL_NAMES_NUMBERS;
}

/* Whether it may hold an address, a label or a frame's mark that will be named. */
static bool global_has_addresses(const struct tl_global *g)
{
	return script_names_numbers() ||
	       (labels_were_written() && (g->string_columns || g->type == TL_STRING));
}

static void string_keep(const struct tl_global *g, struct tl_str s)
{
	if (g->flags & TL_GLOBAL_TOKENS)
		sweep_keep_tokens(&session.context, s);
	if (global_has_addresses(g))
		sweep_keep_text(s);
}

static void numbers_keep(const u64 *words, u64 count)
{
	for (u64 i = 0; script_names_numbers() && i < count; i++)
		sweep_keep_number(words[i]);
}

static void key_keep(const struct tl_global *g, const u64 *key)
{
	if (++rounds.rows % ROWS_BETWEEN_SNAPSHOTS == 0)
		snapshots_catch_up();
	for (u32 column = 0; column < g->key_count; column++) {
		if (tl_column_is_string(g, column))
			string_keep(g, tl_unpack_string(&key));
		else
			numbers_keep(key++, 1);
	}
}

static void value_keep(const struct tl_global *g, const u64 *value)
{
	if (g->type == TL_STRING)
		string_keep(g, tl_value_string(value));
	else
		numbers_keep(value, g->type == TL_STAT ? TL_TALLY_WORDS(g->fields) : 1);
}

static void store_keep(const struct tl_store *s)
{
	struct tl_scan scan;

	if (!s->table) {
		value_keep(s->global, s->value);
		return;
	}
	scan = tl_scan_begin(s);
	for (const struct tl_row *row; (row = tl_scan_next(&scan));) {
		key_keep(s->global, tl_row_key(s->global, row));
		value_keep(s->global, row->words);
	}
}

static bool section_keep(const struct tl_section *section, void *unused)
{
	const struct tl_global *g = session.script->stores[section->id]->global;
	const u64 *at = (const u64 *)(section + 1), *end = at + section->words;

	(void)unused;
	for (const struct tl_entry *entry; (entry = tl_entry_check(g, at, end - at));
	     at += entry->words) {
		const u64 *value = entry->data + entry->key_words;

		key_keep(g, entry->data);
		if (g->type == TL_STRING)
			string_keep(g, tl_unpack_string(&value));
		else
			value_keep(g, value);
	}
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

static void pending_take(void)
{
	events_cut();
	events_print();
}

/* A token moves from a resident global to a buffer, and from there to a table, and so does this. */
static void round_run(void)
{
	const struct tl_script *script = session.script;

	events_take_snapshots();
	context_prepare(&session.context, NULL);
	sweep_begin();
	rounds.cost = -cpu_time();
	if (session.link &&
	    resident_visit(globals_select(global_needs_pulling), section_keep, NULL))
		run_unmeasured(pending_take);
	for (u32 id = 0; id < script->store_count; id++)
		if (!global_is_in_kernel(script->stores[id]->global) &&
		    global_has_addresses(script->stores[id]->global))
			store_keep(script->stores[id]);
	rounds.cost += cpu_time();
	if (!session.failed)
		sweep_finish(rounds.pressed, rounds.pressed || !(script->tokens & TL_HIDES_MARKS));
	rounds.end = clock_monotonic_ns();
	rounds.pressed = false;
	rounds.untrimmed++;
}

/* The system gets back what a burst of processes took. */
static void heap_trim(void)
{
	rounds.cost -= cpu_time();
	malloc_trim(0);
	rounds.cost += cpu_time();
	rounds.untrimmed = 0;
}

static bool round_is_due(u64 rest)
{
	if (rounds.pressed)
		return rest >= rounds.cost * PRESSED_REST_FACTOR;
	return rest >= rounds.cost * REST_FACTOR &&
	       (!downloads_are_pending() || rest >= DOWNLOAD_PATIENCE_NS);
}

u64 release_start(u64 now)
{
	rounds.end = now;
	return session.script->tokens & 1u << TL_TOKEN_USER_SYMBOL ? now + TICK_NS : CLOCK_NEVER;
}

u64 release_tick(void)
{
	bool worthwhile;

	sweep_refresh();
	worthwhile = sweep_survey();
	rounds.pressed |= quota_take_pressure();
	if ((worthwhile || rounds.pressed) && round_is_due(clock_monotonic_ns() - rounds.end))
		round_run();
	if (rounds.untrimmed >= (worthwhile ? ROUNDS_BETWEEN_TRIMS : 1))
		heap_trim();
	return clock_monotonic_ns() + TICK_NS;
}
