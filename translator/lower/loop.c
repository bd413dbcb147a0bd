/* while, for and foreach. Each turn costs an action, and frees the strings of earlier turns. */
#include "translator/lower/lower.h"

/* A loop whose body is being made, and how things were around it. */
struct loop {
	struct ir_block outer;
	struct ir_label *on_break, *on_continue;
	unsigned scratch_uses;
	int strings_set;
	bool locked;
};

static struct loop loop_begin(struct builder *b)
{
	struct loop loop = { block_begin(b),  b->on_break,	    b->on_continue,
			     b->scratch_uses, b->strings_set.count, b->locked };

	b->on_break = label_new(b, "done");
	b->on_continue = label_new(b, "next");
	b->loops++;
	return loop;
}

static void loop_body(struct builder *b, const struct loop *loop, struct stmt *s)
{
	lower_action(b, s->range);
	lower_stmt(b, s->body);
	label_place(b, b->on_continue);
	b->locked = loop->locked;
}

static void loop_end(struct builder *b, struct loop *loop)
{
	if (b->scratch_uses != loop->scratch_uses) {
		struct ir_block body = block_end(b, loop->outer);
		struct value mark = operate(b, mark);

		loop->outer = block_end(b, body);
		lower_compaction(b, mark, loop->strings_set);
	}
	block_wrap(b, loop->outer, IR_LOOP);
	label_place(b, b->on_break);
	b->loops--;
	b->on_break = loop->on_break;
	b->on_continue = loop->on_continue;
	b->locked = loop->locked;
}

void lower_loop(struct builder *b, struct stmt *s)
{
	if (s->init)
		lower_effects(b, s->init);

	struct loop loop = loop_begin(b);

	if (s->expr)
		ir_jump_unless(b, lower_full_expr(b, s->expr), b->on_break);
	loop_body(b, &loop, s);
	if (s->step)
		lower_effects(b, s->step);
	loop_end(b, &loop);
}

static struct value lower_limit(struct builder *b, const struct stmt *s)
{
	if (!s->each->limit)
		return value_number(INT64_MAX);
	return value_save(b, lower_expr(b, s->each->limit), s->range);
}

/* The rest of a loop that counts its turns in `i`. */
static void counted_end(struct builder *b, struct loop *loop, struct stmt *s, struct value i)
{
	loop_body(b, loop, s);
	ir_assign(b, i, operate(b, add, i, value_number(1)));
	loop_end(b, loop);
}

static void foreach_bucket(struct builder *b, struct stmt *s)
{
	struct expr *statistic = s->expr->args.items[0];
	struct value global = value_global(statistic->variable);
	struct value histogram = value_number(s->expr->number);
	struct value limit = lower_limit(b, s), words = lower_lookup(b, statistic);
	struct value count = operate(b, bucket_count, global, histogram);
	struct value i = ir_copy(b, value_number(0));
	struct loop loop = loop_begin(b);

	ir_jump_unless(b, operate(b, lt, i, limit), b->on_break);
	ir_jump_unless(b, operate(b, lt, i, count), b->on_break);
	lower_set(b, s->each->keys.items[0], i);
	if (s->each->value)
		lower_set(b, s->each->value,
			  attempt(b, s->range, stat_bucket, global, words, histogram, i));
	counted_end(b, &loop, s, i);
}

static struct value row_value(struct builder *b, const struct variable *array, struct value words,
			      struct range range)
{
	static const enum tl_extractor shown[] = {
		[TL_AGGREGATE_SUM] = TL_SUM,
		[TL_AGGREGATE_MIN] = TL_MIN,
		[TL_AGGREGATE_MAX] = TL_MAX,
		[TL_AGGREGATE_HISTOGRAM] = TL_COUNT,
	};

	if (array->type == TYPE_STAT)
		return lower_extractor(b, array, words, shown[array->aggregate], true, range);
	return value_stored(b, array, words);
}

struct key_writes {
	const struct foreach_clause *each;
	int count;
};

static void key_write_count(const struct use *use, void *data)
{
	struct key_writes *writes = data;

	/* A function could change a global. */
	list_each(key, &writes->each->keys)
		if (use_written(use) == key->variable)
			writes->count += key->variable->is_global ? 2 : 1;
}

static bool keys_are_kept(struct stmt *foreach)
{
	struct key_writes writes = { .each = foreach->each };

	stmt_uses(foreach, key_write_count, &writes);
	return writes.count == foreach->each->keys.count;
}

static void walk_rows(struct builder *b, struct stmt *s, struct value walk)
{
	const struct variable *array = s->expr->variable;
	struct value count = operate(b, walk_count, walk), i = ir_copy(b, value_number(0)), cursor;
	const struct walking walking = { s, walk, i, b->walking };
	struct loop loop = loop_begin(b);

	ir_jump_unless(b, operate(b, lt, i, count), b->on_break);
	cursor = operate(b, walk_key, value_global(array), walk, i);
	list_each(key, &s->each->keys) {
		struct value v = value_unpack(b, cursor, kind_of_type(key->variable->type));

		v.borrowed = v.ir.kind == TL_KIND_string;
		lower_set(b, key, v);
	}
	if (s->each->value)
		lower_set(b, s->each->value,
			  row_value(b, array, operate(b, walk_value, walk, i), s->range));
	if (keys_are_kept(s))
		b->walking = &walking;
	counted_end(b, &loop, s, i);
	b->walking = walking.outer;
}

/* Ends the walk for whoever has jumped to `*way`, and puts back the label that that stood for. */
static void walk_leave(struct builder *b, struct value walk, struct ir_label **way,
		       struct ir_label *onward)
{
	if ((*way)->used) {
		struct ir_block outer = block_begin(b);

		operate(b, walk_end, walk);
		ir_jump(b, onward);
		block_wrap_landing(b, outer, *way);
	}
	*way = onward;
}

static void foreach_row(struct builder *b, struct stmt *s)
{
	struct ir_label *on_error = b->on_error, *on_return = b->on_return;
	struct tl_order by = s->each->order;
	struct value limit = lower_limit(b, s), slice = lower_slice(b, s->expr), walk;
	struct value order = operate(b, order_of, value_number(by.column),
				     value_number(by.descending), value_number(by.extractor));
	unsigned scratch_uses = b->scratch_uses;

	b->on_error = label_new(b, "failed");
	b->on_return = label_new(b, "left");
	walk = attempt(b, s->range, walk_begin, value_global(s->expr->variable), order, limit,
		       slice);
	/* Its list goes with it, so it leaves nothing to be tidied. */
	b->scratch_uses = scratch_uses;
	walk_rows(b, s, walk);
	operate(b, walk_end, walk);
	walk_leave(b, walk, &b->on_error, on_error);
	walk_leave(b, walk, &b->on_return, on_return);
}

void lower_foreach(struct builder *b, struct stmt *s)
{
	lower_locking(b, s->expr);
	lower_locking(b, s->each->limit);
	lower_locking(b, s->each->value);
	list_each(key, &s->each->keys)
		lower_locking(b, key);
	if (s->expr->kind == EXPR_HISTOGRAM)
		foreach_bucket(b, s);
	else
		foreach_row(b, s);
}
