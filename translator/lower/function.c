/* A script's functions, and calls of them. */
#include "translator/lower/lower.h"

enum {
	FREE_CALLS = 64,       /* a function that makes no more than this costs no action */
	UNCHECKED_VALUES = 24, /* a function with more than this to keep on the stack checks it */
	UNCHECKED_CHAIN = 96, /* and so does one that starts a chain of calls with more than this */
	FRAME_VALUES = 4,     /* what a return address and saved registers count as */
	ANY_NEED = NEED_ERRORS | NEED_SCRATCH | NEED_ACTIONS | NEED_STACK,
};

static unsigned function_needs(const struct function *function, enum half half)
{
	const struct routine_code *code = function->plan->code[half];

	/* One that has not been lowered yet is further up a cycle of calls. */
	return code->is_lowered ? code->ir->needs : ANY_NEED;
}

struct value function_call(struct builder *b, const struct function *function,
			   const struct value *arguments, struct range range)
{
	const struct routine_code *code = function->plan->code[b->half];
	struct ir *in = ir_add(b, IR_CALL, arguments, function->parameters.count);
	unsigned needs = function_needs(function, b->half);
	enum tl_kind kind = kind_of_result(function);

	in->callee = code->ir;
	b->unchecked = MAX(b->unchecked, code->unchecked);
	b->ir->needs |= needs;
	/* A function frees its own scratch space, but for a string that it returns. */
	ir_need(b, in, kind == TL_KIND_string ? needs : needs & ~NEED_SCRATCH, range);
	return ir_define(b, in, kind);
}

struct value lower_call(struct builder *b, struct expr *e)
{
	struct value *arguments = lower_operands(b, e, 0);

	for (int i = 0; i < e->args.count; i++)
		arguments[i] = value_own(b, arguments[i], TL_KIND_string, e->range);
	return function_call(b, e->function, arguments, e->range);
}

void lower_return(struct builder *b, struct value result, struct range range)
{
	const struct ir_slot *slot = b->ir->result;

	if (slot && result.ir.kind != TL_KIND_void)
		ir_assign(b, slot_value(slot), value_own(b, result, slot->kind, range));
	ir_jump(b, b->on_return);
}

void lower_next_overload(struct builder *b, struct range range)
{
	const struct function *function = b->routine->function;
	struct ir_label *on_error = b->on_error;

	if (!function->next_overload) {
		attempt(b, range, raise, value_number(TL_ERROR_SCRIPT),
			value_literal(arena_printf(b->u->arena,
						   "no overload of '%s' takes this call",
						   function->name)));
		return;
	}
	/* This function is over, so a `try` in it does not cover the next one. */
	b->on_error = b->on_return;
	lower_return(b, lower_expr(b, b->routine->next_call), range);
	b->on_error = on_error;
}

void lower_action(struct builder *b, struct range range)
{
	ir_operate(b, b->routine->in_step ? TL_OP_step_act : TL_OP_act, range, NULL, 0);
}

void lower_first_mark(struct builder *b)
{
	if (!(b->ir->needs & NEED_SCRATCH))
		return;

	struct ir *in = ir_add(b, IR_OPERATE, NULL, 0);

	in->opcode = TL_OP_mark;
	in->result = b->mark.ir.slot;
	in->defines = true;
}

static void lower_embedded(struct builder *b, const struct function *function)
{
	int count = function->parameters.count;
	struct value *operands = arena_array(b->u->arena, struct value, count + 1);

	for (int i = 0; i < count; i++)
		operands[i] = value_local(b, function->parameters.items[i]);
	operands[count] = slot_new(b, TL_KIND_number, "declined");

	struct ir *in = ir_add(b, IR_C_FUNCTION, operands, count + 1);

	in->function = function;
	in->result = b->ir->result;
	b->l->has_embedded_c = true;
	ir_need(b, in, NEED_ERRORS | NEED_SCRATCH, function->range);
	list_each(call, &function->accesses)
		b->ir->needs |= function_needs(call->function, b->half);
	if (function->c_words & C_WORD_NEXT) {
		struct ir_block outer = block_begin(b);

		lower_next_overload(b, function->range);
		block_wrap_if(b, outer, operands[count]);
	}
}

static void lower_guards(struct builder *b)
{
	const struct routine *r = b->routine;
	struct range nowhere = { 0 };
	unsigned values = b->spills + r->function->locals.count + r->function->parameters.count;

	if (r->recursive)
		operate(b, depth_add, value_number(1));
	b->unchecked += values + FRAME_VALUES;
	if (r->recursive || values > UNCHECKED_VALUES || b->unchecked > UNCHECKED_CHAIN) {
		b->unchecked = 0;
		attempt(b, nowhere, descend,
			value_number(b->l->settings.depth[r->in_step ? HALF_USER : b->half]));
	}
	if (r->recursive || r->cost > FREE_CALLS)
		lower_action(b, nowhere);
}

static void lower_ending(struct builder *b)
{
	const struct ir_slot *result = b->ir->result;

	label_place(b, b->on_return);
	if (b->routine->recursive)
		operate(b, depth_add, value_number(-1));
	if (!(b->ir->needs & NEED_SCRATCH))
		return;
	if (result && result->kind == TL_KIND_string)
		ir_assign(b, slot_value(result), operate(b, tidy_but, b->mark, slot_value(result)));
	else
		operate(b, tidy, b->mark);
}

static void lower_function(struct lowering *l, enum half half, struct routine *r)
{
	const struct function *function = r->function;
	struct routine_code *code = r->code[half];
	struct builder builder, *b = &builder;
	struct ir_block body;

	builder_init(b, l, half, r, code->ir);
	list_each(parameter, &function->parameters)
		value_local(b, parameter);
	b->ir->parameter_count = function->parameters.count;
	if (kind_of_result(function) != TL_KIND_void)
		b->ir->result = slot_new(b, kind_of_result(function), "result").ir.slot;
	if (r->body)
		lower_stmt(b, r->body);
	else
		lower_embedded(b, function);

	body = block_begin(b);
	lower_first_mark(b);
	for (int i = 0; r->next_call && i < function->parameters.count; i++)
		ir_assign(b, value_local(b, r->next_call->args.items[i]->variable),
			  value_local(b, function->parameters.items[i]));
	lower_guards(b);
	block_append(b, body);
	lower_ending(b);
	builder_finish(b);
	code->unchecked = b->unchecked;
	code->is_lowered = true;
}

static bool runs_in(const struct routine *r, enum half half)
{
	if (r->function->embedded)
		return half == HALF_KERNEL && (r->in_kernel || r->in_user);
	return r->body && (half == HALF_KERNEL ? r->in_kernel : r->in_user);
}

void lower_functions(struct lowering *l, enum half half)
{
	struct arena *arena = l->u->arena;
	__auto_type functions = &l->program->routines[half][IR_FUNCTION];

	list_each(r, &l->u->plan->functions) {
		if (!runs_in(r, half))
			continue;

		struct ir_routine *ir = arena_make(arena, struct ir_routine, IR_FUNCTION,
						   functions->count, r->function->name,
						   .requests = r->recursive ? IR_IS_RECURSIVE : 0);

		r->code[half] = arena_make(arena, struct routine_code, .ir = ir);
		list_add(arena, functions, ir);
	}
	list_each(r, &l->u->plan->functions)
		if (runs_in(r, half))
			lower_function(l, half, r);
}
