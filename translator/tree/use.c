#include "translator/tree/use.h"

struct walk {
	use_fn *each;
	void *data;
};

static void expr_visit(struct expr *e, unsigned use, const struct walk *w)
{
	if (!e)
		return;
	for (int i = 0; i < e->args.count; i++) {
		unsigned operand = USE_READ;

		if (i == 0 && e->kind == EXPR_SAMPLE)
			operand = USE_WRITE;
		else if (i == 0 && e->kind == EXPR_ASSIGN)
			operand = USE_WRITE | (e->op == OP_NONE ? 0 : use & USE_READ);
		expr_visit(e->args.items[i], operand, w);
	}
	w->each(e, use, w->data);
}

/* What is evaluated for its effect. A bare variable there still has to exist. */
static void effect_visit(struct expr *e, const struct walk *w)
{
	expr_visit(e, e && e->kind == EXPR_ASSIGN ? 0 : USE_READ, w);
}

void expr_uses(struct expr *e, use_fn *each, void *data)
{
	expr_visit(e, USE_READ, &(struct walk){ each, data });
}

static bool stmt_visit(struct stmt *s, void *data)
{
	const struct walk *w = data;

	effect_visit(s->init, w);
	if (s->kind == STMT_EXPR)
		effect_visit(s->expr, w);
	else if (s->kind == STMT_DELETE)
		expr_visit(s->expr, USE_DELETE, w);
	else
		expr_visit(s->expr, s->kind == STMT_TRY ? USE_RECEIVE : USE_READ, w);
	effect_visit(s->step, w);
	if (s->each) {
		list_each(key, &s->each->keys)
			expr_visit(key, USE_RECEIVE, w);
		expr_visit(s->each->value, USE_RECEIVE, w);
		expr_visit(s->each->limit, USE_READ, w);
	}
	return true;
}

void stmt_own_uses(struct stmt *s, use_fn *each, void *data)
{
	stmt_visit(s, &(struct walk){ each, data });
}

void stmt_uses(struct stmt *s, use_fn *each, void *data)
{
	struct walk w = { each, data };

	stmt_walk(s, &(struct visitor){ .before_stmt = stmt_visit, .data = &w });
}
