/* Arrays and statistics: how many keys each global has, and where a statistic may appear. */
#include "translator/front/regex.h"
#include "translator/pass/accessor.h"
#include "translator/pass/print.h"
#include "translator/pass/statistic.h"
#include "translator/pass/type.h"
#include "translator/pass/walk.h"

struct shape {
	const struct range *keyed;   /* the use that fixed its number of keys */
	const struct range *sampled; /* the use that made it a statistic */
};

struct shaping {
	struct unit *u;
	GHashTable *shapes;
};

static struct shape *shape_get(struct shaping *s, const struct variable *global)
{
	struct shape *shape = g_hash_table_lookup(s->shapes, global);

	if (!shape) {
		shape = arena_new(s->u->arena, struct shape);
		g_hash_table_insert(s->shapes, (void *)global, shape);
	}
	return shape;
}

static const char *keys_phrase(struct unit *u, int count)
{
	return count ? arena_printf(u->arena, "%d key%s", count, count == 1 ? "" : "s") : "no key";
}

static void keys_settle(struct shaping *s, const struct expr *e, int count)
{
	struct unit *u = s->u;
	struct variable *global = e->variable;

	if (!global->is_global) {
		if (count)
			diag_error(u, e->range, "an array must be a global; add 'global %s'",
				   e->text);
		return;
	}

	struct shape *shape = shape_get(s, global);

	if (count > TL_MAX_KEYS) {
		diag_error(u, e->range, "an array has at most %d keys", TL_MAX_KEYS);
	} else if (count ? global->initial != NULL : global->size || global->wraps) {
		diag_error(u, e->range, "'%s' has %s here, but is declared as %s", e->text,
			   keys_phrase(u, count), count ? "a single value" : "an array");
		diag_note(u, global->range, "it is declared here");
	} else if (!shape->keyed) {
		shape->keyed = &e->range;
		global->key_count = count;
	} else if (global->key_count != count) {
		diag_error(u, e->range, "'%s' has %s here, but %s elsewhere", e->text,
			   keys_phrase(u, count), keys_phrase(u, global->key_count));
		diag_note(u, *shape->keyed, "it has %s here", keys_phrase(u, global->key_count));
	}
}

static void statistic_settle(struct shaping *s, const struct expr *e)
{
	struct variable *global = e->variable;
	struct shape *shape = shape_get(s, global);

	if (global->initial) {
		diag_error(s->u, e->range, "'%s' is used as a statistic, but has an initial value",
			   e->text);
		diag_note(s->u, global->range, "it is declared here");
		return;
	}
	global->type = TYPE_STAT;
	if (!shape->sampled)
		shape->sampled = &e->range;
}

/* Statistics, and the keys of what is not a bare name, are known before anything is checked. */
static void expr_classify(struct expr *e, void *data)
{
	struct shaping *s = data;

	if (e->kind == EXPR_OPERATOR)
		statistic_reduce(s->u, e);
	if (e->kind == EXPR_SAMPLE || e->kind == EXPR_EXTRACT || e->kind == EXPR_HISTOGRAM) {
		statistic_settle(s, e->args.items[0]);
		if (!e->args.items[0]->args.count && e->args.items[0]->variable->aggregate)
			keys_settle(s, e->args.items[0], 0);
	} else if (e->kind == EXPR_VARIABLE && e->args.count) {
		keys_settle(s, e, e->args.count);
	}
}

static void value_check(struct shaping *s, struct expr *e);

static void element_check(struct shaping *s, struct expr *e)
{
	if (!e->args.count)
		keys_settle(s, e, 0);
	list_each(key, &e->args)
		value_check(s, key);
}

static void statistic_report(struct shaping *s, const struct expr *e, const char *remedy)
{
	const struct range *sampled = shape_get(s, e->variable)->sampled;

	diag_error(s->u, e->range, "'%s' is a statistic; %s", e->text, remedy);
	diag_note(s->u, sampled ? *sampled : e->variable->range, "it is used as one here");
}

