/* What the grammar cannot say about a finished tree: its depth, and where a * may stand. */
#include "translator/front/nodes.h"
#include "translator/tree/tree.h"

struct checker {
	struct parser *p;
	int depth;
	bool too_deep;
	const struct expr *slice; /* the variable about to be visited, if its keys may be * */
};

static bool checker_enter(struct checker *c, struct range range)
{
	if (c->depth == MAX_TREE_DEPTH && !c->too_deep) {
		diag_error(
			c->p->u, range,
			"this nests more than %d levels deep, counting each operator and 'else'; "
			"split it up",
			MAX_TREE_DEPTH);
		c->too_deep = true;
	}
	c->depth++;
	return !c->too_deep;
}

static bool expr_enter(struct expr *e, void *data)
{
	struct checker *c = data;

	list_each(key, &e->args)
		if (key->kind == EXPR_WILDCARD && e != c->slice)
			diag_error(c->p->u, key->range,
				   "'*' stands for any key only with 'in', 'delete' and 'foreach'");
	if (e->kind == EXPR_IN)
		c->slice = e->args.items[0];
	return checker_enter(c, e->range);
}

static void expr_leave(struct expr *e G_GNUC_UNUSED, void *data)
{
	((struct checker *)data)->depth--;
}

static bool stmt_enter(struct stmt *s, void *data)
{
	struct checker *c = data;

	if (s->kind == STMT_DELETE || s->kind == STMT_FOREACH)
		c->slice = s->expr;
	return checker_enter(c, s->range);
}

static void stmt_leave(struct stmt *s G_GNUC_UNUSED, void *data)
{
	((struct checker *)data)->depth--;
}

void stmt_check(struct parser *p, struct stmt *s)
{
	struct checker c = { .p = p };

	stmt_walk(s, &(struct visitor){ stmt_enter, stmt_leave, expr_enter, expr_leave, &c });
}

bool expr_check(struct parser *p, struct expr *e)
{
	struct checker c = { .p = p };

	expr_walk(e, &(struct visitor){ NULL, NULL, expr_enter, expr_leave, &c });
	return !c.too_deep;
}
