/* Reading and writing locals, and the globals that live in this half. */
#include "translator/lower/lower.h"

static bool is_folded(const struct builder *b, const struct variable *v)
{
	return b->half == HALF_KERNEL && v->is_global && global_place(v) == TL_FLUSHED;
}

static struct value row_key(struct builder *b, const struct expr *e, struct value *keys)
{
	/* Two addresses in one function have to find the same row, and so does its name. */
	for (int i = 0; i < e->args.count; i++)
		if (!(e->args.items[i]->tokens & TRAIT_USER_SYMBOL))
			keys[i] = value_expand(b, keys[i], e->range);
	return values_pack(b, keys, e->args.count, 0, e->range);
}

static bool is_row_in_hand(const struct stmt *foreach, const struct expr *e)
{
	bool same = foreach->expr->variable == e->variable;

	for (int i = 0; same && i < e->args.count; i++)
		same = e->args.items[i]->kind == EXPR_VARIABLE &&
		       e->args.items[i]->variable == foreach->each->keys.items[i]->variable;
	return same;
}

struct value lower_lookup(struct builder *b, struct expr *e)
{
	if (!e->args.count)
		return operate(b, scalar, value_global(e->variable));
	/* An array cannot change while it is walked. */
	for (const struct walking *w = b->walking; w; w = w->outer)
		if (is_row_in_hand(w->foreach, e))
			return operate(b, walk_value, w->walk, w->index);
	return operate(b, find, value_global(e->variable), row_key(b, e, lower_operands(b, e, 0)));
}

/* Like lower_lookup(), but it adds a missing row. */
static struct value lower_row(struct builder *b, const struct expr *e, struct value *keys)
{
	if (!e->args.count)
		return operate(b, scalar, value_global(e->variable));
	return attempt(b, e->range, insert, value_global(e->variable), row_key(b, e, keys));
}

struct value value_stored(struct builder *b, const struct variable *global, struct value words)
{
	if (global->type == TYPE_LONG)
		return operate(b, value_number, words);

	struct value v = operate(b, value_string, words);

	v.borrowed = true;
	return v;
}

struct value lower_read(struct builder *b, struct expr *e)
{
	if (!e->variable->is_global)
		return value_local(b, e->variable);
	return value_stored(b, e->variable, lower_lookup(b, e));
}

static void set_local(struct builder *b, struct value local, struct value v, struct range range)
{
	ir_assign(b, local, value_own(b, v, local.ir.kind, range));
	if (local.ir.kind == TL_KIND_string)
		list_add(b->u->arena, &b->strings_set, local.ir.slot);
}

static void set_words(struct builder *b, const struct expr *target, struct value words,
		      struct value v)
{
	if (v.ir.kind == TL_KIND_number)
		operate(b, value_set_number, words, v);
	else
		attempt(b, target->range, value_set_string, words, value_as_string(b, v));
	/* With no stamp, this gives way to any store that the kernel makes after the cut. */
	if (target->variable->plan->description.fields & TL_TALLY_STAMP)
		operate(b, value_unstamp, words);
	/* What @entry keeps is merely replaced if the handler runs again. */
	if (!target->variable->is_synthetic)
		effect_note(b);
}

/* The keys of the target and then the operand, in the order in which they are evaluated. */
static struct value *lower_update_operands(struct builder *b, struct expr *e)
{
	struct expr *target = e->args.items[0], *operand = e->args.items[1];
	struct value *values = lower_operands(b, target, 0);
	int count = target->args.count;

	if (expr_changes_variables(operand))
		for (int i = 0; i < count; i++)
			values[i] = value_save(b, values[i], e->range);
	values[count] = lower_expr(b, operand);
	return values;
}

/* These two return what the target then holds. */
static struct value assign_local(struct builder *b, struct expr *e, struct value operand)
{
	struct value local = value_local(b, e->args.items[0]->variable);

	set_local(b, local, e->op ? lower_arithmetic(b, e->op, local, operand, e->range) : operand,
		  e->range);
	return local;
}

