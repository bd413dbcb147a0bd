/* How code uses its variables, and what else it may do. */
#ifndef TRANSLATOR_TREE_USE_H
#define TRANSLATOR_TREE_USE_H

#include "translator/tree/tree.h"

enum use_kind {
	USE_READ = 1 << 0,
	USE_COUNT = 1 << 1, /* the four folds, each with its result unused: adding 1, */
	USE_ADD = 1 << 2,   /* adding or subtracting anything else, */
	USE_STORE = 1 << 3,
	USE_SAMPLE = 1 << 4,
	USE_UPDATE = 1 << 5, /* any other assignment */
	USE_DELETE = 1 << 6,
	USE_RECEIVE = 1 << 7, /* from foreach or catch */
	USE_WHOLE = 1 << 8,   /* not of one row, but of a slice or of all */
	USE_FOLDS = USE_COUNT | USE_ADD | USE_STORE | USE_SAMPLE,
	USE_ASSIGNS = USE_FOLDS | USE_UPDATE,
	USE_CHANGE = USE_UPDATE | USE_DELETE | USE_RECEIVE, /* the writes that do not merge */
	USE_WRITES = USE_FOLDS | USE_CHANGE,
};

/* One mention of a variable. */
struct use {
	struct expr *at; /* has the variable, and the keys as its operands */
	unsigned how;
	struct expr *stored; /* the right side of an assignment */
	/* The script, as written, takes its value: `ok && n++` does, and `n *= 2` alone does not.
	 */
	bool is_consulted;
	bool in_loop, in_try; /* of its own routine, once it has been surveyed */
};

/* Called for every expression, after its operands. One that is no variable counts as read. */
typedef void use_fn(const struct use *use, void *data);

/* The statement's own expressions, without those of the statements inside it. */
void stmt_own_uses(struct stmt *s, use_fn *each, void *data);
void stmt_uses(struct stmt *s, use_fn *each, void *data);
/* Whether it writes a variable or a $variable of this name, bound or not. */
bool stmt_writes(struct stmt *s, enum expr_kind kind, const char *name);
/* The variable that this use writes, if it is bound; or NULL. */
struct variable *use_written(const struct use *use);

enum effect {
	EFFECT_NONE,	 /* a read, even of memory, or arithmetic */
	EFFECT_DOUBTFUL, /* none that lasts, but it is more than that, and may raise an error */
	EFFECT_VARIABLE, /* it writes its first operand */
	EFFECT_CALLEE,	 /* whatever its function has */
	EFFECT_OTHER,
};

/* Leaving aside its operands. */
enum effect expr_own_effect(const struct expr *e);
/* Whether its first operand decides which of the others are evaluated. */
bool expr_is_choice(const struct expr *e);

#endif
