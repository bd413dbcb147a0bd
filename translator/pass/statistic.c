#include "translator/pass/statistic.h"
#include "translator/pass/bind.h"
#include "translator/tree/known.h"
#include "translator/tree/tree.h"
#include "translator/variables/reduce.h"
#include "translator/tree/bpftrace.h"

#include <string.h>

enum {
	MAX_BUCKETS = 1 << 16
};

static const struct operation {
	const char *name;
	const char *usage;
	int fewest, most; /* arguments, the statistic included */
	enum tl_extractor extractor;
	enum tl_aggregate aggregate;
	enum tl_histogram_kind histogram;
} operations[] = {
	{ "count", "@count(s)", 1, 1, TL_COUNT, TL_AGGREGATE_COUNT, 0 },
	{ "sum", "@sum(s)", 1, 1, TL_SUM, TL_AGGREGATE_SUM, 0 },
	{ "min", "@min(s)", 1, 1, TL_MIN, TL_AGGREGATE_MIN, 0 },
	{ "max", "@max(s)", 1, 1, TL_MAX, TL_AGGREGATE_MAX, 0 },
	{ "avg", "@avg(s)", 1, 1, TL_AVG, TL_AGGREGATE_NONE, 0 },
	{ "variance", "@variance(s)", 1, 2, TL_VARIANCE, TL_AGGREGATE_NONE, 0 },
	{ "percentile", "@percentile(s, 99) or @percentile(s, 999, 1000)", 2, 3, TL_PERCENTILE,
	  TL_AGGREGATE_NONE, TL_HISTOGRAM_PERCENTILE },
	{ "stat", "@name[keys] = @stat(value)", 1, 1, 0, TL_AGGREGATE_STAT, TL_HISTOGRAM_LOG },
	{ "hist_log", "@hist_log(s)", 1, 1, 0, TL_AGGREGATE_HISTOGRAM, TL_HISTOGRAM_LOG },
	{ "hist_linear", "@hist_linear(s, low, high, step)", 4, 4, 0, TL_AGGREGATE_HISTOGRAM,
	  TL_HISTOGRAM_LINEAR },
};

static const struct operation *operation_find(const struct expr *e)
{
	for (size_t i = 0; e->kind == EXPR_OPERATOR && i < G_N_ELEMENTS(operations); i++)
		if (!strcmp(operations[i].name, e->text))
			return &operations[i];
	return NULL;
}

void statistic_need(struct variable *global, enum tl_extractor extractor)
{
	global->extractors |= 1u << extractor;
}

void statistic_need_summary(struct variable *global)
{
	for (enum tl_extractor extractor = TL_COUNT; extractor <= TL_AVG; extractor++)
		statistic_need(global, extractor);
}

static bool histogram_equal(const struct tl_histogram *a, const struct tl_histogram *b)
{
	return a->kind == b->kind && a->low == b->low && a->high == b->high && a->step == b->step;
}

/* Returns its index among the global's histograms. */
static int histogram_need(struct unit *u, struct variable *global, struct tl_histogram histogram)
{
	for (int i = 0; i < global->histograms.count; i++)
		if (histogram_equal(global->histograms.items[i], &histogram))
			return i;
	list_add(u->arena, &global->histograms, arena_copy(u->arena, &histogram));
	return global->histograms.count - 1;
}

static bool bound_read(struct unit *u, const struct expr *e, s64 *bound)
{
	if (e->kind != EXPR_NUMBER) {
		diag_error(u, e->range, "a histogram's bounds and step must be literal numbers");
		return false;
	}
	*bound = e->number;
	return true;
}

static bool histogram_read(struct unit *u, const struct operation *operation, const struct expr *e,
			   struct tl_histogram *out)
{
	*out = (struct tl_histogram){ .kind = operation->histogram };
	if (out->kind != TL_HISTOGRAM_LINEAR)
		return true;
	if (!bound_read(u, e->args.items[1], &out->low) ||
	    !bound_read(u, e->args.items[2], &out->high) ||
	    !bound_read(u, e->args.items[3], &out->step))
		return false;
	if (out->step <= 0)
		diag_error(u, e->args.items[3]->range, "a histogram's step must be at least 1");
	else if (out->high < out->low)
		diag_error(u, e->args.items[2]->range,
			   "a histogram's upper bound must not be below its lower");
	else if (((u64)out->high - (u64)out->low) / (u64)out->step > MAX_BUCKETS)
		diag_error(u, e->range, "a histogram has at most %d buckets; use a larger step",
			   MAX_BUCKETS);
	else
		return true;
	return false;
}

