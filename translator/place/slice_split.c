/*
 * Makes two programs of a sliced report. Its step has only what is kept. The report keeps all, but
 * it must go the way that the step went. So whatever could give another result a second time, such
 * as a clock or the kernel's memory, is *noted*: the step sends its result, and the report recalls
 * that. The functions that the slice calls are copied for each of the two.
 */
#include "translator/place/slice.h"
#include "translator/tree/tree.h"

struct splitter {
	struct unit *u;
	GHashTable *copies; /* of functions, for the side that is being made */
	bool has_notes;
};

static bool expr_varies(const struct expr *e)
{
	if (e->kind == EXPR_CALL)
		return !e->function->body &&
		       (e->function->plan->deeds & (TRAIT_KERNEL | TRAIT_TASK) ||
			e->function->traits & TRAIT_VARIES);
	return expr_own_deeds(e) & TRAIT_KERNEL;
}

static void expr_redirect(struct expr *e, void *data)
{
	struct splitter *s = data;

	if (!(e->sliced & SLICED_KEPT))
		return;
	e->noted = expr_varies(e);
	s->has_notes |= e->noted;
	if (e->kind == EXPR_CALL && e->function->body)
		e->function = g_hash_table_lookup(s->copies, e->function);
}

static struct expr *expr_trim(struct unit *u, struct expr *e);

static void sequence_add(struct unit *u, struct expr *sequence, struct expr *part)
{
	if (part)
		list_add(u->arena, &sequence->args, part);
}

/* An operand whose value is not needed still has to give one. */
static struct expr *expr_stand_in(struct unit *u, struct expr *e, enum type type)
{
	struct expr *effects = expr_trim(u, e), *sequence = expr_new(u, EXPR_SEQUENCE, e->range);

	if (e->sliced & SLICED_VALUE)
		return effects;
	sequence_add(u, sequence, effects);
	sequence_add(u, sequence,
		     type == TYPE_STRING ? expr_string(u, e->range, "")
					 : expr_number(u, e->range, 0));
	sequence->type = type == TYPE_STRING ? type : TYPE_LONG;
	return sequence;
}

/* What is kept of the operands of a node that is not, or NULL. */
static struct expr *operands_trim(struct unit *u, const struct expr *e)
{
	struct expr *sequence = expr_new(u, EXPR_SEQUENCE, e->range);

	list_each(operand, &e->args)
		sequence_add(u, sequence, expr_trim(u, operand));
	sequence->type = e->sliced & SLICED_VALUE ? e->type : TYPE_VOID;
	return sequence->args.count ? sequence : NULL;
}

/* Leaves only what is kept, in place. NULL if that is nothing. */
static struct expr *expr_trim(struct unit *u, struct expr *e)
{
	if (!e || !(e->sliced & SLICED_KEPT))
		return e ? operands_trim(u, e) : NULL;
	if (e->kind == EXPR_TERNARY && !(e->sliced & SLICED_VALUE))
		e->type = TYPE_VOID;
	for (int i = 0; i < e->args.count; i++) {
		struct expr *operand = e->args.items[i];

		if (operand->kind == EXPR_VARIABLE && operand->sliced & SLICED_KEPT)
			expr_trim(u, operand);
		else
			e->args.items[i] = expr_stand_in(u, operand, operand->type);
	}
	return e;
}

static void block_add(struct unit *u, struct stmt *block, struct expr *e)
{
	if (e)
		list_add(u->arena, &block->stmts, stmt_of(u, STMT_EXPR, e->range, e));
}

/* A statement that is not kept may still start with something that is. */
static struct stmt *stmt_dissolve(struct unit *u, struct stmt *st)
{
	struct stmt *block = stmt_new(u, STMT_BLOCK, st->range);

	block_add(u, block, expr_trim(u, st->init));
	block_add(u, block, expr_trim(u, st->each ? st->each->limit : NULL));
	block_add(u, block, expr_trim(u, st->expr));
	return block;
}

static struct stmt *stmt_trim(struct unit *u, struct stmt *st)
{
	if (!st)
		return NULL;
	if (!st->sliced && st->kind != STMT_BLOCK)
		return stmt_dissolve(u, st);
	if (st->kind == STMT_RETURN && st->expr && !(st->expr->sliced & SLICED_VALUE)) {
		struct stmt *block = stmt_dissolve(u, st);

		st->expr = NULL;
		list_add(u->arena, &block->stmts, st);
		return block;
	}
	for (int i = 0; i < st->stmts.count; i++)
		st->stmts.items[i] = stmt_trim(u, st->stmts.items[i]);
	st->init = expr_trim(u, st->init);
	st->expr = expr_trim(u, st->expr);
	st->step = expr_trim(u, st->step);
	st->body = stmt_trim(u, st->body);
	st->other = stmt_trim(u, st->other);
	if (st->each)
		st->each->limit = expr_trim(u, st->each->limit);
	return st;
}

static struct stmt *body_prepare(struct splitter *s, struct stmt *body, bool trims)
{
	stmt_walk(body, &(struct visitor){ .after_expr = expr_redirect, .data = s });
	return trims ? stmt_trim(s->u, body) : body;
}

static void functions_copy(struct splitter *s, const struct slice *slice, bool trims)
{
	struct unit *u = s->u;

	list_each(r, &slice->functions) {
		struct function *copy = arena_copy(u->arena, r->function);

		copy->callers = (typeof(copy->callers)){ 0 };
		copy->plan = arena_new(u->arena, struct routine);
		g_hash_table_insert(s->copies, r->function, copy);
	}
	list_each(r, &slice->functions) {
		struct function *copy = g_hash_table_lookup(s->copies, r->function);

		copy->body = body_prepare(s, stmt_clone(u, r->body, NULL), trims);
		copy->next_overload = g_hash_table_lookup(s->copies, copy->next_overload);
		survey_copy(u, copy, r);
		copy->plan->in_step = trims;
	}
}

void slice_split(struct unit *u, const struct slice *slice)
{
	g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
	struct routine *report = slice->report, *step = arena_new(u->arena, struct routine);
	struct splitter s = { .u = u, .copies = copies };

	functions_copy(&s, slice, true);
	*step = (struct routine){ .probe = report->probe, .kind = HANDLER_STEP, .in_step = true };
	step->body = body_prepare(&s, stmt_clone(u, report->body, NULL), true);
	survey_step(u, step);
	report->step = step;
	if (!s.has_notes)
		return;
	functions_copy(&s, slice, false);
	body_prepare(&s, report->body, false);
	survey_callees(u, report);
}
