/*
 * A handler takes all of its locks before it first uses a global. To lock one stripe of an array
 * rather than all of it, it has to know a key by then. This rewrites keys, through locals and
 * parameters, as expressions that can be evaluated at that point.
 */
#include "translator/place/plan.h"
#include "translator/tree/tree.h"

#include <limits.h>

enum {
	MAX_CALLS = 2000, /* followed from one handler */
	MAX_NESTING = 32,
	MAX_KEY_NODES = 64,
	MAX_STRIPES = 8, /* of one array in one handler; past that, a single lock is cheaper */
};

/* What a local is known to hold from here on. */
struct binding {
	const struct variable *variable;
	struct expr *value;
	const struct binding *outer;
};

/* A value that a handler gives to one of an array's keys. */
struct known_key {
	const struct variable *array;
	int column;
	const struct expr *value;
};

struct scan {
	struct unit *u;
	struct routine *handler;
	void (*each)(struct scan *scan, struct expr *access);
	const struct binding *bindings;
	GHashTable *unsettled; /* the handler's locals that may change once its locks are taken */
	LIST(struct known_key) keys;
	bool in_function;
	bool gave_up;
	int calls, depth;
	int nodes; /* that the key being rewritten may still grow by */
};

static struct expr *known_value(struct scan *scan, struct expr *e);

static struct expr *known_variable(struct scan *scan, struct expr *e)
{
	if (e->variable->is_global)
		return NULL;
	if (!scan->in_function && !g_hash_table_contains(scan->unsettled, e->variable))
		return e;
	for (const struct binding *b = scan->bindings; b; b = b->outer)
		if (b->variable == e->variable)
			return b->value;
	return NULL;
}

static struct expr *known_operation(struct scan *scan, const struct expr *e)
{
	struct expr *copy = arena_copy(scan->u->arena, e);

	copy->args = (typeof(copy->args)){ 0 };
	list_each(operand, &e->args) {
		struct expr *value = known_value(scan, operand);

		if (!value)
			return NULL;
		list_add(scan->u->arena, &copy->args, value);
	}
	return copy;
}

static int expr_size(const struct expr *e)
{
	int size = 1;

	list_each(operand, &e->args)
		size += expr_size(operand);
	return size;
}

static const struct binding *bind(struct scan *scan, const struct binding *outer,
				  const struct variable *v, struct expr *value)
{
	if (!value || expr_size(value) > MAX_KEY_NODES)
		return outer;
	return arena_make(scan->u->arena, struct binding, v, value, outer);
}

static const struct binding *bind_parameters(struct scan *scan, const struct function *f,
					     const struct expr *call)
{
	const struct binding *bindings = NULL;

	for (int i = 0; i < call->args.count; i++)
		if (!f->parameters.items[i]->plan->assignments)
			bindings = bind(scan, bindings, f->parameters.items[i],
					known_value(scan, call->args.items[i]));
	return bindings;
}

static struct expr *known_result(struct scan *scan, struct expr *e)
{
	const struct function *f = e->function;

	if (!f->body)
		return (f->traits & (TRAIT_FIXED | TRAIT_FAILS)) == TRAIT_FIXED
			       ? known_operation(scan, e)
			       : NULL;

	struct expr *result = function_sole_result(f);
	struct scan inner = *scan;

	if (!result)
		return NULL;
	inner.bindings = bind_parameters(scan, f, e);
	inner.in_function = true;
	inner.nodes = scan->nodes;
	result = known_value(&inner, result);
	scan->nodes = inner.nodes;
	return result;
}

/* The value of `e`, as an expression that gives it when the locks are taken, or NULL. */
static struct expr *known_value(struct scan *scan, struct expr *e)
{
	if (e->type != TYPE_LONG || --scan->nodes < 0)
		return NULL;
	switch (e->kind) {
	case EXPR_NUMBER:
	case EXPR_ARGUMENT:
		return e;
	case EXPR_VARIABLE:
		return known_variable(scan, e);
	case EXPR_CALL:
		return known_result(scan, e);
	case EXPR_LOAD:
		if (e->access.space != SPACE_FRAME || scan->handler->deeds & DOES_STORE)
			return NULL;
		return known_operation(scan, e);
	case EXPR_BINARY:
		return expr_own_deeds(e) & DOES_FAIL ? NULL : known_operation(scan, e);
	case EXPR_UNARY:
	case EXPR_TERNARY:
		return known_operation(scan, e);
	default:
		return NULL;
	}
}

static struct expr *known_key(struct scan *scan, struct expr *e)
{
	scan->nodes = MAX_KEY_NODES;
	return known_value(scan, e);
}

static void scan_stmt(struct scan *scan, struct stmt *s);

static void scan_call(struct scan *scan, const struct function *f, const struct expr *call)
{
	if (!(f->plan->deeds & DOES_USE_LIVE_GLOBAL))
		return;
	if (++scan->calls > MAX_CALLS || scan->depth == MAX_NESTING) {
		scan->gave_up = true;
		return;
	}

	const struct binding *outer = scan->bindings;
	bool in_function = scan->in_function;

	scan->nodes = MAX_KEY_NODES;
	scan->bindings = bind_parameters(scan, f, call);
	scan->in_function = true;
	scan->depth++;
	scan_stmt(scan, f->body);
	list_each(access, &f->accesses)
		scan_call(scan, access->function, access);
	scan->depth--;
	scan->in_function = in_function;
	scan->bindings = outer;
}

static void scan_expr(struct expr *e, void *data)
{
	struct scan *scan = data;

	if (e->kind == EXPR_VARIABLE && e->args.count)
		scan->each(scan, e);
	for (const struct function *f = e->kind == EXPR_CALL ? e->function : NULL; f;
	     f = f->next_overload)
		scan_call(scan, f, e);
}

