/* Walking code to see how it uses its variables and what it calls. */
#ifndef TRANSLATOR_PASS_USE_H
#define TRANSLATOR_PASS_USE_H

#include "translator/tree/tree.h"
#include "translator/tree/unit.h"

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

/* Errors found on the way are followed by the path from the user's line. */
void function_walk(struct unit *u, struct function *function, const struct visitor *visitor);
/* Every body in u->probes and u->functions. */
void program_walk(struct unit *u, const struct visitor *visitor);

/* Who calls whom, for spreading a property of functions to their callers. */
struct callers *callers_find(struct unit *u);
void callers_free(struct callers *callers);
/* Adds to a set of functions each one that can lead to a member. */
void callers_spread(const struct callers *callers, GHashTable *set);

#endif
