/*
 * Types that follow a pointer. A variable or a function has the type of the pointers that it is
 * given, wherever in the script that happens, and numbers with no type do not count.
 */
#include "translator/variables/reduction.h"

struct use {
	struct expr *expr;
	const struct ctype **slot;
	const char *name;
};

struct flow {
	GHashTable *conflicts; /* from the `ctype` member of a variable or function to a rival */
	GHashTable *mixed;     /* those members, where plain numbers are put too */
	GArray *uses;
};

struct flow *flow_create(struct arena *arena)
{
	return arena_make(arena, struct flow, arena_table(arena), arena_table(arena),
			  arena_vector(arena, sizeof(struct use)));
}

/* What a reduced expression may point to, and whether that is in doubt. */
struct guess {
	const struct ctype *type, *rival;
	bool is_mixed; /* it may be a number that was worked out */
};

static struct guess guess_merge(struct guess a, struct guess b)
{
	a.is_mixed = b.is_mixed = a.is_mixed || b.is_mixed;
	if (!a.type)
		return b;
	if (b.type && !a.rival)
		a.rival = ctype_compatible(a.type, b.type) ? b.rival : b.type;
	return a;
}

static struct guess slot_guess(struct reduction *r, struct expr *e, const struct ctype **slot,
			       bool commit)
{
	struct use use = { e, slot, e->text };

	if (commit && *slot)
		g_array_append_val(r->flow->uses, use);
	return (struct guess){ *slot, g_hash_table_lookup(r->flow->conflicts, (void *)slot),
			       g_hash_table_contains(r->flow->mixed, (void *)slot) };
}

static struct guess expr_guess(struct reduction *r, struct expr *e, bool commit)
{
	struct expr **args = e->args.items;

	if (e->ctype)
		return (struct guess){ .type = e->ctype };
	if (e->kind == EXPR_VARIABLE && e->variable && (e->variable->is_global || !e->args.count))
		return slot_guess(r, e, &e->variable->ctype, commit);
	if (e->kind == EXPR_CALL && e->function) {
		struct guess guess = slot_guess(r, e, &e->function->ctype, commit);

		guess.is_mixed |= !e->function->body;
		return guess;
	}
	if (e->kind == EXPR_TERNARY)
		return guess_merge(expr_guess(r, args[1], commit), expr_guess(r, args[2], commit));
	if (e->kind == EXPR_SEQUENCE || (e->kind == EXPR_ASSIGN && e->op == OP_NONE))
		return expr_guess(r, args[e->args.count - 1], commit);
	return (struct guess){ .is_mixed = e->kind != EXPR_NUMBER && !expr_is_pending(e) };
}

static void slot_note(struct reduction *r, const struct ctype **slot, struct expr *value)
{
	struct guess given = expr_guess(r, value, false), all;
	bool is_typed = given.type && given.type->kind == CTYPE_POINTER &&
			given.type->target->kind != CTYPE_VOID;

	if (given.is_mixed || (given.type && !is_typed))
		r->changes += g_hash_table_add(r->flow->mixed, (void *)slot);
	if (!is_typed)
		return;
	all = guess_merge((struct guess){ .type = *slot }, given);
	r->changes += !*slot;
	*slot = all.type;
	if (all.rival && !g_hash_table_contains(r->flow->conflicts, (void *)slot)) {
		g_hash_table_insert(r->flow->conflicts, (void *)slot, (void *)all.rival);
		r->changes++;
	}
}

void flow_note_expr(struct reduction *r, struct expr *e)
{
	struct expr **args = e->args.items;

	if (e->kind == EXPR_ASSIGN && e->op == OP_NONE && args[0]->kind == EXPR_VARIABLE &&
	    args[0]->variable)
		slot_note(r, &args[0]->variable->ctype, args[1]);
	else if (e->kind == EXPR_ASSIGN && args[0]->kind == EXPR_VARIABLE && args[0]->variable)
		slot_note(r, &args[0]->variable->ctype, e);
	/* A library's callers know nothing of each other, so its parameters take no types. */
	if (e->kind != EXPR_CALL || !e->function || !e->function->range.source ||
	    e->function->range.source->trusted)
		return;
	for (int i = 0; i < e->args.count && i < e->function->parameters.count; i++)
		slot_note(r, &e->function->parameters.items[i]->ctype, args[i]);
}

void flow_note_return(struct reduction *r, struct expr *value)
{
	if (r->function && value)
		slot_note(r, &r->function->ctype, value);
}

static struct expr *conflict_report(struct unit *u, struct range range, const char *subject,
				    struct guess guess)
{
	return expr_invalid(u, range, "%s may be %s or %s; use @cast to say which", subject,
			    guess.type->name, guess.rival->name);
}

const struct ctype *flow_type(struct reduction *r, struct expr *e)
{
	struct guess guess = expr_guess(r, e, true);

	if (guess.rival && e->kind == EXPR_TERNARY)
		*e = *conflict_report(r->u, e->range, "this pointer", guess);
	return guess.type;
}

const struct ctype *flow_peek(struct reduction *r, struct expr *e)
{
	struct guess guess = expr_guess(r, e, false);

	while (e->kind == EXPR_SEQUENCE && !e->ctype)
		e = e->args.items[e->args.count - 1];
	return e->ctype || (r->last_round && !guess.is_mixed) ? guess.type : NULL;
}

void flow_check(struct reduction *r)
{
	for (unsigned i = 0; i < r->flow->uses->len; i++) {
		const struct use *use = &g_array_index(r->flow->uses, struct use, i);
		struct guess guess = slot_guess(r, use->expr, use->slot, false);

		if (guess.rival)
			*use->expr = *conflict_report(r->u, use->expr->range,
						      arena_printf(r->u->arena, "'%s'", use->name),
						      guess);
	}
}
