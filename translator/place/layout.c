/* Describes each global to the runtime, keeping only the fields that the script can observe. */
#include "translator/place/plan.h"

#include <stdint.h>

static unsigned statistic_fields(const struct variable *global)
{
	static const unsigned needed[] = {
		[TL_SUM] = TL_TALLY_SUM,
		[TL_MIN] = TL_TALLY_MIN,
		[TL_MAX] = TL_TALLY_MAX,
		[TL_AVG] = TL_TALLY_SUM | TL_TALLY_SUM_HIGH,
		[TL_VARIANCE] = TL_TALLY_SUM | TL_TALLY_SUM_HIGH | TL_TALLY_SQUARES,
		[TL_PERCENTILE] = TL_TALLY_MIN | TL_TALLY_MAX,
	};
	unsigned fields = 0;

	for (unsigned i = 0; i < G_N_ELEMENTS(needed); i++)
		if (global->extractors >> i & 1)
			fields |= needed[i];
	return fields;
}

static unsigned tally_fields(const struct variable *global)
{
	unsigned how = global->plan->kernel_how;

	if (global->type == TYPE_STAT)
		return statistic_fields(global);
	if (global_place(global) != TL_FLUSHED)
		return 0;
	if (how == USE_STORE)
		return TL_TALLY_STAMP | (global->type == TYPE_LONG ? TL_TALLY_STORED : 0) |
		       (global->plan->has_turns ? TL_TALLY_TURN : 0);
	return how & USE_ADD ? TL_TALLY_SUM : 0;
}

/* The columns in which every fold has a task's name. */
static unsigned name_columns(const struct variable *global)
{
	unsigned columns = global_place(global) == TL_FLUSHED ? ~0u : 0;

	list_each(use, &global->plan->kernel_uses) {
		unsigned names = use->stored && expr_is_name(use->stored) ? TL_VALUE_COLUMN : 0;

		for (int i = 0; i < use->at->args.count; i++)
			names |= expr_is_name(use->at->args.items[i]) << i;
		columns &= names;
	}
	return columns;
}

static unsigned global_flags(const struct variable *global)
{
	bool settable = !global->is_synthetic && !global->key_count && global->type != TYPE_STAT;

	return (global->wraps ? TL_GLOBAL_WRAPS : 0) |
	       (global->displayed ? TL_GLOBAL_DISPLAYED : 0) | (settable ? TL_GLOBAL_SETTABLE : 0) |
	       (global->plan->tokens | global->plan->key_tokens ? TL_GLOBAL_TOKENS : 0);
}

static const char *headings_join(struct unit *u, const struct variable *global)
{
	const char *text = global->value_heading ?: "";

	for (int i = global->key_count; i--;)
		text = arena_printf(u->arena, "%s,%s", global->key_headings[i] ?: "", text);
	return text;
}

static void describe(struct unit *u, struct variable *global)
{
	struct tl_global *g = &global->plan->description;

	g->name = global->name;
	g->headings = headings_join(u, global);
	g->id = global->plan->number;
	g->type = global->type == TYPE_STAT	? TL_STAT
		  : global->type == TYPE_STRING ? TL_STRING
						: TL_LONG;
	g->aggregate = global->aggregate;
	g->flags |= global_flags(global);
	g->fields = tally_fields(global);
	g->key_count = global->key_count;
	g->histogram_count = global->histograms.count;
	for (int i = 0; i < global->key_count; i++)
		g->string_columns |= (global->key_types[i] == TYPE_STRING) << i;
	g->name_columns = name_columns(global);
	g->size = global->key_count ? global->size : 0;
	if (global->initial && global->initial->kind == EXPR_STRING)
		g->initial_string = global->initial->text;
	else if (global->initial)
		g->initial_number = global->initial->number;
}

static void assign_partial(struct plan *plan, struct variable *global)
{
	const struct tl_global *g = &global->plan->description;

	global->plan->is_fixed = !g->key_count && !g->histogram_count && g->type != TL_STRING;
	if (global->plan->is_fixed) {
		global->plan->partial = plan->fixed_words;
		plan->fixed_words += 1 + TL_TALLY_WORDS(g->fields);
	} else {
		global->plan->partial = plan->index_count++;
	}
}

void layout_globals(struct unit *u)
{
	list_each(global, &u->globals) {
		if (global->plan->number == UINT16_MAX)
			diag_error(u, global->range,
				   "a script may have at most %d globals; use an array",
				   UINT16_MAX);
		if (global->histograms.count > UINT8_MAX)
			diag_error(u, global->range,
				   "'%s' may have at most %d different histograms", global->name,
				   UINT8_MAX);
		describe(u, global);
		if (global_place(global) == TL_FLUSHED)
			assign_partial(u->plan, global);
	}
}
