/* Statements, but for loops. */
#include "translator/lower/lower.h"

enum {
	/* This many statements may leave their strings behind, which spares a short handler. */
	UNTIDY_STATEMENTS = 4,
	MOST_LIVE_STRINGS = 32,
};

void lower_compaction(struct builder *b, struct value mark, int first)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct value *operands =
		arena_array(b->u->arena, struct value, 1 + b->strings_set.count - first);
	int live = 0;

	operands[0] = mark;
	/* Dropping repeats here keeps the list short for the loops around this one. */
	for (int i = first; i < b->strings_set.count; i++) {
		const struct ir_slot *local = b->strings_set.items[i];

		if (g_hash_table_add(seen, (void *)local)) {
			b->strings_set.items[first + live++] = local;
			operands[live] = slot_value(local);
		}
	}
	b->strings_set.count = first + live;
	if (!live) {
		operate(b, release, mark);
		return;
	}

	struct value crowded = operate(b, crowded, mark);
	struct ir_block outer = block_begin(b);

	ir_add(b, IR_COMPACT, operands, 1 + live);
	block_wrap_if(b, outer, crowded);
}

/* The strings which the statement made, and which no local holds, are freed. */
static void lower_simple(struct builder *b, struct stmt *s)
{
	unsigned scratch_uses = b->scratch_uses;
	int strings_set = b->strings_set.count;

	if (s->kind == STMT_DELETE) {
		lower_locking(b, s->expr);
		lower_delete(b, s->expr);
	} else {
		lower_effects(b, s->expr);
	}
	if (b->scratch_uses == scratch_uses || ++b->scratch_statements <= UNTIDY_STATEMENTS)
		return;
	if (b->strings_set.count == strings_set) {
		struct ir_block code = block_begin(b);
		struct value mark = operate(b, mark);

		block_append(b, code);
		operate(b, release, mark);
	} else if (!b->loops && b->scratch_statements % UNTIDY_STATEMENTS == 0 &&
		   b->strings_set.count <= MOST_LIVE_STRINGS) {
		/* A loop compacts for itself, and its mark has to stay valid. */
		lower_compaction(b, b->mark, 0);
	}
}

/* A part that may not run, after which we know no more about the locks than before. */
static struct ir_block lower_branch(struct builder *b, struct stmt *s)
{
	struct ir_block outer = block_begin(b);
	bool locked = b->locked;

	if (s)
		lower_stmt(b, s);
	b->locked = locked;
	return block_end(b, outer);
}

static void lower_if(struct builder *b, struct stmt *s)
{
	struct value condition = lower_full_expr(b, s->expr);
	struct ir *choice = ir_add(b, IR_IF, &condition, 1);

	choice->body = lower_branch(b, s->body);
	choice->other = lower_branch(b, s->other);
}

static void lower_try(struct builder *b, struct stmt *s)
{
	struct ir_label *caught = label_new(b, "catch"), *on_error = b->on_error;

	lower_locking(b, s->expr);
	b->on_error = caught;
	block_append(b, lower_branch(b, s->body));
	b->on_error = on_error;
	if (!caught->used)
		return;

	struct ir_block outer = block_begin(b);

	attempt(b, s->range, catch);
	if (s->expr) {
		struct value message = operate(b, message);

		/* It may be in the context, where the next error would overwrite it. */
		message.borrowed = true;
		lower_set(b, s->expr, message);
	}
	block_append(b, lower_branch(b, s->other));
	block_wrap_landing(b, outer, caught);
}

static void lower_single(struct builder *b, struct stmt *s)
{
	switch (s->kind) {
	case STMT_EXPR:
	case STMT_DELETE:
		lower_simple(b, s);
		break;
	case STMT_IF:
		lower_if(b, s);
		break;
	case STMT_LOOP:
		lower_loop(b, s);
		break;
	case STMT_FOREACH:
		lower_foreach(b, s);
		break;
	case STMT_TRY:
		lower_try(b, s);
		break;
	case STMT_RETURN:
		lower_return(b, s->expr ? lower_full_expr(b, s->expr) : value_zero(TL_KIND_void),
			     s->range);
		break;
	case STMT_BREAK:
		ir_jump(b, b->on_break);
		break;
	case STMT_CONTINUE:
		ir_jump(b, b->on_continue);
		break;
	case STMT_NEXT:
		if (b->routine->function)
			lower_next_overload(b, s->range);
		else
			ir_jump(b, b->on_return);
		break;
	default:
		g_assert_not_reached();
	}
}

void lower_stmt(struct builder *b, struct stmt *s)
{
	if (s->kind == STMT_BLOCK) {
		list_each(inner, &s->stmts)
			lower_stmt(b, inner);
		return;
	}

	struct ir_block outer = block_begin(b);

	lower_single(b, s);
	block_wrap(b, outer, IR_STATEMENT)->range = s->range;
}
