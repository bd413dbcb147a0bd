/*
 * A key such as sprintf("%s(%d)", execname(), pid()) is the same text whenever its operands are the
 * same. So a fold can look for its partial by those few words, and make the text only if it finds
 * none. This rewrites such keys in terms of locals that hold the operands.
 */
#include "translator/place/plan.h"
#include "translator/tree/known.h"
#include "translator/tree/tree.h"

enum {
	MOST_NODES = 128, /* in the keys of one fold, with the functions that are looked into */
	MOST_OPERANDS = 8,
};

struct planner {
	struct unit *u;
	struct routine *routine;
	unsigned folds;	  /* that have a memo, so far */
	unsigned effects; /* the statements so far that a failure must not be moved past */
	int nodes, operands;
};

/* A local's only assignment, while the rest of its block is surveyed. */
struct definition {
	bool may_fail;
	unsigned effects; /* the count of them up to which it may be put off, if it may fail */
};

/* A call whose function is being looked into, with its arguments in locals. */
struct frame {
	const struct expr *call;
	struct expr **arguments;
};

static bool is_operand(const struct expr *e)
{
	return e->type == TYPE_LONG || expr_is_name(e);
}

static bool is_assignment(const struct expr *e)
{
	return e->kind == EXPR_ASSIGN;
}

/* Whether it could not be evaluated on the chance that it is needed. */
static bool is_risky(const struct expr *e)
{
	return expr_deeds(e) & (DOES_FAIL | TRAIT_STATE) || is_assignment(e) ||
	       (e->kind == EXPR_CALL && e->function->body);
}

static bool is_constant_function(const struct expr *call)
{
	return !(expr_deeds(call) & (DOES_OBSERVE | DOES_ACT | DOES_USE_LIVE_GLOBAL | TRAIT_KERNEL |
				     TRAIT_TASK | TRAIT_STATE));
}

/* The probe's number stands for these. Under .callees one probe is about many functions. */
static bool is_probe_text(const struct planner *p, const struct expr *call)
{
	const struct site *site = p->routine->probe ? p->routine->probe->site : NULL;

	return site && call->function->traits & TRAIT_OF_PROBE &&
	       !(site->kind == SITE_KERNEL_CODE && site->kernel_code.depth);
}

static struct expr *result_to_follow(const struct function *f)
{
	struct expr *result = f->body && !f->next_overload ? function_sole_result(f) : NULL;

	list_each(parameter, &f->parameters)
		if (parameter->type != TYPE_LONG)
			return NULL;
	return result && !expr_any(result, is_assignment) ? result : NULL;
}

static bool may_defer(struct planner *p, struct expr *e, bool is_sure);

static bool may_defer_operands(struct planner *p, const struct expr *e, bool is_sure)
{
	for (int i = 0; i < e->args.count; i++)
		if (!may_defer(p, e->args.items[i], is_sure && (e->kind != EXPR_TERNARY || !i)))
			return false;
	return true;
}

static bool may_defer_call(struct planner *p, const struct expr *e, bool is_sure)
{
	if (function_is(e->function, KNOWN_DETERMINED))
		return may_defer(p, e->args.items[0], is_sure);
	if (is_constant_function(e) || is_probe_text(p, e))
		return may_defer_operands(p, e, is_sure);

	struct expr *result = result_to_follow(e->function);

	return result && may_defer_operands(p, e, is_sure) && may_defer(p, result, is_sure);
}

/* Whether `e` is decided by numbers and names that can be had first. It may be in one arm only. */
static bool may_defer(struct planner *p, struct expr *e, bool is_sure)
{
	if (--p->nodes < 0)
		return false;
	if (e->kind == EXPR_NUMBER || e->kind == EXPR_STRING)
		return true;
	if (is_operand(e))
		return --p->operands >= 0 && (is_sure || !expr_any(e, is_risky));
	switch (e->kind) {
	case EXPR_CALL:
		return may_defer_call(p, e, is_sure);
	case EXPR_VARIABLE:
		return e->variable->is_global && global_place(e->variable) == TL_CONSTANT &&
		       may_defer_operands(p, e, is_sure);
	case EXPR_BINARY:
	case EXPR_TERNARY:
	case EXPR_PRINT:
		return may_defer_operands(p, e, is_sure);
	default:
		return false;
	}
}

static bool may_defer_all(struct planner *p, const struct expr *e, int first)
{
	p->nodes = MOST_NODES;
	p->operands = MOST_OPERANDS;
	for (int i = first; i < e->args.count; i++)
		if (!may_defer(p, e->args.items[i], true))
			return false;
	return true;
}

