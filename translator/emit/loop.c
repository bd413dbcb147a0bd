/* while, for and foreach. Each turn costs an action, and frees the strings of earlier turns. */
#include "translator/emit/emit.h"

#include <inttypes.h>

/* A loop whose body is being written. */
struct loop {
	GString *outer;
	struct label next, *outer_next;
	unsigned scratch_uses;
	int strings_set;
	bool locked;
};

static void loop_begin(struct frame *f, struct loop *loop)
{
	*loop = (struct loop){
		.outer = code_divert(f),
		.next = { .name = code_fresh(f, "next") },
		.outer_next = f->on_continue,
		.scratch_uses = f->scratch_uses,
		.strings_set = f->strings_set.count,
		.locked = f->locked,
	};
	f->on_continue = &loop->next;
	f->loops++;
	f->indent++;
}

static void loop_body(struct frame *f, struct loop *loop, struct stmt *s)
{
	emit_action(f, s->range);
	emit_stmt(f, s->body);
	code_label(f, &loop->next);
	f->locked = loop->locked;
}

static void loop_end(struct frame *f, struct loop *loop, const char *header)
{
	const char *mark = f->scratch_uses != loop->scratch_uses ? code_fresh(f, "mark") : NULL;

	if (mark)
		emit_compaction(f, mark, loop->strings_set);

	const char *body = code_take(f, loop->outer);

	f->indent--;
	f->loops--;
	f->on_continue = loop->outer_next;
	f->locked = loop->locked;
	if (mark)
		code_line(f, "char *%s = c->top;", mark);
	code_open(f, "%s", header);
	g_string_append(f->out, body);
	code_close(f);
}

void emit_loop(struct frame *f, struct stmt *s)
{
	struct loop loop;

	if (s->init)
		emit_full_expr(f, s->init);
	loop_begin(f, &loop);
	if (s->expr) {
		code_line(f, "if (!%s)", emit_full_expr(f, s->expr).code);
		code_line(f, "\tbreak;");
	}
	loop_body(f, &loop, s);
	if (s->step)
		emit_full_expr(f, s->step);
	loop_end(f, &loop, "for (;;)");
}

static const char *emit_limit(struct frame *f, const struct stmt *s)
{
	if (!s->each->limit)
		return "TL_S64_MAX";
	return value_save(f, emit_expr(f, s->each->limit), s->range).code;
}

static void foreach_bucket(struct frame *f, struct stmt *s)
{
	struct expr *statistic = s->expr->args.items[0];
	const char *description = c_description(f->u, statistic->variable);
	const char *limit = emit_limit(f, s);
	const char *words = emit_lookup(f, statistic);
	const char *i = code_fresh(f, "bucket");
	struct loop loop;

	loop_begin(f, &loop);
	emit_set(f, s->each->keys.items[0], value_number(i));
	if (s->each->value) {
		struct value count =
			value_compute(f, FORM_NUMBER,
				      code_printf(f, "tl_stat_bucket(c, &%s, %s, %" PRId64 ", %s)",
						  description, words, s->expr->number, i));

		code_check(f, s->range);
		emit_set(f, s->each->value, count);
	}
	loop_body(f, &loop, s);
	loop_end(
		f, &loop,
		code_printf(
			f,
			"for (s64 %s = 0; %s < %s && %s < tl_histogram_size(&%s.histograms[%" PRId64
			"]); %s++)",
			i, i, limit, i, description, s->expr->number, i));
}

static struct value row_value(struct frame *f, const struct variable *array, const char *row,
			      struct range range)
{
	static const enum tl_extractor shown[] = {
		[TL_AGGREGATE_SUM] = TL_SUM,
		[TL_AGGREGATE_MIN] = TL_MIN,
		[TL_AGGREGATE_MAX] = TL_MAX,
		[TL_AGGREGATE_HISTOGRAM] = TL_COUNT,
	};
	const char *words = code_printf(f, "tl_row_value(%s)", row);

	if (array->type == TYPE_STAT)
		return emit_extractor(f, array, words, shown[array->aggregate], true, range);
	return value_stored(f, array, words);
}

static void receive_row(struct frame *f, const struct stmt *s, const char *row)
{
	const struct variable *array = s->expr->variable;
	const char *cursor = code_fresh(f, "key");

	code_line(f, "const u64 *%s = tl_row_key(&%s, %s);", cursor, c_description(f->u, array),
		  row);
	list_each(key, &s->each->keys) {
		struct value v = unpack_value(f, cursor, form_of_type(key->variable->type));

		v.borrowed = v.form == FORM_STRING;
		emit_set(f, key, v);
	}
	if (s->each->value)
		emit_set(f, s->each->value, row_value(f, array, row, s->range));
}

static void foreach_row(struct frame *f, struct stmt *s)
{
	struct tl_order order = s->each->order;
	const char *limit = emit_limit(f, s);
	const char *slice = emit_slice(f, s->expr);
	const char *walk = code_fresh(f, "walk"), *i = code_fresh(f, "i");
	struct loop loop;

	f->needs |= NEED_SCRATCH | NEED_LISTS;
	code_open(f, "%s", "");
	code_line(f, "TL_WALK %s = tl_walk_begin(c, &%s, (struct tl_order){ %d, %d, %d }, %s, %s);",
		  walk, c_variable(f->u, s->expr->variable), order.column, order.descending,
		  order.extractor, limit, slice);
	code_check(f, s->range);
	loop_begin(f, &loop);
	receive_row(f, s, code_printf(f, "%s.rows[%s]", walk, i));
	loop_body(f, &loop, s);
	loop_end(f, &loop, code_printf(f, "for (u64 %s = 0; %s < %s.count; %s++)", i, i, walk, i));
	code_close(f);
}

void emit_foreach(struct frame *f, struct stmt *s)
{
	emit_locking(f, s->expr);
	emit_locking(f, s->each->limit);
	emit_locking(f, s->each->value);
	list_each(key, &s->each->keys)
		emit_locking(f, key);
	if (s->expr->kind == EXPR_HISTOGRAM)
		foreach_bucket(f, s);
	else
		foreach_row(f, s);
}
