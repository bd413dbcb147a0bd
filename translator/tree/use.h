/* Walking code to see how it uses its variables. */
#ifndef TRANSLATOR_TREE_USE_H
#define TRANSLATOR_TREE_USE_H

#include "translator/tree/tree.h"

enum use {
	USE_READ = 1 << 0, /* `n += 1` reads n only if its result is used */
	USE_WRITE = 1 << 1,
	USE_DELETE = 1 << 2,
	USE_RECEIVE = 1 << 3, /* written by foreach or catch */
	USE_CHANGE = USE_WRITE | USE_DELETE | USE_RECEIVE,
};

/* Called for every expression. `use` means something only for a variable. */
typedef void use_fn(struct expr *e, unsigned use, void *data);

void expr_uses(struct expr *e, use_fn *each, void *data);
/* The statement's own expressions, without those of the statements inside it. */
void stmt_own_uses(struct stmt *s, use_fn *each, void *data);
void stmt_uses(struct stmt *s, use_fn *each, void *data);

#endif