static void bind_node(struct expr *e, void *data)
{
	const struct frame *frame = data;
	const variable_list *parameters = &frame->call->function->parameters;

	for (int i = 0; e->kind == EXPR_VARIABLE && i < parameters->count; i++)
		if (e->variable == parameters->items[i])
			*e = *frame->arguments[i];
	/* In a library's function, an error is the call's. */
	if (!range_in_script(e->range).source)
		e->range = frame->call->range;
}

/* Has `memo` evaluate it first, and returns what stands for it afterwards. */
static struct expr *operand_keep(struct planner *p, struct memo *memo, struct expr *e)
{
	struct variable *local = arena_make(p->u->arena, struct variable, "operand", e->range,
					    e->type, .is_synthetic = true);
	struct expr *kept, *assignment;

	local->plan = arena_make(p->u->arena, struct variable_plan, .is_name = expr_is_name(e));
	kept = expr_variable(p->u, e->range, local);
	assignment = expr_make(p->u, EXPR_ASSIGN, e->range, kept, e, NULL);
	assignment->type = kept->type = e->type;
	list_add(p->u->arena, &memo->assignments, assignment);
	return kept;
}

static struct expr *defer(struct planner *p, struct memo *memo, struct expr *e);

static struct expr *defer_result(struct planner *p, struct memo *memo, const struct expr *call)
{
	struct frame frame = { call, arena_array(p->u->arena, struct expr *, call->args.count) };
	struct expr *result = expr_clone(p->u, result_to_follow(call->function), NULL);

	for (int i = 0; i < call->args.count; i++)
		frame.arguments[i] = operand_keep(p, memo, call->args.items[i]);
	expr_walk(result, &(struct visitor){ .after_expr = bind_node, .data = &frame });
	return defer(p, memo, result);
}

static struct expr *truth_of(struct unit *u, struct expr *e)
{
	struct expr *truth = expr_binary(u, OP_NOT_EQUAL, e, expr_number(u, e->range, 0));

	truth->type = TYPE_LONG;
	return truth;
}

/* Returns what is left of `e` once `memo` has its operands. */
static struct expr *defer(struct planner *p, struct memo *memo, struct expr *e)
{
	if (e->kind == EXPR_NUMBER || e->kind == EXPR_STRING)
		return e;
	if (is_operand(e)) {
		e = operand_keep(p, memo, e);
		list_add(p->u->arena, &memo->operands, e);
		return e;
	}
	if (e->kind == EXPR_CALL && function_is(e->function, KNOWN_DETERMINED)) {
		e->args.items[0] = defer(p, memo, e->args.items[0]);
		return e;
	}
	if (e->kind == EXPR_CALL && !is_constant_function(e) && !is_probe_text(p, e))
		return defer_result(p, memo, e);
	if (e->kind == EXPR_TERNARY)
		e->args.items[0] = truth_of(p->u, e->args.items[0]);
	for (int i = 0; i < e->args.count; i++)
		e->args.items[i] = defer(p, memo, e->args.items[i]);
	return e;
}

/* The target of a statement that does nothing but fold a number into an array, or NULL. */
static struct expr *fold_target(const struct stmt *s)
{
	const struct expr *e = s->expr;

	if (s->kind != STMT_EXPR || (e->kind != EXPR_ASSIGN && e->kind != EXPR_SAMPLE))
		return NULL;

	struct expr *target = e->args.items[0];

	if (!target->variable->is_global || global_place(target->variable) != TL_FLUSHED ||
	    target->variable->type == TYPE_STRING || expr_any(target, expr_acts) ||
	    expr_any(e->args.items[1], expr_acts) || expr_any(e->args.items[1], is_assignment))
		return NULL;
	return target;
}

static bool is_text(const struct expr *e)
{
	return !is_operand(e);
}

/* The local that `s` sets to text which might wait for its use, or NULL. */
static struct variable *text_defined(struct planner *p, const struct stmt *s)
{
	struct expr *e = s->expr;

	if (s->kind != STMT_EXPR || e->kind != EXPR_ASSIGN || e->op != OP_NONE)
		return NULL;

	struct variable *v = e->args.items[0]->variable;

	if (v->is_global || !is_text(e->args.items[0]) || v->plan->assignments != 1 ||
	    expr_any(e->args.items[1], expr_acts) || !may_defer_all(p, e, 1))
		return NULL;
	return v;
}

static bool may_fail(const struct expr *e)
{
	return expr_deeds(e) & DOES_FAIL;
}

