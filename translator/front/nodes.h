/* The grammar's actions. Those that return a node report what is wrong and return one anyway. */
#ifndef TRANSLATOR_FRONT_NODES_H
#define TRANSLATOR_FRONT_NODES_H

#include "translator/front/parser.h"

/* nodes.c: expressions and statements */
struct expr *expr_named(struct parser *p, enum expr_kind kind, struct range range,
			const char *name);
/* Refuses the names of types, which are reserved for all but functions. */
void variable_name_check(struct parser *p, struct range range, const char *name);
struct expr *variable_use(struct parser *p, struct range range, const char *name);
/* A NULL list is an empty one. */
struct expr *operand_add(struct parser *p, struct expr *list, struct expr *operand);
struct expr *operands_append(struct parser *p, struct expr *list, const struct expr *more);
struct expr *call_new(struct expr *list, enum expr_kind kind, struct range range, const char *name);
struct expr *index_new(struct parser *p, struct range range, struct expr *base, struct expr *keys);
struct expr *in_new(struct parser *p, struct range range, struct expr *keys, struct expr *array);
/* `$name`, or with a base, `base->name`. Dollar signs may end the name. */
struct expr *target_new(struct parser *p, struct range range, struct expr *base, const char *name);
struct expr *pretty_new(struct parser *p, struct range range, struct expr *e, const char *dollars);
struct expr *embedded_new(struct parser *p, struct range range, const char *code);
struct expr *unary_new(struct parser *p, struct range range, enum op op, struct expr *operand);
struct expr *binary_new(struct parser *p, struct range range, struct expr *left, enum op op,
			struct expr *right);
struct expr *assign_new(struct parser *p, struct range range, struct expr *left, enum op op,
			struct expr *right);
struct expr *step_new(struct parser *p, struct range range, struct expr *operand, enum op op,
		      enum step step);
struct expr *match_new(struct parser *p, struct range range, struct expr *subject, enum op op,
		       const char *pattern);
struct stmt *stmt_make(struct parser *p, enum stmt_kind kind, struct range range, struct expr *e,
		       struct stmt *body, struct stmt *other);
struct stmt *block_add(struct parser *p, struct stmt *block, struct stmt *s);
struct stmt *delete_new(struct parser *p, struct range range, struct expr *e);

struct loop_variable *loop_variable_new(struct parser *p, struct range range, const char *name,
					bool sorted, bool descending);
/* A NULL loop is a new one. */
struct stmt *foreach_key(struct parser *p, struct stmt *loop, const struct loop_variable *key);
struct stmt *foreach_value(struct parser *p, struct stmt *loop, const struct loop_variable *value);
struct stmt *foreach_sort(struct parser *p, struct stmt *loop, struct expr *array,
			  struct range range, const char *extractor, bool descending);

/* c_words.c. Returns its enum c_word, and adds its pragmas. `range` has the brackets too. */
unsigned c_words_scan(struct unit *u, const char *code, struct range range,
		      struct pragmas *pragmas);

/* check.c: what a grammar cannot say. Both accept NULL. */
void stmt_check(struct parser *p, struct stmt *s);
/* Returns whether it is shallow enough to recurse over. */
bool expr_check(struct parser *p, struct expr *e);

/* declare.c: declarations and probe points */
struct variable *variable_new(struct parser *p, struct range range, const char *name,
			      enum type type);
struct variable *global_initialise(struct parser *p, struct variable *global, struct expr *value);
struct variable *global_size(struct parser *p, struct variable *global, struct range range,
			     int64_t size);
void global_add(struct parser *p, struct variable *global, bool is_private);
enum type type_named(struct parser *p, struct range range, const char *name);
struct function *parameter_add(struct parser *p, struct function *f, struct variable *parameter);
struct function *function_name(struct function *f, struct range range, const char *name,
			       enum type type, bool is_private, int64_t priority);
void function_add(struct parser *p, struct function *f, struct stmt *body);
void function_add_embedded(struct parser *p, struct function *f, struct range range,
			   const char *code);
void function_add_primitive(struct parser *p, struct function *f, struct range range,
			    const char *keyword);
void embedded_add(struct parser *p, struct range range, const char *code);

const char *pattern_join(struct parser *p, struct range range, const char *left, const char *right);
struct points *points_new(struct parser *p, struct range range, const char *name,
			  struct expr *parameter);
struct points *points_append(struct parser *p, struct points *points, const struct points *more);
/* Each of `heads` followed by each of `tails`, or NULL after an error. */
struct points *points_multiply(struct parser *p, struct range range, const struct points *heads,
			       const struct points *tails);
struct points *points_mark(struct points *points, bool sufficient);
struct points *points_condition(struct parser *p, struct points *points, struct expr *condition);
void probe_add(struct parser *p, struct range range, const struct points *points,
	       struct stmt *body);
/* A NULL alias is a new one. */
struct probe_decl *alias_name(struct parser *p, struct probe_decl *alias,
			      const struct points *names);
void alias_add(struct parser *p, struct range range, struct probe_decl *alias,
	       const struct points *points, struct stmt *prologue, struct stmt *epilogue);

#endif
