/* Reading statistics: extractors, percentiles and histograms. */
#include "translator/lower/lower.h"

struct value lower_extractor(struct builder *b, const struct variable *global, struct value words,
			     enum tl_extractor extractor, bool lenient, struct range range)
{
	if (extractor != TL_COUNT && !lenient)
		return attempt(b, range, stat_extract, value_global(global), words,
			       value_number(extractor));

	struct value count = operate(b, value_number, words);

	if (extractor != TL_COUNT) {
		struct ir_block outer = block_begin(b);

		ir_assign(b, count, lower_extractor(b, global, words, extractor, false, range));
		block_wrap_if(b, outer, count);
	}
	return count;
}

struct value lower_extract(struct builder *b, struct expr *e)
{
	struct expr *statistic = e->args.items[0];

	if (e->extractor != TL_PERCENTILE)
		return lower_extractor(b, statistic->variable, lower_lookup(b, statistic),
				       e->extractor, e->lenient, e->range);

	/* The row is found last, since evaluating the rank might remove it. */
	struct value *v = lower_operands(b, e, 1);
	struct value rank = value_save(b, v[1], e->range), out_of = value_save(b, v[2], e->range);

	return attempt(b, e->range, stat_percentile, value_global(statistic->variable),
		       lower_lookup(b, statistic), rank, out_of);
}

struct value lower_bucket(struct builder *b, struct expr *e)
{
	struct expr *histogram = e->args.items[0], *statistic = histogram->args.items[0];
	struct value bucket = value_save(b, lower_expr(b, e->args.items[1]), e->range);

	return attempt(b, e->range, stat_bucket, value_global(statistic->variable),
		       lower_lookup(b, statistic), value_number(histogram->number), bucket);
}

/* The row is looked up only for what its keys do: every row has the same buckets. */
struct value lower_in_range(struct builder *b, struct expr *e)
{
	struct expr *histogram = e->args.items[0], *statistic = histogram->args.items[0];
	struct value bucket = value_save(b, lower_expr(b, e->args.items[1]), e->range);

	lower_lookup(b, statistic);
	return operate(b, has_bucket, value_global(statistic->variable),
		       value_number(histogram->number), bucket);
}

struct value lower_histogram(struct builder *b, struct expr *e, enum tl_opcode opcode)
{
	struct expr *statistic = e->args.items[0];

	return ir_operate(b, opcode, e->range,
			  VALUES(value_global(statistic->variable), lower_lookup(b, statistic),
				 value_number(e->number)));
}
