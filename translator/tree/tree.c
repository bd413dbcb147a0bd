#include "translator/tree/tree.h"
#include "translator/tree/unit.h"

struct expr *expr_new(struct unit *u, enum expr_kind kind, struct range range)
{
	struct expr *e = arena_new(u->arena, struct expr);

	e->kind = kind;
	e->range = range;
	return e;
}

struct expr *expr_make(struct unit *u, enum expr_kind kind, struct range range, ...)
{
	struct expr *e = expr_new(u, kind, range), *operand;
	va_list args;

	va_start(args, range);
	while ((operand = va_arg(args, struct expr *)))
		list_add(u->arena, &e->args, operand);
	va_end(args);
	return e;
}

struct expr *expr_number(struct unit *u, struct range range, int64_t number)
{
	struct expr *e = expr_new(u, EXPR_NUMBER, range);

	e->type = TYPE_LONG;
	e->number = number;
	return e;
}

struct expr *expr_string(struct unit *u, struct range range, const char *text)
{
	struct expr *e = expr_new(u, EXPR_STRING, range);

	e->type = TYPE_STRING;
	e->text = text;
	return e;
}

struct expr *expr_binary(struct unit *u, enum op op, struct expr *left, struct expr *right)
{
	struct range range = range_join(left->range, right->range);
	struct expr *e = expr_make(u, EXPR_BINARY, range, left, right, NULL);

	e->op = op;
	return e;
}

struct expr *expr_variable(struct unit *u, struct range range, struct variable *variable)
{
	struct expr *e = expr_new(u, EXPR_VARIABLE, range);

	e->text = variable->name;
	e->type = variable->type;
	e->variable = variable;
	return e;
}

struct stmt *stmt_new(struct unit *u, enum stmt_kind kind, struct range range)
{
	struct stmt *s = arena_new(u->arena, struct stmt);

	s->kind = kind;
	s->range = range;
	return s;
}

struct variable *function_add_parameter(struct unit *u, struct function *function, const char *name)
{
	struct variable *parameter = arena_new(u->arena, struct variable);

	*parameter =
		(struct variable){ .name = name, .range = function->range, .is_synthetic = true };
	list_add(u->arena, &function->parameters, parameter);
	return parameter;
}

struct cloner {
	struct unit *u;
	const struct origin *outermost;
	GHashTable *origins; /* each chain's copy, so that nodes which shared one still do */
};

static const struct origin *origin_extend(struct cloner *c, const struct origin *origin)
{
	if (!c->outermost)
		return origin;
	if (!origin)
		return c->outermost;
	if (!c->origins)
		c->origins = g_hash_table_new(NULL, NULL);

	struct origin *copy = g_hash_table_lookup(c->origins, origin);

	if (!copy) {
		copy = arena_new(c->u->arena, struct origin);
		*copy = *origin;
		copy->use.origin = origin_extend(c, origin->use.origin);
		g_hash_table_insert(c->origins, (void *)origin, copy);
	}
	return copy;
}

static struct expr *expr_copy(struct cloner *c, const struct expr *e)
{
	if (!e)
		return NULL;

	struct expr *copy = arena_new(c->u->arena, struct expr);

	*copy = *e;
	copy->range.origin = origin_extend(c, e->range.origin);
	copy->args = (typeof(copy->args)){ 0 };
	list_each(operand, &e->args)
		list_add(c->u->arena, &copy->args, expr_copy(c, operand));
	return copy;
}

static struct foreach_clause *clause_copy(struct cloner *c, const struct foreach_clause *each)
{
	if (!each)
		return NULL;

	struct foreach_clause *copy = arena_new(c->u->arena, struct foreach_clause);

	list_each(key, &each->keys)
		list_add(c->u->arena, &copy->keys, expr_copy(c, key));
	copy->value = expr_copy(c, each->value);
	copy->limit = expr_copy(c, each->limit);
	copy->order = each->order;
	return copy;
}

static struct stmt *stmt_copy(struct cloner *c, const struct stmt *s)
{
	if (!s)
		return NULL;

	struct stmt *copy = arena_new(c->u->arena, struct stmt);

	*copy = *s;
	copy->range.origin = origin_extend(c, s->range.origin);
	copy->stmts = (typeof(copy->stmts)){ 0 };
	list_each(child, &s->stmts)
		list_add(c->u->arena, &copy->stmts, stmt_copy(c, child));
	copy->init = expr_copy(c, s->init);
	copy->expr = expr_copy(c, s->expr);
	copy->step = expr_copy(c, s->step);
	copy->body = stmt_copy(c, s->body);
	copy->other = stmt_copy(c, s->other);
	copy->each = clause_copy(c, s->each);
	return copy;
}

struct expr *expr_clone(struct unit *u, const struct expr *e, const struct origin *origin)
{
	struct cloner c = { .u = u, .outermost = origin };
	struct expr *copy = expr_copy(&c, e);

	g_clear_pointer(&c.origins, g_hash_table_destroy);
	return copy;
}

struct stmt *stmt_clone(struct unit *u, const struct stmt *s, const struct origin *origin)
{
	struct cloner c = { .u = u, .outermost = origin };
	struct stmt *copy = stmt_copy(&c, s);

	g_clear_pointer(&c.origins, g_hash_table_destroy);
	return copy;
}

void expr_walk(struct expr *e, const struct visitor *visitor)
{
	if (!e || (visitor->before_expr && !visitor->before_expr(e, visitor->data)))
		return;
	list_each(operand, &e->args)
		expr_walk(operand, visitor);
	if (visitor->after_expr)
		visitor->after_expr(e, visitor->data);
}

void stmt_walk_own(struct stmt *s, const struct visitor *visitor)
{
	if (s->each) {
		expr_walk(s->each->value, visitor);
		list_each(key, &s->each->keys)
			expr_walk(key, visitor);
	}
	expr_walk(s->init, visitor);
	expr_walk(s->expr, visitor);
	expr_walk(s->step, visitor);
	if (s->each)
		expr_walk(s->each->limit, visitor);
}

static void stmt_walk_children(struct stmt *s, const struct visitor *visitor)
{
	list_each(child, &s->stmts)
		stmt_walk(child, visitor);
	if (s->kind == STMT_TRY) {
		stmt_walk(s->body, visitor);
		stmt_walk_own(s, visitor);
	} else {
		stmt_walk_own(s, visitor);
		stmt_walk(s->body, visitor);
	}
	stmt_walk(s->other, visitor);
}

void stmt_walk(struct stmt *s, const struct visitor *visitor)
{
	if (!s || (visitor->before_stmt && !visitor->before_stmt(s, visitor->data)))
		return;
	stmt_walk_children(s, visitor);
	if (visitor->after_stmt)
		visitor->after_stmt(s, visitor->data);
}
