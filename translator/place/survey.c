/* Finds what each handler and function does with globals, and what it calls. */
#include "translator/place/plan.h"
#include "translator/tree/calls.h"
#include "translator/tree/tree.h"

/* The traits that a caller takes over from what it calls. */
enum {
	INHERITED = TRAIT_KERNEL | TRAIT_TASK | TRAIT_PROBE | TRAIT_STATE | TRAIT_PAGES |
		    TRAIT_FLEETING | TRAIT_WAKES | TRAIT_EXITS | TRAIT_VARIES | TOKEN_TRAITS,
	COST_LIMIT = 1 << 20,
};

struct survey {
	struct unit *u;
	struct routine *routine;
	bool in_loop, in_try;
};

static unsigned access_deeds(const struct expr *e)
{
	if (e->access.space == SPACE_FRAME || e->access.space == SPACE_VECTOR)
		return TRAIT_KERNEL | TRAIT_TASK;
	return TRAIT_KERNEL | DOES_FAIL | (e->access.space == SPACE_USER ? TRAIT_PAGES : 0);
}

static unsigned embedded_deeds(unsigned words, bool is_pure)
{
	/* C can do anything; looking at the task has to be guessed, or every timer would sample. */
	return TRAIT_KERNEL | TRAIT_PROBE | DOES_PRINT | DOES_FAIL | DOES_ACT |
	       (is_pure ? 0 : DOES_CHANGE_KERNEL) | (words & C_WORD_CURRENT ? TRAIT_TASK : 0);
}

static unsigned function_own_deeds(const struct function *f)
{
	unsigned deeds = (f->traits & INHERITED) | (f->traits & TRAIT_FAILS ? DOES_FAIL : 0);

	if (!f->body)
		deeds |= (f->traits & TRAIT_PURE ? 0 : DOES_ACT) |
			 (f->traits & TRAIT_CONST ? 0 : DOES_OBSERVE);
	if (f->embedded)
		return deeds | embedded_deeds(f->c_words, f->traits & TRAIT_PURE);
	if (f->traits & TRAIT_SNAPSHOT)
		return deeds | TRAIT_SNAPSHOT | DOES_PRINT | DOES_ACT;
	if (f->traits & TRAIT_USER)
		return deeds | (f->type == TYPE_VOID ? DOES_PRINT : DOES_ASK_STAPRUN);
	return deeds |
	       ((f->traits & (TRAIT_KERNEL | TRAIT_PURE)) == TRAIT_KERNEL ? DOES_CHANGE_KERNEL : 0);
}

static bool may_divide_by_zero(const struct expr *e)
{
	const struct expr *divisor = e->args.items[1];

	return (e->op == OP_DIVIDE || e->op == OP_REMAINDER) &&
	       (divisor->kind != EXPR_NUMBER || !divisor->number);
}

static bool may_be_full(const struct variable *v)
{
	return v->size && !v->wraps;
}

static unsigned write_deeds(const struct expr *e)
{
	const struct variable *target = e->args.items[0]->variable;

	return (may_divide_by_zero(e) || may_be_full(target) ? DOES_FAIL : 0) |
	       (target->is_global ? DOES_ACT : 0);
}

unsigned expr_own_deeds(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_CALL:
		return function_own_deeds(e->function);
	case EXPR_BINARY:
		return may_divide_by_zero(e) ? DOES_FAIL : 0;
	case EXPR_ASSIGN:
	case EXPR_SAMPLE:
		return write_deeds(e);
	case EXPR_EXTRACT:
		return e->lenient || e->extractor == TL_COUNT ? 0 : DOES_FAIL;
	case EXPR_HISTOGRAM:
	case EXPR_BUCKET:
		return DOES_FAIL;
	case EXPR_PRINT:
		return e->type == TYPE_STRING ? 0 : DOES_PRINT | DOES_ACT;
	case EXPR_TABLE:
		return DOES_PRINT | DOES_ACT;
	case EXPR_MATCH:
		return TRAIT_STATE;
	case EXPR_ARGUMENT:
		return TRAIT_TASK;
	case EXPR_LOAD:
		return access_deeds(e);
	case EXPR_STORE:
		return access_deeds(e) | DOES_STORE | DOES_CHANGE_KERNEL | DOES_ACT;
	case EXPR_EMBEDDED:
		return embedded_deeds(e->c_words, e->c_words & C_WORD_PURE);
	default:
		return 0;
	}
}

