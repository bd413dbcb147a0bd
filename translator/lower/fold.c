/* A kernel handler's update of a flushed global, which goes into a partial of its own CPU. */
#include "translator/lower/lower.h"

/* The sample's bucket in each histogram. Returns how many there are. */
static int buckets_lower(struct builder *b, const struct variable *global, struct value sample,
			 struct value *buckets)
{
	for (int i = 0; i < global->histograms.count; i++)
		buckets[i] =
			operate(b, sample_bucket, value_global(global), value_number(i), sample);
	return global->histograms.count;
}

/* The key of a partial: the row's own, and whatever else abi/global.h says tells them apart. */
static struct value partial_key(struct builder *b, const struct expr *target,
				const struct value *values)
{
	const struct variable *global = target->variable;
	const struct tl_global *g = &global->plan->description;
	struct value *parts =
		arena_array(b->u->arena, struct value, g->key_count + g->histogram_count + 1);
	struct value operand = values[g->key_count];
	uint64_t raw_names = g->name_columns & (TL_VALUE_COLUMN - 1);
	int count = 0;

	for (; count < g->key_count; count++)
		parts[count] = values[count];
	count += buckets_lower(b, global, operand, parts + count);
	if (g->type == TL_STRING) {
		raw_names |= (uint64_t)((g->name_columns & TL_VALUE_COLUMN) != 0) << count;
		parts[count++] = operand;
	}
	return values_pack(b, parts, count, raw_names, target->range);
}

static void update_tally(struct builder *b, const struct variable *global, enum op op,
			 struct value tally, struct value operand)
{
	if (global->plan->description.fields & TL_TALLY_STAMP)
		operate(b, fold_store, value_global(global), tally,
			operand.ir.kind == TL_KIND_number ? operand : value_number(0));
	else
		operate(b, value_add, value_global(global), tally,
			op == OP_SUBTRACT ? operate(b, sub, value_number(0), operand) : operand);
}

static struct value tally_find(struct builder *b, const struct expr *target,
			       const struct value *values)
{
	const struct variable *global = target->variable;

	return operate(b, fold, value_global(global), value_number(global->plan->partial),
		       value_number(b->u->plan->index_count), partial_key(b, target, values));
}

static void update_found(struct builder *b, const struct variable *global, enum op op,
			 struct value tally, struct value operand)
{
	struct ir_block outer = block_begin(b);

	update_tally(b, global, op, tally, operand);
	block_wrap_if(b, outer, tally);
}

/* No two folds have the same, though the handlers of two probes may share their code. */
static struct value fold_identity(struct builder *b, const struct memo *memo)
{
	struct value in_routine = value_number((int64_t)memo->number << 32);

	if (b->routine->function)
		return value_number(~(in_routine.ir.number | b->routine->number));
	return operate(b, or, in_routine,
		       (struct value){ .ir = { IR_PROBE, .kind = TL_KIND_number } });
}

static struct value memo_key(struct builder *b, const struct expr *target, struct value operand)
{
	const struct memo *memo = target->memo;
	struct value *parts =
		arena_array(b->u->arena, struct value,
			    1 + memo->operands.count + target->variable->histograms.count);
	int count = 0;

	parts[count++] = fold_identity(b, memo);
	list_each(kept, &memo->operands)
		parts[count++] = lower_expr(b, kept);
	count += buckets_lower(b, target->variable, operand, parts + count);
	return values_pack(b, parts, count, UINT64_MAX, target->range);
}

struct value lower_memo_fold(struct builder *b, struct expr *e)
{
	struct expr *target = e->args.items[0];
	struct value global = value_global(target->variable);
	struct value indexes = value_number(b->u->plan->index_count);

	list_each(assignment, &target->memo->assignments)
		lower_assign(b, assignment, false);

	struct value operand = lower_expr(b, e->args.items[1]);
	struct value key = memo_key(b, target, operand);
	struct value tally = operate(b, memo_find, indexes, key);
	struct ir *choice = ir_add(b, IR_IF, &tally, 1);
	struct ir_block outer = block_begin(b);
	struct value cut_before = operate(b, strings_cut);
	struct value *values = lower_operands(b, target, 0);

	values[target->args.count] = operand;
	ir_assign(b, tally, tally_find(b, target, values));
	operate(b, memo_add, global, indexes, key, tally, cut_before);
	choice->other = block_end(b, outer);
	update_found(b, target->variable, e->op, tally, operand);
	effect_note(b);
	return operand;
}

void lower_fold(struct builder *b, struct expr *target, enum op op, struct value *values)
{
	const struct variable *global = target->variable;
	struct value operand = values[global->key_count];
	struct value partial = value_number(global->plan->partial);

	if (global->plan->is_fixed)
		update_tally(b, global, op, operate(b, fold_fixed, partial), operand);
	else
		update_found(b, global, op, tally_find(b, target, values), operand);
	effect_note(b);
}
