/* A kernel handler's update of a flushed global, which goes into a partial of its own CPU. */
#include "translator/emit/emit.h"

/* The key of a partial: the row's own, and whatever else abi/global.h says tells them apart. */
static struct packed partial_key(struct frame *f, const struct expr *target,
				 const struct value *values)
{
	const struct variable *global = target->variable;
	const struct tl_global *g = &global->plan->description;
	struct value *parts =
		arena_array(f->u->arena, struct value, g->key_count + g->histogram_count + 1);
	struct value operand = values[g->key_count];
	uint64_t raw_names = g->name_columns & (TL_VALUE_COLUMN - 1);
	int count = 0;

	for (; count < g->key_count; count++)
		parts[count] = values[count];
	for (int i = 0; i < g->histogram_count; i++)
		parts[count++] =
			value_number(code_printf(f, "tl_bucket_of(&%s.histograms[%d], %s)",
						 c_description(f->u, global), i, operand.code));
	if (g->type == TL_STRING) {
		raw_names |= (uint64_t)((g->name_columns & TL_VALUE_COLUMN) != 0) << count;
		parts[count++] = operand;
	}
	return pack_values(f, parts, count, raw_names, target->range);
}

static void update_tally(struct frame *f, const struct variable *global, enum op op,
			 const char *tally, struct value operand)
{
	const char *description = c_description(f->u, global);

	if (global->plan->description.fields & TL_TALLY_STAMP)
		code_line(f, "tl_fold_store(c, &%s, %s, %s);", description, tally,
			  operand.form == FORM_NUMBER ? operand.code : "0");
	else
		code_line(f, "tl_tally_add(%s.fields, %s, %s%s);", description, tally,
			  op == OP_SUBTRACT ? "-(s64)" : "", operand.code);
}

void emit_fold(struct frame *f, struct expr *target, enum op op, struct value *values)
{
	const struct variable *global = target->variable;
	struct value operand = values[global->key_count];

	if (global->plan->is_fixed) {
		update_tally(f, global, op,
			     code_printf(f, "tl_fold_fixed(c, %u)", global->plan->partial),
			     operand);
	} else {
		struct packed key = partial_key(f, target, values);
		const char *tally = code_fresh(f, "tally");

		code_line(f, "u64 *%s = tl_fold(c, &%s, %u, %u, %s, %s);", tally,
			  c_description(f->u, global), global->plan->partial,
			  f->u->plan->index_count, key.words, key.count);
		code_open(f, "if (tl_likely(%s))", tally);
		update_tally(f, global, op, tally, operand);
		code_close(f);
	}
	code_effect(f);
}