unsigned expr_deeds(const struct expr *e)
{
	if (e->kind == EXPR_CALL)
		return e->function->plan->deeds;
	return e->variable && e->variable->is_global ? DOES_USE_GLOBAL | expr_own_deeds(e)
						     : expr_own_deeds(e);
}

bool expr_acts(const struct expr *e)
{
	return expr_deeds(e) & DOES_ACT;
}

static void note_act(const struct use *use, void *acts)
{
	*(bool *)acts |= expr_acts(use->at) || (use_written(use) && use_written(use)->is_global);
}

bool stmt_acts(struct stmt *s)
{
	bool acts = false;

	stmt_uses(s, note_act, &acts);
	return acts;
}

static bool survey_expr(struct expr *e, void *data)
{
	const struct survey *s = data;

	s->routine->deeds |= expr_own_deeds(e);
	if (e->kind != EXPR_CALL)
		return true;
	list_add(s->u->arena, &s->routine->calls, e);
	if (s->in_loop)
		list_add(s->u->arena, &s->routine->looped_calls, e);
	if (s->in_try)
		list_add(s->u->arena, &s->routine->tried_calls, e);
	return true;
}

static void survey_use(const struct use *use, void *data)
{
	const struct survey *s = data;
	const struct variable *v = use->at->variable;
	struct use *kept;

	if (use->at->kind != EXPR_VARIABLE && use->at->kind != EXPR_TABLE)
		return;
	if (!v->is_global) {
		v->plan->assignments += (use->how & USE_WRITES) != 0;
		return;
	}
	kept = arena_copy(s->u->arena, use);
	kept->in_loop = s->in_loop;
	kept->in_try = s->in_try;
	list_add(s->u->arena, &s->routine->uses, kept);
	s->routine->deeds |= DOES_USE_GLOBAL | (use->how & USE_WRITES ? DOES_ACT : 0);
}

static void survey_stmt(struct survey *outer, struct stmt *st)
{
	struct survey s = *outer;

	if (!st)
		return;
	s.in_loop |= st->kind == STMT_LOOP || st->kind == STMT_FOREACH;
	if (st->kind == STMT_NEXT && s.routine->function)
		s.routine->deeds |= DOES_FAIL;
	stmt_walk_own(st, &(struct visitor){ .before_expr = survey_expr, .data = &s });
	stmt_own_uses(st, survey_use, &s);
	list_each(inner, &st->stmts)
		survey_stmt(&s, inner);
	s.in_try |= st->kind == STMT_TRY;
	survey_stmt(&s, st->body);
	survey_stmt(outer, st->other);
}

/* Numbers them from `first`. */
static void variables_prepare(struct unit *u, const variable_list *list, unsigned first)
{
	list_each(v, list)
		v->plan = arena_make(u->arena, struct variable_plan, .number = first++);
}

/* `next` is a call of the next overload, with the arguments as they came. */
static void survey_overload(struct unit *u, struct function *f)
{
	unsigned number = f->parameters.count + f->locals.count;
	struct expr *call = expr_new(u, EXPR_CALL, f->range);

	call->type = f->type;
	call->function = f->next_overload;
	list_each(parameter, &f->parameters) {
		struct variable *copy = arena_copy(u->arena, parameter);

		copy->plan = arena_make(u->arena, struct variable_plan, .number = number++);
		list_add(u->arena, &call->args, expr_variable(u, f->range, copy));
	}
	f->plan->next_call = call;
	list_add(u->arena, &f->plan->calls, call);
}

static void survey_function(struct unit *u, struct function *f)
{
	*f->plan = (struct routine){ .function = f, .body = f->body };
	f->plan->deeds = function_own_deeds(f);
	survey_stmt(&(struct survey){ .u = u, .routine = f->plan }, f->body);
	if (f->next_overload)
		survey_overload(u, f);
	list_each(call, &f->accesses)
		list_add(u->arena, &f->plan->calls, call);
	if (f->embedded && f->plan->calls.count)
		f->plan->deeds |= DOES_CALL_BACK;
}

static void survey_probe(struct unit *u, struct probe *p)
{
	p->plan = arena_make(u->arena, struct routine, .probe = p, .body = p->body);
	variables_prepare(u, &p->locals, 0);
	if (p->value)
		p->value->plan->assignments++;
	survey_stmt(&(struct survey){ .u = u, .routine = p->plan }, p->body);
	list_add(u->arena, &u->plan->handlers, p->plan);
}