static struct value assign_global(struct builder *b, struct expr *e, struct value *values,
				  bool is_wanted)
{
	struct expr *target = e->args.items[0];
	const struct variable *global = target->variable;

	/* Adding a row to an array that wraps drops another, which may be the operand's. */
	for (int i = 0; global->wraps && i <= target->args.count; i++)
		values[i] = value_save(b, values[i], e->range);

	struct value words = lower_row(b, target, values), v = values[target->args.count];

	if (e->op)
		v = lower_arithmetic(b, e->op, value_stored(b, global, words), v, e->range);
	set_words(b, target, words, v);
	return is_wanted && global->type == TYPE_STRING ? value_stored(b, global, words) : v;
}

struct value lower_assign(struct builder *b, struct expr *e, bool is_wanted)
{
	struct expr *target = e->args.items[0];

	if (target->memo)
		return lower_memo_fold(b, e);

	struct value *values = lower_update_operands(b, e);
	struct value operand = values[target->args.count], now;

	if (is_folded(b, target->variable)) {
		lower_fold(b, target, e->op, values);
		return operand;
	}
	lower_divisor_check(b, e->op, operand, e->range);
	now = target->variable->is_global ? assign_global(b, e, values, is_wanted)
					  : assign_local(b, e, operand);
	if (e->step != STEP_POSTFIX || !is_wanted)
		return now;
	return lower_arithmetic(b, e->op == OP_ADD ? OP_SUBTRACT : OP_ADD, now, operand, e->range);
}

void lower_set(struct builder *b, struct expr *scalar, struct value v)
{
	if (scalar->variable->is_global)
		set_words(b, scalar, lower_lookup(b, scalar), v);
	else
		set_local(b, value_local(b, scalar->variable), v, scalar->range);
}

struct value lower_sample(struct builder *b, struct expr *e)
{
	struct expr *target = e->args.items[0];

	if (target->memo)
		return lower_memo_fold(b, e);

	struct value *values = lower_update_operands(b, e);
	struct value sample = values[target->args.count], global = value_global(target->variable);

	if (is_folded(b, target->variable)) {
		lower_fold(b, target, OP_NONE, values);
		return sample;
	}

	struct value words = lower_row(b, target, values);

	if (target->variable->histograms.count)
		attempt(b, e->range, stat_add, global, words, sample);
	else
		operate(b, value_add, global, words, sample);
	if (target->variable->aggregate)
		operate(b, save_sample, global, words, sample);
	effect_note(b);
	return sample;
}

static bool is_slice(const struct expr *e)
{
	list_each(key, &e->args)
		if (key->kind == EXPR_WILDCARD)
			return true;
	return false;
}

struct value lower_slice(struct builder *b, struct expr *e)
{
	struct value *keys = lower_operands(b, e, 0);
	unsigned columns = 0;
	int count = 0;

	for (int i = 0; i < e->args.count; i++) {
		if (keys[i].ir.kind == TL_KIND_void)
			continue;
		columns |= 1u << i;
		keys[count++] = value_expand(b, keys[i], e->range);
	}
	return operate(b, slice_of, value_number(columns),
		       values_pack(b, keys, count, 0, e->range));
}

struct value lower_membership(struct builder *b, struct expr *element)
{
	if (!is_slice(element))
		return operate(b, value_exists, lower_lookup(b, element));
	return attempt(b, element->range, slice_exists, value_global(element->variable),
		       lower_slice(b, element));
}

void lower_delete(struct builder *b, struct expr *target)
{
	struct value global = value_global(target->variable);

	if (!target->variable->is_global) {
		struct value local = value_local(b, target->variable);

		set_local(b, local, value_zero(local.ir.kind), target->range);
		return;
	}
	if (!target->args.count)
		operate(b, clear, global);
	else if (is_slice(target))
		attempt(b, target->range, slice_remove, global, lower_slice(b, target));
	else
		operate(b, remove, global, row_key(b, target, lower_operands(b, target, 0)));
	effect_note(b);
}
