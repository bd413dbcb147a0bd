#include "translator/tree/use.h"

#include <string.h>

struct walk {
	use_fn *each;
	void *data;
};

/* What becomes of an expression's value. */
enum fate {
	FATE_STATEMENT,
	FATE_DROPPED, /* by the expression around it */
	FATE_USED,
};

static struct use target_use(const struct expr *e, enum fate fate)
{
	struct expr *operand = e->args.items[1];
	struct use use = { .at = e->args.items[0], .how = USE_SAMPLE };

	if (e->kind == EXPR_SAMPLE)
		return use;
	use.stored = operand;
	/* The result of a plain store is its right side, so using it reads nothing. */
	use.is_consulted = e->op != OP_NONE && fate != FATE_STATEMENT;
	if (e->op == OP_NONE)
		use.how = USE_STORE;
	else if (fate == FATE_USED || (e->op != OP_ADD && e->op != OP_SUBTRACT))
		use.how = USE_READ | USE_UPDATE;
	else if (e->op == OP_ADD && operand->kind == EXPR_NUMBER && operand->number == 1)
		use.how = USE_COUNT;
	else
		use.how = USE_ADD;
	return use;
}

static enum fate operand_fate(const struct expr *e, int index, enum fate fate)
{
	if (e->kind == EXPR_SEQUENCE && index < e->args.count - 1)
		return FATE_DROPPED;
	if (e->kind == EXPR_SEQUENCE || (index && expr_is_choice(e)))
		return fate == FATE_USED ? FATE_USED : FATE_DROPPED;
	return FATE_USED;
}

static struct use use_of(struct expr *e, unsigned how)
{
	return (struct use){ .at = e, .how = how, .is_consulted = how & USE_READ };
}

static void use_visit(struct use use, enum fate fate, const struct walk *w)
{
	const struct expr *e = use.at;

	if (!e)
		return;
	for (int i = 0; i < e->args.count; i++) {
		bool is_target = !i && (e->kind == EXPR_ASSIGN || e->kind == EXPR_SAMPLE);

		use_visit(is_target ? target_use(e, fate) : use_of(e->args.items[i], USE_READ),
			  operand_fate(e, i, fate), w);
		if (e->args.items[i]->kind == EXPR_WILDCARD)
			use.how |= USE_WHOLE;
	}
	if (e->variable && (e->kind == EXPR_TABLE ? 0 : e->args.count) < e->variable->key_count)
		use.how |= USE_WHOLE;
	w->each(&use, w->data);
}

static bool stmt_visit(struct stmt *s, void *w)
{
	unsigned how = s->kind == STMT_DELETE	 ? USE_DELETE
		       : s->kind == STMT_TRY	 ? USE_RECEIVE
		       : s->kind == STMT_FOREACH ? USE_READ | USE_WHOLE
						 : USE_READ;

	use_visit(use_of(s->init, USE_READ), FATE_STATEMENT, w);
	use_visit(use_of(s->expr, how), s->kind == STMT_EXPR ? FATE_STATEMENT : FATE_USED, w);
	use_visit(use_of(s->step, USE_READ), FATE_STATEMENT, w);
	if (s->each) {
		use_visit(use_of(s->each->limit, USE_READ), FATE_USED, w);
		list_each(key, &s->each->keys)
			use_visit(use_of(key, USE_RECEIVE), FATE_USED, w);
		use_visit(use_of(s->each->value, USE_RECEIVE), FATE_USED, w);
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

struct write_search {
	enum expr_kind kind;
	const char *name;
	bool found;
};

static void write_note(const struct use *use, void *data)
{
	struct write_search *search = data;

	search->found |= use->how & USE_WRITES && use->at->kind == search->kind &&
			 !strcmp(use->at->text, search->name);
}

bool stmt_writes(struct stmt *s, enum expr_kind kind, const char *name)
{
	struct write_search search = { kind, name, false };

	stmt_uses(s, write_note, &search);
	return search.found;
}

struct variable *use_written(const struct use *use)
{
	return use->how & USE_WRITES && use->at->kind == EXPR_VARIABLE ? use->at->variable : NULL;
}

enum effect expr_own_effect(const struct expr *e)
{
	switch (e->kind) {
	case EXPR_NUMBER:
	case EXPR_STRING:
	case EXPR_VARIABLE:
	case EXPR_UNARY:
	case EXPR_BINARY:
	case EXPR_ARGUMENT:
	case EXPR_LOAD:
	case EXPR_INVALID:
		return EFFECT_NONE;
	case EXPR_ASSIGN:
	case EXPR_SAMPLE:
		return e->args.items[0]->kind == EXPR_VARIABLE ? EFFECT_VARIABLE : EFFECT_OTHER;
	case EXPR_CALL:
		return e->function ? EFFECT_CALLEE : EFFECT_OTHER;
	case EXPR_PRINT:
		return e->type == TYPE_VOID ? EFFECT_OTHER : EFFECT_DOUBTFUL;
	case EXPR_EMBEDDED:
		return e->c_words & C_WORD_PURE ? EFFECT_DOUBTFUL : EFFECT_OTHER;
	case EXPR_TABLE:
	case EXPR_STORE:
	case EXPR_MATCH:
		return EFFECT_OTHER;
	default:
		return EFFECT_DOUBTFUL;
	}
}

bool expr_is_choice(const struct expr *e)
{
	return e->kind == EXPR_TERNARY ||
	       (e->kind == EXPR_BINARY && (e->op == OP_AND || e->op == OP_OR));
}
