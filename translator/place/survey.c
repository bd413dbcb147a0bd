/* Finds what each handler and function does with globals, and what it calls. */
#include "translator/place/plan.h"
#include "translator/tree.h"

#include <string.h>

/* The traits that a caller takes over from what it calls. */
enum {
	INHERITED = TRAIT_KERNEL | TRAIT_TASK | TRAIT_PROBE | TRAIT_STATE | TRAIT_PAGES |
		    TRAIT_FLEETING | TRAIT_WAKES | TOKEN_TRAITS,
	COST_LIMIT = 1 << 20,
};

struct survey {
	struct unit *u;
	struct routine *routine;
};

static void survey_expr(struct survey *s, struct expr *e, bool used);

static void survey_operands(struct survey *s, struct expr *e, int first)
{
	for (int i = first; i < e->args.count; i++)
		survey_expr(s, e->args.items[i], true);
}

static bool has_wildcard(const struct expr *e)
{
	list_each(key, &e->args)
		if (key->kind == EXPR_WILDCARD)
			return true;
	return false;
}

static void survey_variable(struct survey *s, struct expr *e, unsigned how, struct expr *stored)
{
	struct variable *v = e->variable;

	survey_operands(s, e, 0);
	if (!v->is_global) {
		v->plan->assignments += (how & USE_WRITES) != 0;
		return;
	}

	struct use *use = arena_new(s->u->arena, struct use);

	if (e->args.count < v->key_count || has_wildcard(e))
		how |= USE_WHOLE;
	*use = (struct use){ .at = e, .how = how, .stored = stored };
	list_add(s->u->arena, &s->routine->uses, use);
	s->routine->deeds |= DOES_USE_GLOBAL;
}

static unsigned assignment_use(const struct expr *e, bool used)
{
	const struct expr *operand = e->args.items[1];

	/* The result of a plain store is its right side, so using it reads nothing. */
	if (e->op == OP_NONE)
		return USE_STORE;
	if (used || (e->op != OP_ADD && e->op != OP_SUBTRACT))
		return USE_READ | USE_CHANGE;
	if (e->op == OP_ADD && operand->kind == EXPR_NUMBER && operand->number == 1)
		return USE_COUNT;
	return USE_ADD;
}

static unsigned access_deeds(const struct expr *e)
{
	if (e->access.space == SPACE_FRAME)
		return TRAIT_KERNEL | TRAIT_TASK;
	return TRAIT_KERNEL | (e->access.space == SPACE_USER ? TRAIT_PAGES : 0);
}

static unsigned embedded_deeds(const char *code)
{
	/* C can do anything; looking at the task has to be guessed, or every timer would sample. */
	return TRAIT_KERNEL | TRAIT_PROBE | DOES_PRINT | (strstr(code, "current") ? TRAIT_TASK : 0);
}

static unsigned own_deeds(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_PRINT:
		return e->type == TYPE_STRING ? 0 : DOES_PRINT;
	case EXPR_TABLE:
		return DOES_PRINT;
	case EXPR_MATCH:
		return TRAIT_STATE;
	case EXPR_ARGUMENT:
		return TRAIT_TASK;
	case EXPR_LOAD:
		return access_deeds(e);
	case EXPR_STORE:
		return access_deeds(e) | DOES_STORE;
	case EXPR_EMBEDDED:
		return embedded_deeds(e->text);
	default:
		return 0;
	}
}

/* How many of the first operands matter even when the result does not. */
static int conditions_of(const struct expr *e)
{
	if (e->kind == EXPR_TERNARY ||
	    (e->kind == EXPR_BINARY && (e->op == OP_AND || e->op == OP_OR)))
		return 1;
	return e->args.count;
}

static void survey_expr(struct survey *s, struct expr *e, bool used)
{
	if (!e)
		return;
	s->routine->deeds |= own_deeds(e);
	switch (e->kind) {
	case EXPR_VARIABLE:
	case EXPR_TABLE:
		survey_variable(s, e, USE_READ, NULL);
		break;
	case EXPR_ASSIGN:
		survey_variable(s, e->args.items[0], assignment_use(e, used), e->args.items[1]);
		survey_operands(s, e, 1);
		break;
	case EXPR_SAMPLE:
		survey_variable(s, e->args.items[0], USE_SAMPLE, NULL);
		survey_operands(s, e, 1);
		break;
	case EXPR_SEQUENCE:
		for (int i = 0; i < e->args.count; i++)
			survey_expr(s, e->args.items[i], used && i == e->args.count - 1);
		break;
	case EXPR_CALL:
		list_add(s->u->arena, &s->routine->calls, e);
		survey_operands(s, e, 0);
		break;
	default:
		for (int i = 0; i < e->args.count; i++)
			survey_expr(s, e->args.items[i], used || i < conditions_of(e));
	}
}

static void survey_foreach(struct survey *s, struct stmt *st)
{
	if (st->expr->kind == EXPR_VARIABLE)
		survey_variable(s, st->expr, USE_READ | USE_WHOLE, NULL);
	else
		survey_expr(s, st->expr, true);
	survey_expr(s, st->each->limit, true);
	list_each(key, &st->each->keys)
		survey_variable(s, key, USE_CHANGE, NULL);
	if (st->each->value)
		survey_variable(s, st->each->value, USE_CHANGE, NULL);
}

