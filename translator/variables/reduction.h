/* What the files that reduce target variables share. */
#ifndef TRANSLATOR_VARIABLES_REDUCTION_H
#define TRANSLATOR_VARIABLES_REDUCTION_H

#include "translator/location/scope.h"
#include "translator/tree/known.h"
#include "translator/tree/tree.h"
#include "translator/variables/reduce.h"

#include <glib.h>

struct reduction {
	struct unit *u;
	call_bind_fn *bind;
	struct flow *flow;

	/* The body in hand. */
	struct probe *probe;
	struct function *function;
	const struct scope *scope;
	bool in_entry;	 /* inside @entry */
	bool in_defined; /* inside @defined, where a failure is only an answer */

	GPtrArray *constants; /* the macros that @const names anywhere in the program */
	GHashTable *printers; /* the functions behind $x$, by their code */
	unsigned temporaries;
	LIST(const struct symbol_reference) symbols; /* by their slots in the runtime */
	unsigned changes;			     /* counts what has been reduced or learnt */
	bool last_round; /* nothing more will be learnt, so nothing may stay pending */
};

/* A bound call of a known function. The arguments end at a NULL. */
#define library_call(r, range, ...) (r)->bind((r)->u, known_call((r)->u, range, __VA_ARGS__))

/* reduce.c. What is pending stays as it is, for a later round. */
void reduce_expr(struct reduction *r, struct expr *e);
struct location locate(struct reduction *r, struct expr *e);
bool expr_is_pending(struct expr *e);
bool expr_is_invalid(struct expr *e);
/*
 * Has `e` reduced as usual, unless it is a record that is known by a text: a string object, or with
 * `variants` an enum of Rust's. The text then has that record's `ctype`.
 */
void reduce_as_text(struct reduction *r, struct expr *e, bool variants);
/* A new local that `value` is assigned to at the end of `sequence`. */
struct expr *temporary_add(struct reduction *r, struct expr *sequence, struct expr *value);
/* `value` after the steps, if there are any. An invalid value stays as it is. */
struct expr *sequence_end(struct reduction *r, struct expr *sequence, struct expr *value);
/* The location, with its expression evaluated once, in `sequence`. */
struct location location_pin(struct reduction *r, struct expr *sequence, struct location location);
/* The answer of @defined, which decides an `if` or a `?:` at once. */
struct expr *verdict_make(struct reduction *r, struct range range, bool truth);

/* copies.c: functions that name a probe's $variables. One goes before reducing, and one after. */
void copies_make(struct unit *u);
void copies_supply(struct unit *u);

/* flow.c: the types of pointers that pass through script variables and function results. */
struct flow *flow_create(struct arena *arena);
void flow_note_expr(struct reduction *r, struct expr *e);
void flow_note_return(struct reduction *r, struct expr *value);
/* The type of a reduced expression, or NULL. Asking commits to it: see flow_check(). */
const struct ctype *flow_type(struct reduction *r, struct expr *e);
/* Likewise, with no commitment, but only once it is sure never to be a plain number. */
const struct ctype *flow_peek(struct reduction *r, struct expr *e);
/* Invalidates the uses of a variable that turned out to hold pointers of several types. */
void flow_check(struct reduction *r);

/* site.c. None if there is no scope. */
struct scope_variables scope_list(struct unit *u, const struct scope *scope, enum effort effort);

/* variables.c */
struct location target_locate(struct reduction *r, const struct expr *target);
/* The name that a member has in this kernel. */
const char *member_name(struct unit *u, const struct expr *whole, const char *name);
/* Whether it is a parameter that a return probe can only have from the function's entry. */
bool target_needs_entry(struct reduction *r, const struct expr *target);
/* $$parms and the like, followed by `depth` dollar signs. */
struct expr *target_summary(struct reduction *r, const struct expr *target, int depth);

/* $process_name or $image_name, unless the site has its own. Otherwise NULL. */
struct expr *target_string(struct reduction *r, const struct expr *target);

/* globals.c */
/* "NAME" or "NAME@FILE", in the first of the places that has it. */
struct location global_find(struct unit *u, const struct scope *scope, const char *spelling,
			    const char *places);
/* How any handler reaches a program's variables. */
struct debug_access program_access(struct program *program);
/* A clone of a scope's location, with the address of its symbol, if any, added. */
struct location global_resolve(struct reduction *r, struct location location, struct range range);
/* The value of a macro of the kernel's. */
struct expr *constant_reduce(struct reduction *r, const char *name, struct range range);

/* operators.c */
bool operator_has_location(const struct expr *e);
struct location operator_locate(struct reduction *r, struct expr *e);
struct location operator_address(struct reduction *r, struct expr *e);
/* NULL while it is pending. */
struct expr *operator_reduce(struct reduction *r, struct expr *e);

/* real.c */
/* As location_read(), but floating point gives the bits of a double. */
struct expr *scalar_read(struct reduction *r, struct location location, struct range range);
struct expr *real_text(struct reduction *r, const struct location *location, struct range range);

/* pretty.c */
/* The object followed by `depth` dollar signs. */
struct expr *pretty_print(struct reduction *r, struct location location, int depth,
			  struct range range);
/* "name=value name=value" for the variables whose roles are in the bit mask. */
struct expr *pretty_list(struct reduction *r, const struct scope_variables *variables,
			 unsigned roles, int depth, struct range range);

/* members.c */
/* Of a struct, or of the struct that it points to. Only one with a fixed place. */
struct location location_member(struct unit *u, struct location whole, const char *name);
/* Like location_member(), for any member. */
struct location member_reach(struct reduction *r, struct location whole, const char *name,
			     struct range range);
/* With `or_null`, a bad vtable gives the address 0 and no error. */
struct location virtual_base_locate(struct reduction *r, struct location whole,
				    const struct ctype_part *base, bool or_null,
				    struct range range);

/* static_members.c */
struct location static_member_locate(struct reduction *r, const struct ctype *owner,
				     const struct ctype_part *member, struct range range);

/* enums.c */
struct expr *expr_choice(struct unit *u, struct expr *test, struct expr *yes, struct expr *no);
struct expr *enumerator_name(struct reduction *r, const struct ctype *type, struct expr *value);
bool has_variants(const struct ctype *type);
/* The text of the active variant, or its name. It evaluates the location more than once. */
struct expr *variant_select(struct reduction *r, const struct location *whole, struct range range,
			    struct expr *(*text)(const struct ctype_part *variant, void *data),
			    void *data);
struct expr *variant_name(struct reduction *r, struct location whole, struct range range);
/* Reading from the result is an error while another variant is active. */
struct location variant_enter(struct reduction *r, struct location whole,
			      const struct ctype_part *variant, struct range range);

/* containers.c. A string object is a std::string or its like. */
bool is_string_object(const struct ctype *type);
bool points_to_string_object(const struct ctype *type);
/* Unless it is quoted, the result has the object's `ctype`. */
struct expr *string_object_read(struct reduction *r, struct location whole, bool quoted,
				struct range range);
/* Whether it calls a library function that reads the string at its first argument. */
bool takes_string_object(const struct expr *e);
/* What replaces such a call if that argument, now reduced, is a string object. Else NULL. */
struct expr *string_call_reduce(struct reduction *r, struct expr *call);
bool is_slice(const struct ctype *type);
/* Whether it is a reference or a Box, through which Rust would take an index and C would not. */
bool borrows_elements(const struct ctype *type);
struct location slice_element(struct reduction *r, struct location slice, struct expr *index);

#endif