static void target_check(struct shaping *s, struct expr *e)
{
	if (!e)
		return;
	element_check(s, e);
	if (e->variable->type == TYPE_STAT)
		statistic_report(s, e, "add a sample with <<<, or empty it with 'delete'");
}

static void variable_check(struct shaping *s, struct expr *e)
{
	enum tl_extractor extractor;

	element_check(s, e);
	if (aggregation_is_numeric(e->variable, &extractor))
		aggregation_extract(s->u, e, extractor);
	else if (e->variable->type == TYPE_STAT)
		statistic_report(s, e,
				 "read it with @count, @sum, @min, @max, @avg or a histogram");
}

/* Whether the operand is a histogram, which an element of a histogram aggregation is. */
static bool histogram_check(struct shaping *s, struct expr *e)
{
	if (e->kind == EXPR_VARIABLE && e->variable->aggregate == TL_AGGREGATE_HISTOGRAM)
		expr_wrap(s->u, e, EXPR_HISTOGRAM);
	if (e->kind != EXPR_HISTOGRAM)
		return false;
	element_check(s, e->args.items[0]);
	return true;
}

static bool print_is_table(const struct expr *e)
{
	if (e->type != TYPE_VOID || !e->args.count || e->args.count > 2)
		return false;
	for (int i = 0; i < e->args.count; i++)
		if (e->format->pieces.items[i]->conversion != CONVERSION_BY_TYPE)
			return false;

	const struct expr *operand = e->args.items[0];
	enum tl_extractor extractor;

	if (operand->kind != EXPR_VARIABLE || !operand->variable->aggregate || operand->args.count)
		return false;
	if (e->args.count == 2)
		return operand->variable->key_count;
	/* println(@n) of a single number is that number. */
	return operand->variable->key_count || e->format->pieces.count == 1 ||
	       !aggregation_is_numeric(operand->variable, &extractor);
}

static void print_check(struct shaping *s, struct expr *e)
{
	struct expr **argument = e->args.items;

	if (print_is_table(e)) {
		struct expr *most_rows = e->args.count == 2 ? argument[1] : NULL;

		*e = (struct expr){ .kind = EXPR_TABLE,
				    .range = e->range,
				    .text = (*argument)->text,
				    .variable = (*argument)->variable };
		value_check(s, most_rows);
		if (most_rows)
			list_add(s->u->arena, &e->args, most_rows);
		return;
	}
	list_each(piece, &e->format->pieces) {
		for (int i = (piece->width == FORMAT_STAR) + (piece->precision == FORMAT_STAR); i;
		     i--)
			value_check(s, *argument++);
		if (!piece->conversion)
			continue;
		if ((piece->conversion == CONVERSION_BY_TYPE || piece->conversion == 'H') &&
		    histogram_check(s, *argument))
			piece->conversion = 'H';
		else
			value_check(s, *argument);
		argument++;
	}
	/* A histogram ends with a blank line of its own, and println adds no other. */
	if (e->args.count == 1 && e->format->pieces.items[0]->conversion == 'H')
		e->format->pieces.count = 1;
}

static void index_check(struct shaping *s, struct expr *e)
{
	if (histogram_check(s, e->args.items[0]) && e->args.count == 2) {
		e->kind = EXPR_BUCKET;
		value_check(s, e->args.items[1]);
	} else if (e->args.items[0]->kind != EXPR_INVALID) {
		diag_error(s->u, e->range,
			   "only an array, or a histogram by one bucket, can be indexed");
	}
}

static void regex_check(struct unit *u, const struct expr *e)
{
	const char *error = regex_compile(u->arena, e->text).error;

	if (error)
		diag_error(u, e->range, "bad regular expression: %s", error);
}

