/*
 * Primitives, embedded C, memory accesses and printing. When one cannot be done in the half that
 * asks for it, its operands are packed for a service: a small routine of the other half that
 * unpacks them and does it there. An event queues its services in the ring, where they are known as
 * printers, and a report calls the module and waits, unless its step has been there first.
 */
#include "translator/lower/lower.h"

static unsigned operation_traits(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_CALL:
		return e->function->traits;
	case EXPR_PRINT:
		return e->type == TYPE_STRING ? TRAIT_PURE : TRAIT_USER | TRAIT_PURE;
	case EXPR_TABLE:
		return TRAIT_USER;
	default:
		return TRAIT_KERNEL;
	}
}

static struct value perform_call(struct builder *b, const struct expr *e,
				 const struct value *operands)
{
	const struct function *function = e->function;
	struct value *arguments = arena_array(b->u->arena, struct value, e->args.count), result;
	bool is_pure = function->traits & TRAIT_PURE, borrowed = false;

	for (int i = 0; i < e->args.count; i++) {
		struct value v = operands[i];

		if (expr_inspects_operands(e))
			v = value_expand(b, v, e->range);
		/* One with effects may keep its argument, as error() does. */
		arguments[i] =
			is_pure ? value_as_string(b, v) : value_own(b, v, TL_KIND_string, e->range);
		borrowed |= arguments[i].borrowed;
	}
	if (function->primitive)
		result = ir_operate(b, function->primitive - operations, e->range, arguments,
				    e->args.count);
	else
		result = function_call(b, function, arguments, e->range);
	if (!is_pure)
		effect_note(b);
	result.borrowed = borrowed && result.ir.kind == TL_KIND_string;
	return result;
}

static struct value perform_access(struct builder *b, const struct expr *e,
				   const struct value *operands)
{
	bool stores = e->kind == EXPR_STORE;
	struct ir *in = ir_add(b, stores ? IR_STORE : IR_LOAD, operands, e->args.count);
	bool may_fault = e->access.space == SPACE_KERNEL || e->access.space == SPACE_USER;

	in->access = e->access;
	ir_need(b, in, may_fault ? NEED_ERRORS : 0, e->range);
	if (!stores)
		return ir_define(b, in, TL_KIND_number);
	if (may_fault)
		effect_note(b);
	return operands[1];
}

static struct value perform_embedded(struct builder *b, const struct expr *e)
{
	struct ir *in = ir_add(b, IR_C_EXPRESSION, NULL, 0);

	in->expr = e;
	b->l->has_embedded_c = true;
	ir_need(b, in, NEED_ERRORS | NEED_SCRATCH, e->range);
	return ir_define(b, in, e->type == TYPE_STRING ? TL_KIND_string : TL_KIND_number);
}

static struct value perform(struct builder *b, const struct expr *e, const struct value *operands)
{
	switch (e->kind) {
	case EXPR_CALL:
		return perform_call(b, e, operands);
	case EXPR_PRINT:
		return lower_format(b, e, operands);
	case EXPR_LOAD:
	case EXPR_STORE:
		return perform_access(b, e, operands);
	case EXPR_TABLE:
		return attempt(b, e->range, print_table, value_global(e->variable),
			       e->args.count ? operands[0] : value_number(INT64_MAX));
	default:
		return perform_embedded(b, e);
	}
}

/* Leaves out the literals, which the service has in its own code, and returns how many are left. */
static int drop_literals(struct value *operands, int count)
{
	int kept = 0;

	for (int i = 0; i < count; i++)
		if (!ir_is_literal(operands[i].ir))
			operands[kept++] = operands[i];
	return kept;
}

static void service_body(struct builder *b, const struct expr *e, const struct value *operands)
{
	struct value *values = arena_array(b->u->arena, struct value, e->args.count + 1);
	struct value cursor = slot_new(b, TL_KIND_cursor, "operands"), result;

	if (b->half == HALF_USER)
		b->output = slot_new(b, TL_KIND_text, "output");
	b->ir->parameter_count = b->ir->variables.count;
	for (int i = 0; i < e->args.count; i++) {
		values[i] = ir_is_literal(operands[i].ir)
				    ? operands[i]
				    : value_unpack(b, cursor, operands[i].ir.kind);
		values[i].has_tokens = operands[i].has_tokens;
		values[i] = value_expand(b, values[i], e->range);
	}
	result = value_own(b, perform(b, e, values), TL_KIND_string, e->range);
	if (result.ir.kind != TL_KIND_void) {
		b->ir->result = slot_new(b, result.ir.kind, "result").ir.slot;
		ir_assign(b, slot_value(b->ir->result), result);
	}
	label_place(b, b->on_return);
}

