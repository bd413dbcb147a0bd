/* A kernel handler's update of a flushed global, which goes into a partial of its own CPU. */
#include "translator/lower/lower.h"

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
	for (int i = 0; i < g->histogram_count; i++)
		parts[count++] =
			operate(b, sample_bucket, value_global(global), value_number(i), operand);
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

void lower_fold(struct builder *b, struct expr *target, enum op op, struct value *values)
{
	const struct variable *global = target->variable;
	struct value operand = values[global->key_count];
	struct value partial = value_number(global->plan->partial);

	if (global->plan->is_fixed) {
		update_tally(b, global, op, operate(b, fold_fixed, partial), operand);
	} else {
		struct value tally = operate(b, fold, value_global(global), partial,
					     value_number(b->u->plan->index_count),
					     partial_key(b, target, values));
		struct ir_block outer = block_begin(b);

		update_tally(b, global, op, tally, operand);
		block_wrap_if(b, outer, tally);
	}
	effect_note(b);
}
