/* The grammar's actions for expressions and statements. */
#include "translator/front/nodes.h"
#include "translator/tree/spelling.h"
#include "translator/tree/tree.h"

#include <string.h>

struct loop_variable {
	struct expr *variable;
	bool sorted, descending;
};

struct expr *expr_named(struct parser *p, enum expr_kind kind, struct range range, const char *name)
{
	return arena_make(p->u->arena, struct expr, kind, .range = range, .text = name);
}

void variable_name_check(struct parser *p, struct range range, const char *name)
{
	if (!strcmp(name, type_spellings[TYPE_LONG]) || !strcmp(name, type_spellings[TYPE_STRING]))
		diag_error(p->u, range,
			   "'%s' is a type, so it cannot name a variable; a type follows "
			   "a parameter, as in 'n:%s', and is otherwise inferred",
			   name, name);
}

struct expr *variable_use(struct parser *p, struct range range, const char *name)
{
	variable_name_check(p, range, name);
	return expr_named(p, EXPR_VARIABLE, range, name);
}

struct expr *operand_add(struct parser *p, struct expr *list, struct expr *operand)
{
	if (!list)
		list = expr_new(p->u, EXPR_SEQUENCE, operand->range);
	list_add(p->u->arena, &list->args, operand);
	return list;
}

struct expr *operands_append(struct parser *p, struct expr *list, const struct expr *more)
{
	list_each(operand, &more->args)
		list_add(p->u->arena, &list->args, operand);
	return list;
}

struct expr *call_new(struct expr *list, enum expr_kind kind, struct range range, const char *name)
{
	list->kind = kind;
	list->range = range;
	list->text = name;
	return list;
}

struct expr *index_new(struct parser *p, struct range range, struct expr *base, struct expr *keys)
{
	if (base->kind == EXPR_VARIABLE) {
		base->range = range;
		return operands_append(p, base, keys);
	}
	if (keys->args.count > 1)
		diag_error(p->u, range, "only a global array can have several keys");
	return expr_make(p->u, EXPR_INDEX, range, base, keys->args.items[0], NULL);
}

struct expr *in_new(struct parser *p, struct range range, struct expr *keys, struct expr *array)
{
	if (array->kind == EXPR_VARIABLE)
		return expr_make(p->u, EXPR_IN, range, operands_append(p, array, keys), NULL);
	if (keys->args.count > 1)
		diag_error(p->u, range, "only a global array can have several keys");
	return expr_make(p->u, EXPR_IN_RANGE, range, array, keys->args.items[0], NULL);
}

struct expr *pretty_new(struct parser *p, struct range range, struct expr *e, const char *dollars)
{
	struct expr *pretty = expr_make(p->u, EXPR_PRETTY, range, e, NULL);

	pretty->number = (int64_t)strlen(dollars);
	return pretty;
}

struct expr *target_new(struct parser *p, struct range range, struct expr *base, const char *name)
{
	const char *begin = base ? name : name + 1, *end = begin + strlen(begin);

	while (end[-1] == '$')
		end--;

	struct expr *e = expr_make(p->u, base ? EXPR_MEMBER : EXPR_TARGET, range, base, NULL);

	e->text = arena_strndup(p->u->arena, begin, end - begin);
	return *end ? pretty_new(p, range, e, end) : e;
}

/* Only a function can have accessors, so an expression that asks for them becomes one. */
static struct expr *embedded_lift(struct parser *p, const struct expr *e)
{
	struct arena *arena = p->u->arena;
	const char *name = arena_printf(arena, "__embedded_%d", p->file->functions.count);
	struct function *f = arena_new(arena, struct function);

	function_add_embedded(p, function_name(f, e->range, name, e->type, true, 0), e->range,
			      e->text);
	f->embedded = arena_printf(arena, "STAP_RETURN((%s\n));", e->text);
	return expr_named(p, EXPR_CALL, e->range, name);
}

struct expr *embedded_new(struct parser *p, struct range range, const char *code)
{
	struct expr *e = expr_named(p, EXPR_EMBEDDED, range, code);
	struct pragmas pragmas = { 0 };

	e->c_words = c_words_scan(p->u, code, range, &pragmas);
	e->type = e->c_words & C_WORD_STRING ? TYPE_STRING : TYPE_LONG;
	return pragmas.list.count ? embedded_lift(p, e) : e;
}