/* Tables and metrics show these figures, whether or not the script reads them. */
static void aggregation_need_plot(struct unit *u, struct variable *global,
				  struct tl_histogram histogram)
{
	histogram_need(u, global, histogram);
	statistic_need(global, TL_SUM);
	if (global->aggregate == TL_AGGREGATE_STAT) {
		statistic_need_summary(global);
		histogram_need(u, global, (struct tl_histogram){ .kind = TL_HISTOGRAM_PERCENTILE });
	}
}

static bool aggregation_declare(struct unit *u, const struct operation *operation,
				const struct expr *target, const struct expr *call)
{
	struct variable *global = target->variable;
	bool plotted = operation->aggregate >= TL_AGGREGATE_STAT;
	struct tl_histogram histogram;

	if (!histogram_read(u, operation, call, &histogram))
		return false;
	if (!global->aggregate) {
		global->aggregate = operation->aggregate;
		global->type = TYPE_STAT;
		global->range = target->range;
		statistic_need(global, operation->extractor);
		if (plotted)
			aggregation_need_plot(u, global, histogram);
	} else if (global->aggregate != operation->aggregate ||
		   (plotted && !histogram_equal(global->histograms.items[0], &histogram))) {
		diag_error(u, call->range,
			   "'%s' is already aggregated in another way; use a new name",
			   global->name);
		diag_note(u, global->range, "it is first assigned here");
		return false;
	}
	return true;
}

/* As a number it would mean nothing to the reader, and differ from one process to the next. */
static void keys_name_code(struct unit *u, struct expr *target)
{
	for (int i = 0; i < target->args.count; i++) {
		struct expr **key = &target->args.items[i];

		if (target_is_instruction_pointer(u, *key))
			*key = call_bind(u,
					 known_call(u, (*key)->range, KNOWN_CODE_NAME, *key, NULL));
	}
}

/* What was probably meant by an assignment that an aggregation cannot take. */
static const char *assignment_hint(struct unit *u, const struct expr *e)
{
	const struct expr *target = e->args.items[0], *value = e->args.items[1];
	const char *keys = target->args.count ? "[...]" : "", *instead = NULL, *hint;
	const char *global = target->text[1] ? target->text + 1 : "last";

	if (e->kind == EXPR_SAMPLE)
		instead = "@stat(value)";
	else if (e->op == OP_ADD)
		instead = value->kind == EXPR_NUMBER && value->number == 1 ? "@count()"
									   : "@sum(value)";
	else if (e->op == OP_SUBTRACT)
		instead = e->step ? "@sum(-1)" : "@sum(-value)";
	if (instead)
		return arena_printf(u->arena, "; write %s%s = %s", target->text, keys, instead);
	if (operation_find(value))
		return "";
	if (value->kind == EXPR_CALL && !value->function &&
	    (hint = bpftrace_hint(u, BPFTRACE_FUNCTION, value->text)) && strchr(hint, '='))
		return hint;
	return arena_printf(u->arena,
			    "; to keep a value, declare 'global %1$s' and assign %1$s%2$s", global,
			    keys);
}

void aggregation_assign(struct unit *u, struct expr *e)
{
	struct expr *target = e->args.items[0], *call = e->args.items[1];
	const struct operation *operation = operation_find(call);

	if (target->kind != EXPR_VARIABLE || *target->text != '@')
		return;
	if (e->kind != EXPR_ASSIGN || e->op != OP_NONE || !operation || !operation->aggregate) {
		diag_error(
			u, e->range,
			"an aggregation can only be assigned @count(), @sum(v), @min(v), @max(v), "
			"@stat(v), @hist_log(v) or @hist_linear(v, low, high, step)%s",
			assignment_hint(u, e));
		return;
	}

	int wanted = operation->aggregate == TL_AGGREGATE_COUNT ? 0 : operation->fewest;

	if (call->args.count != wanted) {
		diag_error(u, call->range, "here @%s takes %d argument%s, but is given %d",
			   call->text, wanted, wanted == 1 ? "" : "s", call->args.count);
	} else if (aggregation_declare(u, operation, target, call)) {
		keys_name_code(u, target);
		e->kind = EXPR_SAMPLE;
		e->args.items[1] = wanted ? call->args.items[0] : expr_number(u, call->range, 1);
	}
}