/* Lists the functions below `r`, callees first, and measures the chains of calls. */
static void order_callees(struct unit *u, struct routine *r)
{
	r->is_listed = r->on_path = true;
	list_each(call, &r->calls) {
		struct routine *callee = call->function->plan;

		if (callee->on_path)
			callee->recursive = true;
		else if (!callee->is_listed)
			order_callees(u, callee);
		if (callee->body || callee->calls.count)
			r->cost = MIN(r->cost + callee->cost + 1, COST_LIMIT);
	}
	r->on_path = false;
	if (r->function) {
		r->number = u->plan->functions.count;
		list_add(u->arena, &u->plan->functions, r);
	}
}

static bool deeds_inherit(struct function *caller, const struct function *callee,
			  void *unused G_GNUC_UNUSED)
{
	unsigned fresh = callee->plan->deeds & ~caller->plan->deeds;

	caller->plan->deeds |= fresh;
	return fresh;
}

void deeds_spread(struct unit *u)
{
	list_each(r, &u->plan->functions)
		callers_inherit(r->function, deeds_inherit, NULL);
	list_each(handler, &u->plan->handlers)
		list_each(call, &handler->calls)
			handler->deeds |= call->function->plan->deeds;
}

struct search {
	unsigned mark, deeds;
	void (*each)(struct routine *r, void *data);
	void *data;
};

static void search_from(const struct search *search, struct routine *r)
{
	if (r->mark == search->mark || (search->deeds && !(r->deeds & search->deeds)))
		return;
	r->mark = search->mark;
	search->each(r, search->data);
	list_each(call, &r->calls)
		search_from(search, call->function->plan);
}

void routine_search(struct unit *u, struct routine *r, unsigned deeds,
		    void (*each)(struct routine *r, void *data), void *data)
{
	search_from(&(struct search){ ++u->plan->marks, deeds, each, data }, r);
}

struct range routine_deed_range(const struct routine *r, unsigned deeds)
{
	list_each(call, &r->calls)
		if (call->function->plan->deeds & deeds)
			return call->range;
	return r->probe ? r->probe->range : r->function->range;
}

static void collect_globals(struct routine *r, void *data)
{
	struct survey *s = data;

	list_each(use, &r->uses) {
		struct variable_plan *plan = use->at->variable->plan;

		if (!plan->summary) {
			plan->summary = arena_new(s->u->arena, struct use);
			list_add(s->u->arena, &s->routine->globals, plan->summary);
		}
		/* The place to show is the first write, if there is one. */
		if (!plan->summary->at ||
		    (use->how & USE_WRITES && !(plan->summary->how & USE_WRITES)))
			plan->summary->at = use->at;
		plan->summary->how |= use->how;
	}
}

void survey_program(struct unit *u)
{
	u->plan = arena_new(u->arena, struct plan);
	variables_prepare(u, &u->globals, 0);
	list_each(f, &u->functions) {
		f->plan = arena_new(u->arena, struct routine);
		variables_prepare(u, &f->parameters, 0);
		variables_prepare(u, &f->locals, f->parameters.count);
	}
	list_each(f, &u->functions)
		survey_function(u, f);
	list_each(p, &u->probes)
		survey_probe(u, p);

	list_each(handler, &u->plan->handlers)
		order_callees(u, handler);
	callers_find(u);
	deeds_spread(u);

	list_each(handler, &u->plan->handlers) {
		routine_search(u, handler, DOES_USE_GLOBAL, collect_globals,
			       &(struct survey){ .u = u, .routine = handler });
		list_each(use, &handler->globals)
			use->at->variable->plan->summary = NULL;
	}
}

void survey_copy(struct unit *u, struct function *copy, const struct routine *original)
{
	survey_function(u, copy);
	callers_join(u, copy);
	copy->plan->returns_name = original->returns_name;
}

void survey_callees(struct unit *u, struct routine *handler)
{
	order_callees(u, handler);
	deeds_spread(u);
}

void survey_step(struct unit *u, struct routine *step)
{
	survey_stmt(&(struct survey){ .u = u, .routine = step }, step->body);
	list_add(u->arena, &u->plan->handlers, step);
	survey_callees(u, step);
}

bool expr_is_live_use(const struct expr *e)
{
	if (e->kind == EXPR_CALL)
		return e->function->plan->deeds & DOES_USE_LIVE_GLOBAL;
	return e->kind == EXPR_VARIABLE && e->variable->is_global &&
	       global_place(e->variable) != TL_CONSTANT;
}