/* A local's only assignment holds for the statements that cannot be reached without it. */
static void bind_assignment(struct scan *scan, const struct expr *e)
{
	if (e->kind != EXPR_ASSIGN || e->op != OP_NONE)
		return;

	const struct variable *v = e->args.items[0]->variable;

	if (!v->is_global && v->plan->assignments == 1)
		scan->bindings = bind(scan, scan->bindings, v, known_key(scan, e->args.items[1]));
}

static void scan_stmt(struct scan *scan, struct stmt *s)
{
	const struct visitor visitor = { .after_expr = scan_expr, .data = scan };
	const struct binding *outer = scan->bindings;

	if (!s)
		return;
	stmt_walk_own(s, &visitor);
	scan_stmt(scan, s->body);
	scan->bindings = outer;
	scan_stmt(scan, s->other);
	scan->bindings = outer;
	list_each(inner, &s->stmts)
		scan_stmt(scan, inner);
	if (s->kind == STMT_EXPR)
		bind_assignment(scan, s->expr);
}

struct settling {
	GHashTable *unsettled;
	bool may_be_locked;
};

static void note_change(const struct use *use, void *unsettled)
{
	if (use_written(use))
		g_hash_table_add(unsettled, use_written(use));
}

static bool settle_stmt(struct stmt *s, void *data)
{
	struct settling *settling = data;

	/* A loop's later turns come after all of its first, and a catch after its try. */
	if (!settling->may_be_locked &&
	    (s->kind == STMT_LOOP || s->kind == STMT_FOREACH || s->kind == STMT_TRY))
		settling->may_be_locked = stmt_any_expr(s, expr_is_live_use);
	else if (!settling->may_be_locked)
		settling->may_be_locked = expr_any(s->expr, expr_is_live_use);

	if (settling->may_be_locked)
		stmt_own_uses(s, note_change, settling->unsettled);
	return true;
}

/* Calls `each` for every access to a row. Returns false if there were too many to follow. */
static bool scan_handler(struct unit *u, struct routine *handler,
			 void (*each)(struct scan *scan, struct expr *access))
{
	g_autoptr(GHashTable) unsettled = g_hash_table_new(NULL, NULL);
	struct settling settling = { .unsettled = unsettled };
	struct scan scan = { .u = u, .handler = handler, .each = each, .unsettled = unsettled };

	stmt_walk(handler->body,
		  &(struct visitor){ .before_stmt = settle_stmt, .data = &settling });
	scan_stmt(&scan, handler->body);
	return !scan.gave_up;
}

bool expr_same(const struct expr *a, const struct expr *b)
{
	if (a->kind != b->kind || a->op != b->op || a->number != b->number ||
	    a->variable != b->variable || a->function != b->function ||
	    a->access.size != b->access.size || a->access.is_signed != b->access.is_signed ||
	    a->args.count != b->args.count)
		return false;
	for (int i = 0; i < a->args.count; i++)
		if (!expr_same(a->args.items[i], b->args.items[i]))
			return false;
	return true;
}

static void rule_out(struct expr *access, unsigned columns)
{
	struct variable_plan *plan = access->variable->plan;

	if (plan->stripe_columns && !(plan->stripe_columns &= ~columns))
		plan->unknown_key = access;
}

static bool key_is_one_too_many(struct scan *scan, struct known_key key)
{
	int others = 0;

	list_each(other, &scan->keys) {
		if (other->array != key.array || other->column != key.column)
			continue;
		if (expr_same(other->value, key.value))
			return false;
		others++;
	}
	list_add(scan->u->arena, &scan->keys, arena_copy(scan->u->arena, &key));
	return others == MAX_STRIPES;
}

static void narrow_columns(struct scan *scan, struct expr *access)
{
	struct variable_plan *plan = access->variable->plan;

	for (int i = 0; i < access->args.count; i++) {
		if (!(plan->stripe_columns >> i & 1))
			continue;

		const struct expr *key = known_key(scan, access->args.items[i]);

		if (!key ||
		    key_is_one_too_many(scan, (struct known_key){ access->variable, i, key })) {
			plan->has_many_keys = key;
			rule_out(access, 1u << i);
		} else if (key->kind != EXPR_NUMBER) {
			plan->varying_columns |= 1u << i;
		}
	}
}

static bool may_stripe(const struct routine *handler)
{
	list_each(use, &handler->globals)
		if (use->at->variable->plan->stripe_columns)
			return true;
	return false;
}

void stripes_narrow(struct unit *u, struct routine *handler)
{
	if (may_stripe(handler) && !scan_handler(u, handler, narrow_columns))
		list_each(use, &handler->globals)
			rule_out(use->at, UINT_MAX);
}

static void hold_add(struct unit *u, struct routine *handler, struct hold hold)
{
	list_add(u->arena, &handler->holds, arena_copy(u->arena, &hold));
}

static void hold_stripe(struct scan *scan, struct expr *access)
{
	struct variable *global = access->variable;

	if (global_place(global) != TL_STRIPED)
		return;

	struct expr *key = known_key(scan, access->args.items[global->plan->description.stripe]);

	list_each(hold, &scan->handler->holds)
		if (hold->global == global && expr_same(hold->stripe, key))
			return;
	/* Stripes are seldom contended, and a lock held alone is the cheaper to let go. */
	hold_add(scan->u, scan->handler, (struct hold){ global, key, true });
}

void holds_collect(struct unit *u, struct routine *handler)
{
	if (may_stripe(handler))
		scan_handler(u, handler, hold_stripe);
	list_each(use, &handler->globals)
		if (global_place(use->at->variable) == TL_SHARED)
			hold_add(u, handler,
				 (struct hold){ use->at->variable, NULL, use->how & USE_WRITES });
}