static struct definition *key_definition(const struct expr *key)
{
	return key->kind == EXPR_VARIABLE ? key->variable->plan->definition : NULL;
}

/* Counts the reads that could make the text themselves, if all of the fold's other keys let them.
 */
static void survey_fold(struct planner *p, const struct expr *target)
{
	struct expr others = { 0 };

	list_each(key, &target->args)
		if (!key_definition(key))
			list_add(p->u->arena, &others.args, key);
	if (!may_defer_all(p, &others, 0))
		return;
	list_each(key, &target->args) {
		struct definition *d = key_definition(key);

		if (!d || (d->may_fail && d->effects < p->effects))
			continue;
		key->variable->plan->other_reads--;
		d->effects = p->effects + 1;
	}
}

static void survey_block(struct planner *p, struct stmt *block)
{
	if (!block)
		return;
	stmt_flatten(p->u, block);
	list_each(s, &block->stmts) {
		struct variable *local = text_defined(p, s);
		const struct expr *target = fold_target(s);
		bool fails = local && expr_any(s->expr, may_fail);

		/* The script's own errors stay where it has them. */
		if (local && !(fails && range_is_users(s->range)))
			local->plan->definition =
				arena_make(p->u->arena, struct definition, .may_fail = fails,
					   .effects = p->effects);
		else if (target)
			survey_fold(p, target);
		p->effects +=
			s->kind == STMT_IF ? expr_any(s->expr, expr_acts) : s->body || stmt_acts(s);
		survey_block(p, s->body);
		survey_block(p, s->other);
	}
	list_each(s, &block->stmts) {
		struct variable *local = text_defined(p, s);

		if (local && local->plan->definition) {
			local->plan->is_deferred = !local->plan->other_reads;
			local->plan->definition = NULL;
		}
	}
}

/* Leaves only the operands to be evaluated here. */
static void rewrite_definition(struct planner *p, struct stmt *s, struct variable *local)
{
	struct memo memo = { 0 };

	local->plan->deferred = defer(p, &memo, s->expr->args.items[1]);
	s->expr = expr_new(p->u, EXPR_SEQUENCE, s->range);
	list_each(assignment, &memo.assignments)
		list_add(p->u->arena, &s->expr->args, assignment);
}

static void rewrite_fold(struct planner *p, struct expr *target)
{
	bool has_text = false;

	list_each(key, &target->args) {
		if (key->kind == EXPR_VARIABLE && key->variable->plan->deferred)
			*key = *expr_clone(p->u, key->variable->plan->deferred, NULL);
		has_text |= is_text(key);
	}
	if (!has_text || !may_defer_all(p, target, 0))
		return;
	target->memo = arena_make(p->u->arena, struct memo, .number = p->folds++);
	for (int i = 0; i < target->args.count; i++)
		target->args.items[i] = defer(p, target->memo, target->args.items[i]);
	p->u->plan->has_memos = true;
}

static void rewrite_stmt(struct stmt *s, void *data)
{
	struct planner *p = data;
	struct variable *local = text_defined(p, s);
	struct expr *target = fold_target(s);

	if (local && local->plan->is_deferred)
		rewrite_definition(p, s, local);
	else if (target)
		rewrite_fold(p, target);
}

static void count_read(const struct use *use, void *unused G_GNUC_UNUSED)
{
	if (use->at->kind == EXPR_VARIABLE && !use->at->variable->is_global)
		use->at->variable->plan->other_reads += use->how != USE_STORE;
}

static bool folds_by_text(const struct routine *routine)
{
	list_each(use, &routine->uses)
		if (global_place(use->at->variable) == TL_FLUSHED)
			list_each(key, &use->at->args)
				if (is_text(key))
					return true;
	return false;
}

static void routine_plan(struct unit *u, struct routine *routine)
{
	struct planner p = { .u = u, .routine = routine };

	if (!routine->in_kernel || routine->in_user || routine->in_step || !folds_by_text(routine))
		return;
	stmt_uses(routine->body, count_read, NULL);
	survey_block(&p, routine->body);
	stmt_walk(routine->body, &(struct visitor){ .after_stmt = rewrite_stmt, .data = &p });
}

void memos_plan(struct unit *u)
{
	list_each(handler, &u->plan->handlers)
		if (handler->kind == HANDLER_EVENT)
			routine_plan(u, handler);
	list_each(function, &u->plan->functions)
		routine_plan(u, function);
	u->plan->index_count += u->plan->has_memos;
}
