/*
 * An alias sets its variables before the handler has decided whether it wants the event. This moves
 * each of a library's assignments down to the tests that lead to its use, so that
 * `if (pid() == target()) println(argstr)` costs other processes nothing. An assignment passes
 * nothing that has an effect, so one that fails still loses the whole event.
 */
#include "translator/place/plan.h"
#include "translator/tree/tree.h"

enum {
	MOST_DELAYED = 64, /* of one handler's statements */
};

/* The statement that is being moved. Its locals bear its mark. */
struct delay {
	struct unit *u;
	struct stmt *moved;
	unsigned mark;
	bool sets_any, sets_number;
	bool is_met; /* by the code that was last looked at */
};

static bool is_anchor(const struct expr *e)
{
	return expr_acts(e) || expr_deeds(e) & (DOES_USE_GLOBAL | TRAIT_STATE | TRAIT_VARIES);
}

static bool is_exit(const struct stmt *s)
{
	return s->kind == STMT_NEXT;
}

static bool uses_global(const struct expr *e)
{
	return expr_deeds(e) & DOES_USE_GLOBAL;
}

static void mark_use(const struct use *use, void *data)
{
	struct delay *d = data;
	const struct variable *local = use->at->variable;

	if (use->at->kind != EXPR_VARIABLE)
		return;
	local->plan->used_mark = d->mark;
	if (!(use->how & USE_WRITES))
		return;
	local->plan->set_mark = d->mark;
	d->sets_any = true;
	d->sets_number |= local->type == TYPE_LONG;
}

static void meet_use(const struct use *use, void *data)
{
	struct delay *d = data;
	const struct variable *v = use->at->variable;

	if (use->at->kind == EXPR_VARIABLE)
		d->is_met |= v->plan->set_mark == d->mark ||
			     (use->how & USE_WRITES && v->plan->used_mark == d->mark);
}

/* Whether `s`, which may be NULL, uses what the moved statement sets, or sets what it uses. */
static bool meets(struct delay *d, struct stmt *s)
{
	d->is_met = false;
	stmt_uses(s, meet_use, d);
	return d->is_met;
}

/* A number may be the key of a stripe, which has to be known before any global is used. */
static bool passes_locks(const struct delay *d, struct stmt *s)
{
	return !d->sets_number || !stmt_any_expr(s, uses_global);
}

static bool may_pass(struct delay *d, struct stmt *s)
{
	return !meets(d, s) && !stmt_acts(s) && passes_locks(d, s);
}

static void block_insert(struct unit *u, struct stmt *block, int at, struct stmt *s)
{
	list_add(u->arena, &block->stmts, s);
	for (int i = block->stmts.count - 1; i > at; i--)
		block->stmts.items[i] = block->stmts.items[i - 1];
	block->stmts.items[at] = s;
}

/* Makes two statements of `if (a && b) s` or of `if (a || b) next`. */
static bool test_split(struct unit *u, struct stmt *block, int at)
{
	struct stmt *first = block->stmts.items[at], *second;
	const struct expr *test = first->expr;

	if (first->other || test->kind != EXPR_BINARY)
		return false;
	stmt_flatten(u, first->body);
	if (test->op != OP_AND && (test->op != OP_OR || first->body->stmts.count != 1 ||
				   !is_exit(first->body->stmts.items[0])))
		return false;
	second = arena_copy(u->arena, first);
	first->expr = test->args.items[0];
	second->expr = test->args.items[1];
	if (test->op == OP_AND) {
		first->body = second;
	} else {
		second->body = stmt_clone(u, first->body, NULL);
		block_insert(u, block, at + 1, second);
	}
	return true;
}

/* The one branch of an `if` that has all the rest of the block's need for the moved statement. */
static struct stmt *branch_in_need(struct delay *d, const struct stmt *block, int at)
{
	struct stmt *choice = block->stmts.items[at];

	for (int i = at + 1; i < block->stmts.count; i++)
		if (meets(d, block->stmts.items[i]))
			return NULL;
	if (!meets(d, choice->other))
		return choice->body;
	return !meets(d, choice->body) && passes_locks(d, choice->body) ? choice->other : NULL;
}

/* Puts the moved statement into the block, at `at` or later. */
static void delay_into(struct delay *d, struct stmt *block, int at)
{
	int best = at;

	while (at < block->stmts.count) {
		struct stmt *s = block->stmts.items[at], *branch;

		if (may_pass(d, s)) {
			at++;
			best = stmt_any(s, is_exit) ? at : best;
			continue;
		}
		if (s->kind != STMT_IF)
			break;
		if (!may_pass(d, &(struct stmt){ .kind = STMT_EXPR, .expr = s->expr })) {
			if (test_split(d->u, block, at))
				continue;
			break;
		}
		branch = branch_in_need(d, block, at);
		if (!branch)
			break;
		stmt_flatten(d->u, branch);
		return delay_into(d, branch, 0);
	}
	block_insert(d->u, block, best, d->moved);
}

static bool may_move(struct stmt *s)
{
	return !range_is_users(s->range) && !stmt_acts(s) && !stmt_any(s, is_exit) &&
	       !stmt_any_expr(s, is_anchor);
}

static bool is_choice(const struct stmt *s)
{
	return s->kind == STMT_IF;
}

void assignments_delay(struct unit *u, struct routine *handler)
{
	struct stmt *block = handler->body;

	if (!stmt_any(block, is_choice))
		return;
	stmt_flatten(u, block);
	/* From the last, so that each can follow those that use it. */
	for (int at = MIN(block->stmts.count, MOST_DELAYED); at--;) {
		struct delay d = { u, block->stmts.items[at], .mark = ++u->plan->marks };

		if (!may_move(d.moved))
			continue;
		stmt_uses(d.moved, mark_use, &d);
		if (!d.sets_any)
			continue;
		list_keep(s, &block->stmts, s != d.moved);
		delay_into(&d, block, at);
	}
}
