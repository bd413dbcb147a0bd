#include "translator/tree/tree.h"
#include "translator/tree/unit.h"

struct expr *expr_new(struct unit *u, enum expr_kind kind, struct range range)
{
	return arena_make(u->arena, struct expr, .kind = kind, .range = range);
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
	return arena_make(u->arena, struct expr, EXPR_NUMBER, TYPE_LONG, .range = range,
			  .number = number);
}

struct expr *expr_string(struct unit *u, struct range range, const char *text)
{
	return arena_make(u->arena, struct expr, EXPR_STRING, TYPE_STRING, .range = range,
			  .text = text);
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
	return arena_make(u->arena, struct expr, EXPR_VARIABLE, variable->type, .range = range,
			  .text = variable->name, .variable = variable);
}

void expr_wrap(struct unit *u, struct expr *e, enum expr_kind kind)
{
	*e = *expr_make(u, kind, e->range, arena_copy(u->arena, e), NULL);
}

struct format_piece *format_piece_add(struct unit *u, struct expr *print, char conversion)
{
	struct format_piece *piece = arena_make(u->arena, struct format_piece, conversion, 0,
						FORMAT_ABSENT, FORMAT_ABSENT, "");

	list_add(u->arena, &print->format->pieces, piece);
	return piece;
}

int piece_argument_count(const struct format_piece *piece)
{
	return !!piece->conversion + (piece->width == FORMAT_STAR) +
	       (piece->precision == FORMAT_STAR);
}

struct stmt *stmt_new(struct unit *u, enum stmt_kind kind, struct range range)
{
	return stmt_of(u, kind, range, NULL);
}

struct stmt *stmt_of(struct unit *u, enum stmt_kind kind, struct range range, struct expr *e)
{
	return arena_make(u->arena, struct stmt, kind, range, .expr = e);
}

static void block_gather(struct unit *u, struct stmt *block, struct stmt *s)
{
	if (s->kind != STMT_BLOCK)
		return list_add(u->arena, &block->stmts, s);
	list_each(inner, &s->stmts)
		block_gather(u, block, inner);
}

void stmt_flatten(struct unit *u, struct stmt *s)
{
	struct stmt *whole = arena_copy(u->arena, s);

	*s = (struct stmt){ .kind = STMT_BLOCK, .range = s->range };
	block_gather(u, s, whole);
}

struct expr *function_sole_result(const struct function *function)
{
	const struct stmt *s = function->body;

	while (s->kind == STMT_BLOCK && s->stmts.count == 1)
		s = s->stmts.items[0];
	return s->kind == STMT_RETURN ? s->expr : NULL;
}

struct variable *local_add(struct unit *u, variable_list *locals, const char *name,
			   struct range range)
{
	struct variable *local =
		arena_make(u->arena, struct variable, .name = name, .range = range);

	list_add(u->arena, locals, local);
	return local;
}

struct variable *function_add_parameter(struct unit *u, struct function *function, const char *name)
{
	struct variable *parameter = local_add(u, &function->parameters, name, function->range);

	parameter->is_synthetic = true;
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
		copy = arena_copy(c->u->arena, origin);
		copy->use.origin = origin_extend(c, origin->use.origin);
		g_hash_table_insert(c->origins, (void *)origin, copy);
	}
	return copy;
}

static struct expr *expr_copy(struct cloner *c, const struct expr *e)
{
	if (!e)
		return NULL;

	struct expr *copy = arena_copy(c->u->arena, e);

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

	struct stmt *copy = arena_copy(c->u->arena, s);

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

void stmt_walk(struct stmt *s, const struct visitor *visitor)
{
	if (!s || (visitor->before_stmt && !visitor->before_stmt(s, visitor->data)))
		return;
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
	if (visitor->after_stmt)
		visitor->after_stmt(s, visitor->data);
}

bool expr_any(struct expr *e, bool (*test)(const struct expr *e))
{
	for (int i = 0; e && i < e->args.count; i++)
		if (expr_any(e->args.items[i], test))
			return true;
	return e && test(e);
}

struct search {
	bool (*test)(const struct expr *e);
	bool found;
};

static void expr_try(struct expr *e, void *data)
{
	struct search *search = data;

	search->found = search->found || search->test(e);
}

bool stmt_any_expr(struct stmt *s, bool (*test)(const struct expr *e))
{
	struct search search = { test, false };

	stmt_walk(s, &(struct visitor){ .after_expr = expr_try, .data = &search });
	return search.found;
}

bool stmt_any(struct stmt *s, bool (*test)(const struct stmt *s))
{
	for (int i = 0; s && i < s->stmts.count; i++)
		if (stmt_any(s->stmts.items[i], test))
			return true;
	return s && (test(s) || stmt_any(s->body, test) || stmt_any(s->other, test));
}

bool op_holds(enum op op, int order)
{
	if (order < 0)
		return op == OP_NOT_EQUAL || op == OP_LESS || op == OP_LESS_EQUAL;
	if (order > 0)
		return op == OP_NOT_EQUAL || op == OP_GREATER || op == OP_GREATER_EQUAL;
	return op == OP_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL;
}