struct expr *unary_new(struct parser *p, struct range range, enum op op, struct expr *operand)
{
	/* So that a negative number is a literal wherever one is required. */
	if (op == OP_NEGATE && operand->kind == EXPR_NUMBER)
		return expr_number(p->u, range, (int64_t)(0 - (uint64_t)operand->number));

	struct expr *e = expr_make(p->u, EXPR_UNARY, range, operand, NULL);

	e->op = op;
	return e;
}

struct expr *binary_new(struct parser *p, struct range range, struct expr *left, enum op op,
			struct expr *right)
{
	struct expr *e = expr_make(p->u, EXPR_BINARY, range, left, right, NULL);

	e->op = op;
	return e;
}

struct expr *assign_new(struct parser *p, struct range range, struct expr *left, enum op op,
			struct expr *right)
{
	struct expr *e = binary_new(p, range, left, op, right);

	e->kind = EXPR_ASSIGN;
	return e;
}

struct expr *step_new(struct parser *p, struct range range, struct expr *operand, enum op op,
		      enum step step)
{
	struct expr *e = assign_new(p, range, operand, op, expr_number(p->u, range, 1));

	e->step = step;
	return e;
}

struct expr *match_new(struct parser *p, struct range range, struct expr *subject, enum op op,
		       const char *pattern)
{
	struct expr *e = expr_make(p->u, EXPR_MATCH, range, subject, NULL);

	e->text = pattern;
	return op == OP_NOT ? unary_new(p, range, op, e) : e;
}

struct stmt *stmt_make(struct parser *p, enum stmt_kind kind, struct range range, struct expr *e,
		       struct stmt *body, struct stmt *other)
{
	return arena_make(p->u->arena, struct stmt, kind, range, .expr = e, .body = body,
			  .other = other);
}

struct stmt *block_add(struct parser *p, struct stmt *block, struct stmt *s)
{
	if (s->kind != STMT_BLOCK || s->stmts.count)
		list_add(p->u->arena, &block->stmts, s);
	return block;
}

struct stmt *delete_new(struct parser *p, struct range range, struct expr *e)
{
	if (e->kind != EXPR_VARIABLE)
		diag_error(p->u, e->range, "only a variable, an array or its rows can be deleted");
	return stmt_make(p, STMT_DELETE, range, e, NULL, NULL);
}

struct loop_variable *loop_variable_new(struct parser *p, struct range range, const char *name,
					bool sorted, bool descending)
{
	return arena_make(p->u->arena, struct loop_variable, variable_use(p, range, name), sorted,
			  descending);
}

static void foreach_order(struct parser *p, struct stmt *loop, struct range range, int column,
			  bool descending)
{
	if (loop->each->order.column != TL_UNSORTED)
		diag_error(p->u, range, "a foreach sorts by one thing; keep a single '+' or '-'");
	loop->each->order = (struct tl_order){ (s8)column, descending, TL_COUNT };
}

struct stmt *foreach_key(struct parser *p, struct stmt *loop, const struct loop_variable *key)
{
	if (!loop) {
		loop = stmt_new(p->u, STMT_FOREACH, key->variable->range);
		loop->each = arena_new(p->u->arena, struct foreach_clause);
	}
	list_add(p->u->arena, &loop->each->keys, key->variable);
	if (loop->each->keys.count == TL_MAX_KEYS + 1)
		diag_error(p->u, key->variable->range, "an array has at most %d keys", TL_MAX_KEYS);
	if (key->sorted)
		foreach_order(p, loop, key->variable->range, loop->each->keys.count,
			      key->descending);
	return loop;
}

struct stmt *foreach_value(struct parser *p, struct stmt *loop, const struct loop_variable *value)
{
	loop->each->value = value->variable;
	if (value->sorted)
		foreach_order(p, loop, value->variable->range, TL_BY_VALUE, value->descending);
	return loop;
}

struct stmt *foreach_sort(struct parser *p, struct stmt *loop, struct expr *array,
			  struct range range, const char *extractor, bool descending)
{
	int index = extractor ? spelling_find(extractor_spellings, extractor + 1) : TL_COUNT;

	if (index < 0 || index == TL_PERCENTILE)
		diag_error(p->u, range,
			   "a foreach sorts by @count, @sum, @min, @max, @avg or @variance");
	foreach_order(p, loop, range, TL_BY_VALUE, descending);
	loop->each->order.extractor = index;
	loop->expr = array;
	return loop;
}