bool aggregation_is_numeric(const struct variable *global, enum tl_extractor *extractor)
{
	for (const struct operation *row = operations; row->extractor != TL_AVG; row++) {
		if (row->aggregate == global->aggregate) {
			*extractor = row->extractor;
			return true;
		}
	}
	return false;
}

void aggregation_report_unassigned(struct unit *u, struct range range, const char *name,
				   const char *hint)
{
	diag_error(u, range,
		   "nothing assigns the aggregation '%s', and there is no macro of that name%s",
		   name, hint);
}

void aggregation_extract(struct unit *u, struct expr *e, enum tl_extractor extractor)
{
	expr_wrap(u, e, EXPR_EXTRACT);
	e->extractor = extractor;
	e->lenient = true;
}

static void operator_report_unknown(struct unit *u, const struct expr *e)
{
	static const char *const others[] = { "cast", "defined", "entry", "var", "choose_defined" };
	struct suggestion suggestion = { .wanted = e->text };

	for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
		suggestion_offer(&suggestion, operations[i].name);
	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		suggestion_offer(&suggestion, others[i]);
	diag_error(u, e->range, "unknown operator or macro '@%s'%s", e->text,
		   suggestion_hint(u, &suggestion, "@"));
}

static void usage_report(struct unit *u, const struct operation *operation, const struct expr *e)
{
	diag_error(u, e->range, "@%s is written %s", e->text, operation->usage);
}

static bool is_bare_count(const struct operation *operation, const struct expr *e)
{
	return !e->args.count && operation->aggregate == TL_AGGREGATE_COUNT;
}

bool statistic_check_form(struct unit *u, const struct expr *e)
{
	const struct operation *operation = operation_find(e);

	if (!operation)
		operator_report_unknown(u, e);
	else if ((e->args.count < operation->fewest && !is_bare_count(operation, e)) ||
		 e->args.count > operation->most)
		usage_report(u, operation, e);
	else
		return true;
	return false;
}

void statistic_check(struct unit *u, const struct expr *e)
{
	const struct operation *operation = operation_find(e);

	if (!statistic_check_form(u, e))
		return;
	if (is_bare_count(operation, e))
		diag_error(u, e->range,
			   "@count() is assigned to an aggregation, whose name starts "
			   "with @: write @name[keys] = @count()");
	else if (operation->aggregate == TL_AGGREGATE_STAT)
		usage_report(u, operation, e);
	else if (e->args.items[0]->kind != EXPR_VARIABLE || !e->args.items[0]->variable->is_global)
		diag_error(u, e->args.items[0]->range,
			   "@%s needs a statistic: a global that is given samples with <<<",
			   e->text);
}

static void extractor_reduce(struct unit *u, const struct operation *operation, struct expr *e)
{
	struct variable *global = e->args.items[0]->variable;

	e->kind = EXPR_EXTRACT;
	e->extractor = operation->extractor;
	e->lenient = global->aggregate;
	statistic_need(global, e->extractor);
	if (e->extractor != TL_PERCENTILE) {
		/* SystemTap's @variance takes a precision for its estimate. Ours is exact. */
		e->args.count = 1;
		return;
	}
	e->number =
		histogram_need(u, global, (struct tl_histogram){ .kind = operation->histogram });
	if (e->args.count == 2)
		list_add(u->arena, &e->args, expr_number(u, e->range, 100));

	const struct expr *part = e->args.items[1], *whole = e->args.items[2];

	if (part->kind == EXPR_NUMBER && whole->kind == EXPR_NUMBER &&
	    (whole->number <= 0 || part->number < 0 || part->number > whole->number))
		diag_error(u, part->range,
			   "a percentile is from 0 to 100, or to its third argument");
}

void statistic_reduce(struct unit *u, struct expr *e)
{
	const struct operation *operation = operation_find(e);
	struct tl_histogram histogram;

	if (operation->aggregate != TL_AGGREGATE_HISTOGRAM) {
		extractor_reduce(u, operation, e);
	} else if (histogram_read(u, operation, e, &histogram)) {
		e->kind = EXPR_HISTOGRAM;
		e->number = histogram_need(u, e->args.items[0]->variable, histogram);
		e->args.count = 1;
	} else {
		*e = *expr_new(u, EXPR_INVALID, e->range);
	}
}