static void value_check(struct shaping *s, struct expr *e)
{
	int checked = 0;

	if (!e)
		return;
	switch (e->kind) {
	case EXPR_VARIABLE:
		variable_check(s, e);
		return;
	case EXPR_PRINT:
		print_check(s, e);
		return;
	case EXPR_INDEX:
		index_check(s, e);
		return;
	case EXPR_IN_RANGE:
		if (!histogram_check(s, e->args.items[0]) && e->args.items[0]->kind != EXPR_INVALID)
			diag_error(s->u, e->args.items[0]->range,
				   "only an array or a histogram can follow 'in'");
		checked++;
		break;
	case EXPR_HISTOGRAM:
		diag_error(s->u, e->range,
			   "a histogram can only be given to print or sprint, indexed, or walked");
		return;
	case EXPR_ASSIGN:
		target_check(s, e->args.items[checked++]);
		break;
	case EXPR_SAMPLE:
	case EXPR_EXTRACT:
	case EXPR_IN:
		element_check(s, e->args.items[checked++]);
		break;
	case EXPR_MATCH:
		regex_check(s->u, e);
		break;
	default:
		break;
	}
	while (checked < e->args.count)
		value_check(s, e->args.items[checked++]);
}

static void order_settle(struct shaping *s, struct stmt *loop)
{
	struct variable *array = loop->expr->variable;
	struct tl_order *order = &loop->each->order;
	enum tl_extractor extractor = order->extractor;
	bool numeric = aggregation_is_numeric(array, &extractor);

	if (array->type != TYPE_STAT) {
		if (order->extractor != TL_COUNT)
			diag_error(s->u, loop->expr->range,
				   "'%s' holds no statistics, so sort it with a bare + or -",
				   array->name);
		return;
	}
	if (loop->each->value && !numeric)
		statistic_report(s, loop->expr, "foreach cannot put one in a variable");
	if (order->column != TL_BY_VALUE)
		return;
	if (order->extractor == TL_COUNT)
		order->extractor = extractor;
	statistic_need(array, order->extractor);
}

static void foreach_check(struct shaping *s, struct stmt *loop)
{
	struct foreach_clause *each = loop->each;
	struct expr *source = loop->expr;

	list_each(key, &each->keys)
		target_check(s, key);
	target_check(s, each->value);
	value_check(s, each->limit);
	if (source->kind == EXPR_VARIABLE) {
		keys_settle(s, source, each->keys.count);
		if (source->args.count)
			element_check(s, source);
		order_settle(s, loop);
	} else if (source->kind == EXPR_INVALID) {
		return;
	} else if (!histogram_check(s, source)) {
		diag_error(s->u, source->range, "foreach walks an array or a histogram");
	} else if (each->keys.count != 1) {
		diag_error(s->u, source->range, "a histogram has one key, its bucket");
	}
}

static bool stmt_check(struct stmt *stmt, void *data)
{
	struct shaping *s = data;

	if (stmt->kind == STMT_FOREACH) {
		foreach_check(s, stmt);
	} else if (stmt->kind == STMT_TRY) {
		target_check(s, stmt->expr);
	} else if (stmt->kind == STMT_DELETE) {
		if (stmt->expr->args.count)
			element_check(s, stmt->expr);
	} else {
		value_check(s, stmt->init);
		value_check(s, stmt->expr);
		value_check(s, stmt->step);
	}
	return true;
}

/* Accessors come last, since they take their keys from what the rest does. */
static void program_check(struct shaping *s)
{
	const struct visitor visitor = { .before_stmt = stmt_check, .data = s };
	struct unit *u = s->u;

	list_each(probe, &u->probes)
		stmt_walk(probe->body, &visitor);
	list_each(function, &u->functions)
		if (!function->accessed)
			function_walk(u, function, &visitor);
	list_each(function, &u->functions) {
		if (function->accessed) {
			accessor_add_keys(u, function);
			function_walk(u, function, &visitor);
		}
	}
}

void shapes_settle(struct unit *u)
{
	g_autoptr(GHashTable) shapes = g_hash_table_new(NULL, NULL);
	struct shaping s = { u, shapes };

	program_walk(u, &(struct visitor){ .after_expr = expr_classify, .data = &s });
	program_check(&s);
	list_each(global, &u->globals) {
		if (global->displayed && global->type == TYPE_STAT && !global->aggregate)
			statistic_need_summary(global);
		/* An array that is only ever deleted. */
		if (!global->key_count && (global->size || global->wraps))
			global->key_count = 1;
	}
}