static void survey_stmt(struct survey *s, struct stmt *st)
{
	if (!st)
		return;
	if (st->kind == STMT_FOREACH) {
		survey_foreach(s, st);
	} else if (st->kind == STMT_DELETE || st->kind == STMT_TRY) {
		if (st->expr)
			survey_variable(s, st->expr, USE_CHANGE, NULL);
	} else {
		survey_expr(s, st->init, false);
		survey_expr(s, st->expr, st->kind != STMT_EXPR);
		survey_expr(s, st->step, false);
	}
	list_each(inner, &st->stmts)
		survey_stmt(s, inner);
	survey_stmt(s, st->body);
	survey_stmt(s, st->other);
}

static void variable_prepare(struct unit *u, struct variable *v, unsigned number)
{
	v->plan = arena_new(u->arena, struct variable_plan);
	v->plan->number = number;
}

static unsigned function_own_deeds(const struct function *f)
{
	unsigned deeds = f->traits & INHERITED;

	if (f->embedded)
		return deeds | embedded_deeds(f->embedded);
	if (f->traits & TRAIT_SNAPSHOT)
		return deeds | TRAIT_SNAPSHOT | DOES_PRINT;
	if (f->traits & TRAIT_USER)
		return deeds | (f->type == TYPE_VOID ? DOES_PRINT : DOES_ASK_STAPRUN);
	return deeds;
}

/* `next` is a call of the next overload, with the arguments as they came. */
static void survey_overload(struct unit *u, struct function *f, unsigned number)
{
	struct expr *call = expr_new(u, EXPR_CALL, f->range);

	call->type = f->type;
	call->function = f->next_overload;
	list_each(parameter, &f->parameters) {
		struct variable *copy = arena_new(u->arena, struct variable);
		struct expr *argument = expr_variable(u, f->range, parameter);

		*copy = *parameter;
		variable_prepare(u, copy, number++);
		argument->variable = copy;
		argument->type = copy->type;
		list_add(u->arena, &call->args, argument);
	}
	f->plan->next_call = call;
	list_add(u->arena, &f->plan->calls, call);
}

static void survey_function(struct unit *u, struct function *f)
{
	struct survey s = { u, f->plan };
	unsigned number = 0;

	*f->plan = (struct routine){ .function = f, .body = f->body };
	f->plan->deeds = function_own_deeds(f);
	list_each(v, &f->parameters)
		variable_prepare(u, v, number++);
	list_each(v, &f->locals)
		variable_prepare(u, v, number++);
	survey_stmt(&s, f->body);
	if (f->next_overload)
		survey_overload(u, f, number);
	list_each(call, &f->accesses)
		list_add(u->arena, &f->plan->calls, call);
	if (f->embedded && f->plan->calls.count)
		f->plan->deeds |= DOES_CALL_BACK;
}

static void survey_probe(struct unit *u, struct probe *p)
{
	struct survey s = { u, arena_new(u->arena, struct routine) };
	unsigned number = 0;

	p->plan = s.routine;
	p->plan->probe = p;
	p->plan->body = p->body;
	list_each(v, &p->locals)
		variable_prepare(u, v, number++);
	if (p->value)
		p->value->plan->assignments++;
	survey_stmt(&s, p->body);
	list_add(u->arena, &u->plan->handlers, p->plan);
}

/* Lists the functions below `r`, callees first, and measures the chains of calls. */
static void order_callees(struct unit *u, struct routine *r)
{
	r->mark = u->plan->marks;
	r->on_path = true;
	list_each(call, &r->calls) {
		struct routine *callee = call->function->plan;

		list_add(u->arena, &callee->callers, r);
		if (callee->on_path)
			callee->recursive = true;
		else if (callee->mark != u->plan->marks)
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

static void pass_deeds_up(struct unit *u, struct routine *r)
{
	list_each(caller, &r->callers)
		routine_add_deeds(u, caller, r->deeds);
}

void routine_add_deeds(struct unit *u, struct routine *r, unsigned deeds)
{
	if (!(deeds & ~r->deeds))
		return;
	r->deeds |= deeds;
	pass_deeds_up(u, r);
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
	unsigned number = 0;

	u->plan = arena_new(u->arena, struct plan);
	list_each(v, &u->globals)
		variable_prepare(u, v, number++);
	list_each(f, &u->functions)
		f->plan = arena_new(u->arena, struct routine);
	list_each(f, &u->functions)
		survey_function(u, f);
	list_each(p, &u->probes)
		survey_probe(u, p);

	u->plan->marks++;
	list_each(handler, &u->plan->handlers)
		order_callees(u, handler);
	list_each(r, &u->plan->functions)
		pass_deeds_up(u, r);

	list_each(handler, &u->plan->handlers) {
		routine_search(u, handler, DOES_USE_GLOBAL, collect_globals,
			       &(struct survey){ u, handler });
		list_each(use, &handler->globals)
			use->at->variable->plan->summary = NULL;
	}
}

bool expr_is_live_use(const struct expr *e)
{
	if (e->kind == EXPR_CALL)
		return e->function->plan->deeds & DOES_USE_LIVE_GLOBAL;
	return e->kind == EXPR_VARIABLE && e->variable->is_global &&
	       global_place(e->variable) != TL_CONSTANT;
}
