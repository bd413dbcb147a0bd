/* Values on their way through an expression: their kinds, and how long they stay good. */
#include "translator/lower/lower.h"

enum {
	STACK_WORDS = 32 /* the longest key that is built on the stack */
};

enum tl_kind kind_of_type(enum type type)
{
	return type == TYPE_STRING ? TL_KIND_string
	       : type == TYPE_LONG ? TL_KIND_number
				   : TL_KIND_void;
}

enum tl_kind kind_of_result(const struct function *function)
{
	return function->plan->returns_name ? TL_KIND_name : kind_of_type(function->type);
}

struct value value_number(int64_t number)
{
	return (struct value){ .ir = { IR_CONSTANT, TL_KIND_number, .number = number } };
}

struct value value_literal(const char *text)
{
	return (struct value){ .ir = { IR_CONSTANT, TL_KIND_string, .text = text } };
}

struct value value_zero(enum tl_kind kind)
{
	return kind == TL_KIND_string ? value_literal("") : (struct value){ .ir.kind = kind };
}

struct value value_data(struct builder *b, enum tl_kind kind, const void *bytes, size_t size)
{
	unsigned number = numbering_add(b->u->arena, &b->l->data, bytes, size);

	return (struct value){ .ir = { IR_CONSTANT, kind, .data = b->l->data.list.items[number] } };
}

struct value value_global(const struct variable *global)
{
	return (struct value){ .ir = { IR_CONSTANT, TL_KIND_global, .global = global } };
}

struct value value_local(struct builder *b, const struct variable *local)
{
	const struct ir_slot *slot = g_hash_table_lookup(b->locals, local);

	if (!slot) {
		slot = slot_new(b, local->plan->is_name ? TL_KIND_name : kind_of_type(local->type),
				local->name)
			       .ir.slot;
		g_hash_table_insert(b->locals, (void *)local, (void *)slot);
	}
	return slot_value(slot);
}

struct value value_as_string(struct builder *b, struct value v)
{
	if (v.ir.kind != TL_KIND_name)
		return v;
	v = operate(b, name_view, ir_copy(b, v));
	v.borrowed = true;
	return v;
}

struct value value_own(struct builder *b, struct value v, enum tl_kind kind, struct range range)
{
	if (kind == TL_KIND_string && v.ir.kind == TL_KIND_name)
		return attempt(b, range, name_string, v);
	if (!v.borrowed)
		return v;

	struct value copy = attempt(b, range, copy, v);

	copy.has_tokens = v.has_tokens;
	return copy;
}

struct value value_save(struct builder *b, struct value v, struct range range)
{
	v = value_own(b, v, v.ir.kind, range);
	return v.ir.origin == IR_SLOT && v.ir.slot->name ? ir_copy(b, v) : v;
}

struct value value_expand(struct builder *b, struct value v, struct range range)
{
	if (!v.has_tokens)
		return v;

	struct value plain = attempt(b, range, expand, v);

	plain.borrowed = v.borrowed;
	return plain;
}

struct value values_pack(struct builder *b, const struct value *values, int count,
			 uint64_t raw_names, struct range range)
{
	bool is_bounded = true, has_string = false;
	uint64_t words = 0;

	if (!count)
		return value_zero(TL_KIND_key);
	for (int i = 0; i < count; i++) {
		bool raw = ir_name_is_raw(raw_names, i);
		unsigned most = ir_packed_words(values[i].ir, raw);

		is_bounded &= most != 0;
		has_string |= values[i].ir.kind == TL_KIND_string ||
			      (values[i].ir.kind == TL_KIND_name && !raw);
		words += most;
	}

	struct ir *in = ir_add(b, IR_PACK, values, count);

	in->pack.raw_names = raw_names;
	if (is_bounded && (words <= STACK_WORDS || !has_string))
		in->pack.words = words;
	else
		ir_need(b, in, NEED_ERRORS | NEED_SCRATCH, range);
	return ir_define(b, in, TL_KIND_key);
}

struct value value_unpack(struct builder *b, struct value cursor, enum tl_kind kind)
{
	if (kind == TL_KIND_number)
		return operate(b, unpack_number, cursor);
	return kind == TL_KIND_name ? operate(b, unpack_name, cursor)
				    : operate(b, unpack_string, cursor);
}

bool expr_changes_variables(const struct expr *e)
{
	if (e->kind == EXPR_ASSIGN || e->kind == EXPR_SAMPLE ||
	    (e->kind == EXPR_CALL && e->function->plan->deeds & DOES_USE_GLOBAL))
		return true;
	list_each(operand, &e->args)
		if (expr_changes_variables(operand))
			return true;
	return false;
}

struct value *lower_operands(struct builder *b, struct expr *e, int first)
{
	/* A caller may add an operand of its own. */
	struct value *values = arena_array(b->u->arena, struct value, e->args.count + 1);
	int last_change = e->args.count - 1;

	while (last_change > first && !expr_changes_variables(e->args.items[last_change]))
		last_change--;
	for (int i = first; i < e->args.count; i++) {
		values[i] = lower_expr(b, e->args.items[i]);
		if (i < last_change)
			values[i] = value_save(b, values[i], e->range);
	}
	return values;
}