const struct ir_routine *lower_service(struct lowering *l, enum half half, const struct expr *e,
				       const struct value *operands)
{
	struct ir_routine *ir = arena_new(l->u->arena, struct ir_routine);
	unsigned deeds = e->kind == EXPR_CALL ? e->function->plan->deeds : 0;
	struct builder builder, *b = &builder;

	if (e->kind == EXPR_EMBEDDED || (e->kind == EXPR_CALL && e->function->embedded))
		deeds |= DOES_PRINT;
	ir->role = IR_SERVICE;
	ir->requests = e->kind == EXPR_PRINT ? IR_IS_PLAIN : 0;
	builder_init(b, l, half, NULL, ir);
	service_body(b, e, operands);
	if (half == HALF_KERNEL) {
		struct ir_block body = block_begin(b);

		lower_kernel_setup(b, deeds);
		block_append(b, body);
	}
	return builder_finish(b);
}

static struct value queue_for_staprun(struct builder *b, const struct expr *e,
				      struct value *operands)
{
	const struct ir_routine *printer = lower_service(b->l, HALF_USER, e, operands);

	ir_add(b, IR_RECORD, operands, drop_literals(operands, e->args.count))->callee = printer;
	return value_zero(TL_KIND_void);
}

/* The result of `e`, of what came from the kernel. */
static struct value receive(struct builder *b, const struct expr *e, struct value sent)
{
	if (kind_of_type(e->type) == TL_KIND_void)
		return value_zero(TL_KIND_void);
	if (e->kind == EXPR_CALL && e->function->plan->returns_name)
		return operate(b, name_of, sent);
	sent.has_tokens = e->type == TYPE_STRING && operation_traits(e) & TOKEN_TRAITS;
	return value_expand(b, sent, e->range);
}

static struct value call_module(struct builder *b, const struct expr *e, struct value *operands)
{
	struct value call = value_number(lower_service(b->l, HALF_KERNEL, e, operands)->number);
	struct value arguments = values_pack(b, operands, drop_literals(operands, e->args.count),
					     UINT64_MAX, e->range);

	return receive(b, e,
		       ir_operate(b, e->type == TYPE_STRING ? TL_OP_ask_string : TL_OP_ask_number,
				  e->range, VALUES(call, arguments)));
}

static struct value recall(struct builder *b, const struct expr *e)
{
	return receive(b, e,
		       e->type == TYPE_STRING ? attempt(b, e->range, recall_string)
					      : attempt(b, e->range, recall_number));
}

/* A step tells the report what it found, or how that failed. */
static struct value perform_and_note(struct builder *b, const struct expr *e,
				     const struct value *operands)
{
	struct ir_label *failed = label_new(b, "failed"), *on_error = b->on_error;
	struct value v, no_number = value_number(0), no_string = value_literal("");

	b->on_error = failed;
	v = perform(b, e, operands);
	b->on_error = on_error;
	v = value_save(b, v, e->range);
	if (v.ir.kind == TL_KIND_void)
		operate(b, note, no_number, no_string);
	else if (v.ir.kind == TL_KIND_number)
		operate(b, note, v, no_string);
	else
		operate(b, note, no_number, value_as_string(b, v));
	if (failed->used) {
		struct ir_block outer = block_begin(b);

		operate(b, note, no_number, no_string);
		ir_jump(b, on_error);
		block_wrap_landing(b, outer, failed);
	}
	return v;
}

static bool prints_one_histogram(const struct expr *e)
{
	return e->kind == EXPR_PRINT && e->type != TYPE_STRING && e->args.count == 1 &&
	       e->args.items[0]->kind == EXPR_HISTOGRAM;
}

struct value lower_operation(struct builder *b, struct expr *e)
{
	/* So that --format can give it a form of its own. */
	if (b->half == HALF_USER && prints_one_histogram(e))
		return lower_histogram(b, e->args.items[0], TL_OP_print_histogram);
	if (b->half == HALF_KERNEL && e->kind == EXPR_PRINT && e->type != TYPE_STRING)
		e = format_flatten(b, e);

	struct value *operands = lower_operands(b, e, 0);
	unsigned traits = operation_traits(e);

	if (e->noted)
		return b->half == HALF_KERNEL ? perform_and_note(b, e, operands) : recall(b, e);
	if (b->half == HALF_KERNEL && traits & TRAIT_USER)
		return queue_for_staprun(b, e, operands);
	if (b->half == HALF_USER && traits & TRAIT_KERNEL)
		return call_module(b, e, operands);
	return perform(b, e, operands);
}
