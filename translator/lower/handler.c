/* The routines that probes run: what comes before and after a handler's body, and its locks. */
#include "translator/lower/lower.h"

static bool uses_live_global(const struct expr *e)
{
	if (expr_is_live_use(e))
		return true;
	list_each(operand, &e->args)
		if (uses_live_global(operand))
			return true;
	return false;
}

/* What a handler folds or prints takes its place among others' only once it has its locks. */
static void lower_placing(struct builder *b)
{
	const struct routine *handler = b->routine;
	bool prints = handler->deeds & DOES_PRINT;
	bool matters = prints || b->u->plan->kernel_exits;

	list_each(use, &handler->globals)
		matters |= global_place(use->at->variable) == TL_FLUSHED;
	if (matters)
		ir_jump_unless(b,
			       operate(b, take_place, value_number(prints),
				       value_number(handler->kind == HANDLER_EVENT)),
			       b->on_return);
}

static void locks_take(struct builder *b)
{
	int count = b->routine->holds.count;
	struct value *operands = arena_array(b->u->arena, struct value, 3 * count), *at = operands;

	for (int i = 0; i < count; i++) {
		const struct hold *hold = b->routine->holds.items[i];

		if (hold->stripe)
			ir_assign(b, b->stripes[i], lower_expr(b, hold->stripe));
		*at++ = value_global(hold->global);
		*at++ = b->stripes[i];
		*at++ = value_number(!hold->writes);
	}
	ir_jump_unless(b, ir_define(b, ir_add(b, IR_LOCK, operands, 3 * count), TL_KIND_number),
		       b->on_return);
	ir_assign(b, b->has_locks, value_number(1));
	lower_placing(b);
}

void lower_locking(struct builder *b, struct expr *e)
{
	if (!e || !b->routine->holds.count || b->locked || !uses_live_global(e))
		return;

	struct ir *test = ir_add(b, IR_IF, &b->has_locks, 1);
	struct ir_block outer = block_begin(b);

	locks_take(b);
	test->other = block_end(b, outer);
	b->locked = true;
}

const struct value *locked_stripe(struct builder *b, const struct expr *e)
{
	for (int i = 0; b->locked && i < b->routine->holds.count; i++) {
		const struct expr *stripe = b->routine->holds.items[i]->stripe;

		if (stripe && expr_same(stripe, e))
			return &b->stripes[i];
	}
	return NULL;
}

static void locks_declare(struct builder *b)
{
	int count = b->ir->hold_count = b->routine->holds.count;

	if (!count)
		return;
	b->l->program->kernel_has_locks = true;
	b->has_locks = slot_new(b, TL_KIND_number, "locked");
	b->stripes = arena_array(b->u->arena, struct value, count);
	for (int i = 0; i < count; i++)
		if (b->routine->holds.items[i]->stripe)
			b->stripes[i] = slot_new(b, TL_KIND_number, "stripe");
}

void lower_kernel_setup(struct builder *b, unsigned deeds)
{
	/* A step brings its own scratch space and actions. */
	bool is_step = b->routine && b->routine->in_step;
	unsigned needs = b->ir->needs;

	b->l->kernel_needs |= is_step ? 0 : needs;
	b->l->kernel_deeds |= deeds;
	if (needs & NEED_SCRATCH)
		operate(b, reset_scratch);
	if (needs & NEED_ACTIONS && !is_step)
		operate(b, reset_actions, value_number(b->l->program->limits.kernel_actions));
	if (needs & NEED_STACK)
		operate(b, reset_calls);
	if (deeds & (DOES_PRINT | DOES_SHARE_STAMP))
		operate(b, reset_stamp);
	if (deeds & TRAIT_STATE)
		operate(b, state_reset);
}

static void lower_beginning(struct builder *b)
{
	const struct routine *handler = b->routine;
	const struct probe *probe = handler->probe;

	if (b->half == HALF_KERNEL)
		lower_kernel_setup(b, handler->deeds);
	else if (handler->deeds & TRAIT_STATE)
		operate(b, state_reset);
	if (b->ir->role == IR_REPORT && probe->site->exits)
		operate(b, exit);
	if (b->ir->role == IR_REPORT && probe->value)
		ir_assign(b, value_local(b, probe->value), operate(b, report_value));
	lower_first_mark(b);
}

static void lower_ending(struct builder *b)
{
	const struct routine *handler = b->routine;
	struct ir_block outer;

	if (b->ir->role == IR_EVENT && b->on_error->used) {
		outer = block_begin(b);
		operate(b, event_failed);
		block_wrap_landing(b, outer, b->on_error);
	}
	label_place(b, b->on_return);
	/* Before the locks go, or the next holder's output could reach staprun ahead of ours. */
	if (b->half == HALF_KERNEL && handler->deeds & DOES_PRINT)
		operate(b, publish_records);
	if (handler->holds.count) {
		outer = block_begin(b);
		ir_add(b, IR_UNLOCK, NULL, 0);
		block_wrap_if(b, outer, b->has_locks);
	}
	if (b->ir->role == IR_REPORT && handler->probe->value)
		operate(b, report_set_value, value_local(b, handler->probe->value));
}

void lower_handler(struct lowering *l, struct routine *handler)
{
	enum half half = handler_is_in_kernel(handler) ? HALF_KERNEL : HALF_USER;
	struct ir_routine *ir = arena_new(l->u->arena, struct ir_routine);
	struct builder builder, *b = &builder;
	struct ir_block body;

	handler->code[half] = arena_new(l->u->arena, struct routine_code);
	builder_init(b, l, half, handler, ir);
	ir->role = handler->kind == HANDLER_EVENT ? IR_EVENT : IR_REPORT;
	if (ir->role == IR_EVENT) {
		b->on_error = label_new(b, "fail");
		ir->requests = (handler->deeds & TRAIT_PROBE ? IR_WANTS_PROBE : 0) |
			       (handler->deeds & TRAIT_WAKES ? IR_WANTS_INTERRUPTS : 0) |
			       (handler->retried ? IR_WANTS_ATTEMPT : 0);
	}
	locks_declare(b);
	lower_stmt(b, handler->body);

	body = block_begin(b);
	lower_beginning(b);
	block_append(b, body);
	lower_ending(b);
	handler->code[half]->ir = builder_finish(b);
}
