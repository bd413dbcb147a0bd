/* Making, copying and walking syntax trees. */
#ifndef TRANSLATOR_TREE_TREE_H
#define TRANSLATOR_TREE_TREE_H

#include "translator/tree/ast.h"

struct expr *expr_new(struct unit *u, enum expr_kind kind, struct range range);
/* The operands end at the first NULL. */
struct expr *expr_make(struct unit *u, enum expr_kind kind, struct range range, ...)
	__attribute__((sentinel));
struct expr *expr_number(struct unit *u, struct range range, int64_t number);
struct expr *expr_string(struct unit *u, struct range range, const char *text);
struct expr *expr_binary(struct unit *u, enum op op, struct expr *left, struct expr *right);
struct expr *expr_variable(struct unit *u, struct range range, struct variable *variable);
/* Puts in its place a node of this kind, whose operand it becomes. */
void expr_wrap(struct unit *u, struct expr *e, enum expr_kind kind);
/* Appends a piece, with no width or precision, to the format of an EXPR_PRINT. */
struct format_piece *format_piece_add(struct unit *u, struct expr *print, char conversion);
int piece_argument_count(const struct format_piece *piece);
struct stmt *stmt_new(struct unit *u, enum stmt_kind kind, struct range range);
struct stmt *stmt_of(struct unit *u, enum stmt_kind kind, struct range range, struct expr *e);
struct variable *local_add(struct unit *u, variable_list *locals, const char *name,
			   struct range range);
/* Appends a parameter that the script did not write. */
struct variable *function_add_parameter(struct unit *u, struct function *function,
					const char *name);

/* Makes it a block, none of whose statements is one. */
void stmt_flatten(struct unit *u, struct stmt *s);
/* The expression of a function whose body does nothing but return it, or NULL. */
struct expr *function_sole_result(const struct function *function);

/* Deep copies. With an origin, it is put at the outer end of every range's chain. */
struct expr *expr_clone(struct unit *u, const struct expr *e, const struct origin *origin);
struct stmt *stmt_clone(struct unit *u, const struct stmt *s, const struct origin *origin);

/* Any member may be NULL. A `before` that returns false skips what is below the node. */
struct visitor {
	bool (*before_stmt)(struct stmt *s, void *data);
	void (*after_stmt)(struct stmt *s, void *data);
	bool (*before_expr)(struct expr *e, void *data);
	void (*after_expr)(struct expr *e, void *data);
	void *data;
};

/* In source order. To replace a node, assign to it. Both accept NULL. */
void expr_walk(struct expr *e, const struct visitor *visitor);
void stmt_walk(struct stmt *s, const struct visitor *visitor);
/* Only its own expressions, without the statements inside it. */
void stmt_walk_own(struct stmt *s, const struct visitor *visitor);

/* Whether the test holds for any node in the tree, which may be NULL. */
bool expr_any(struct expr *e, bool (*test)(const struct expr *e));
bool stmt_any_expr(struct stmt *s, bool (*test)(const struct expr *e));
bool stmt_any(struct stmt *s, bool (*test)(const struct stmt *s));

/* Whether a comparison holds, given a result like that of strcmp(). */
bool op_holds(enum op op, int order);

#endif
