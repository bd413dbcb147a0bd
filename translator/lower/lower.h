/*
 * Lowering: from the placed tree to the IR. Everything that is a script's meaning is decided here:
 * the order of evaluation, how long strings last, where locks are taken, where errors go, budgets,
 * and calls between the halves. One body of code makes both halves, so a statement means the same
 * in each. They differ only in how they reach globals, and in what they ask the other half to do.
 */
#ifndef TRANSLATOR_LOWER_LOWER_H
#define TRANSLATOR_LOWER_LOWER_H

#include "translator/ir/ir.h"
#include "translator/place/plan.h"

struct settings {
	uint64_t depth[HALVES]; /* of recursion */
	uint64_t wrap_rows;	/* of a wrapping array with no declared size */
};

struct lowering {
	struct unit *u;
	struct ir_program *program;
	struct settings settings;
	struct numbering fingerprints[HALVES][IR_ROLES];
	struct numbering data;		     /* of constant fields */
	unsigned kernel_needs, kernel_deeds; /* of all the kernel's handlers and services */
	struct numbering pattern_texts;
	LIST(struct pattern) patterns; /* by those numbers */
	bool has_embedded_c, wants_groups;
};

/* What is known of a routine in one half. */
struct routine_code {
	struct ir_routine *ir;
	bool is_lowered;
	unsigned unchecked;	/* the values that a call may put on the stack before a check */
	LIST(const char) texts; /* the strings that a handler's site supplies */
};

/* Whatever had to be done to get it has been added. */
struct value {
	struct ir_value ir;
	bool borrowed;	 /* its bytes are a global's, or a temporary's */
	bool has_tokens; /* maybe */
	bool is_truth;	 /* 0 or 1 */
};

/* A foreach whose keys stay those of the row that it is at. */
struct walking {
	const struct stmt *foreach;
	struct value walk, index;
	const struct walking *outer;
};

/* The routine that is being made. */
struct builder {
	struct lowering *l;
	struct unit *u;
	enum half half;
	struct routine *routine; /* NULL in a service */
	struct ir_routine *ir;
	struct ir_block block;	     /* what is added goes here */
	GHashTable *locals;	     /* their slots */
	unsigned spills;	     /* the temporaries that may take room on the stack */
	unsigned unchecked;	     /* the most of any function that it calls */
	unsigned scratch_uses;	     /* so far: a change shows that some code used scratch space */
	unsigned scratch_statements; /* likewise */
	unsigned loops;		     /* around the current statement */
	LIST(const struct ir_slot) strings_set; /* the string locals that were assigned, in order */
	const struct walking *walking;
	struct ir_label *on_return, *on_error, *on_break, *on_continue;
	struct value mark;   /* of scratch space at its start */
	struct value output; /* a printer's */

	bool locked; /* the handler is sure to hold its locks here */
	struct value has_locks, *stripes;
};

/* builder.c: making instructions. */
void builder_init(struct builder *b, struct lowering *l, enum half half, struct routine *routine,
		  struct ir_routine *ir);
/* Returns the routine, or an earlier one that does the same. */
struct ir_routine *builder_finish(struct builder *b);
struct ir *ir_add(struct builder *b, enum ir_kind kind, const struct value *operands, int count);
/* Gives an instruction a new temporary for its result, unless the kind is void. */
struct value ir_define(struct builder *b, struct ir *in, enum tl_kind kind);
/* Gives an instruction these needs, and so perhaps a way out for errors. */
void ir_need(struct builder *b, struct ir *in, unsigned needs, struct range range);
/* `v` is of no more use afterwards, since what has just made it may make the target instead. */
void ir_assign(struct builder *b, struct value target, struct value v);
struct value ir_copy(struct builder *b, struct value v);
struct value ir_operate(struct builder *b, enum tl_opcode opcode, struct range range,
			const struct value *operands, int count);
#define VALUES(...)                      \
	(struct value[]){ __VA_ARGS__ }, \
		sizeof((struct value[]){ __VA_ARGS__ }) / sizeof(struct value)
/* An operation by its name. The first is for one that may fail. */
#define attempt(b, range, name, ...) ir_operate(b, TL_OP_##name, range, VALUES(__VA_ARGS__))
#define operate(b, name, ...) ir_operate(b, TL_OP_##name, (struct range){ 0 }, VALUES(__VA_ARGS__))

struct ir_label *label_new(struct builder *b, const char *name);
void label_place(struct builder *b, const struct ir_label *label);
void ir_jump(struct builder *b, struct ir_label *label);
void ir_jump_unless(struct builder *b, struct value condition, struct ir_label *label);

/* Sets aside what has been added, and starts another block, until block_end() returns that. */
struct ir_block block_begin(struct builder *b);
struct ir_block block_end(struct builder *b, struct ir_block outer);
void block_append(struct builder *b, struct ir_block block);
/* These three end a block and add an instruction that has it as its body. */
struct ir *block_wrap(struct builder *b, struct ir_block outer, enum ir_kind kind);
struct ir *block_wrap_if(struct builder *b, struct ir_block outer, struct value condition);
void block_wrap_landing(struct builder *b, struct ir_block outer, const struct ir_label *label);

struct value slot_new(struct builder *b, enum tl_kind kind, const char *name);
struct value slot_value(const struct ir_slot *slot);
unsigned position_number(struct lowering *l, struct range range);
/* The handler has done something that it may not do twice. */
void effect_note(struct builder *b);

/* value.c: how values are kept, and how long they stay good. */
enum tl_kind kind_of_type(enum type type);
enum tl_kind kind_of_result(const struct function *function);
struct value value_number(int64_t number);
struct value value_literal(const char *text);
struct value value_zero(enum tl_kind kind);
struct value value_data(struct builder *b, enum tl_kind kind, const void *bytes, size_t size);
struct value value_global(const struct variable *global);
struct value value_local(struct builder *b, const struct variable *local);
struct value value_as_string(struct builder *b, struct value v);
/* Of this kind, and good for as long as the handler runs. */
struct value value_own(struct builder *b, struct value v, enum tl_kind kind, struct range range);
/* Nothing that happens later changes it. */
struct value value_save(struct builder *b, struct value v, struct range range);
struct value value_expand(struct builder *b, struct value v, struct range range);
/* A key. A name is packed as a string unless `raw_names` has its bit. */
struct value values_pack(struct builder *b, const struct value *values, int count,
			 uint64_t raw_names, struct range range);
struct value value_unpack(struct builder *b, struct value cursor, enum tl_kind kind);
/* The operands of `e` from `first` on, evaluated in order, at their own indices. */
struct value *lower_operands(struct builder *b, struct expr *e, int first);
/* Whether evaluating it may change a variable that an earlier operand has read. */
bool expr_changes_variables(const struct expr *e);

/* expr.c */
/* A string such as $$name is kept with the probe, so that all of a wildcard's sites share code. */
struct value value_site_text(struct builder *b, const char *text);
struct value lower_expr(struct builder *b, struct expr *e);
/* An expression that is part of no other, before which the handler's locks may be due. */
struct value lower_full_expr(struct builder *b, struct expr *e);
/* Likewise, if its value is not wanted. */
void lower_effects(struct builder *b, struct expr *e);
struct value lower_arithmetic(struct builder *b, enum op op, struct value x, struct value y,
			      struct range range);
void lower_divisor_check(struct builder *b, enum op op, struct value divisor, struct range range);

/* match.c */
struct value lower_match(struct builder *b, struct expr *e);

/* variable.c */
struct value lower_read(struct builder *b, struct expr *e);
struct value lower_assign(struct builder *b, struct expr *e, bool is_wanted);
void lower_set(struct builder *b, struct expr *scalar, struct value v);
struct value lower_sample(struct builder *b, struct expr *e);
struct value lower_membership(struct builder *b, struct expr *element);
void lower_delete(struct builder *b, struct expr *target);
/* The words of a global's value. */
struct value lower_lookup(struct builder *b, struct expr *e);
struct value lower_slice(struct builder *b, struct expr *e);
struct value value_stored(struct builder *b, const struct variable *global, struct value words);

/* fold.c: updates of flushed globals. The keys come first in `values`, and then the operand. */
void lower_fold(struct builder *b, struct expr *target, enum op op, struct value *values);
/* Of an assignment or a sample whose target has a `memo`. Returns the operand. */
struct value lower_memo_fold(struct builder *b, struct expr *e);

/* statistic.c */
struct value lower_extract(struct builder *b, struct expr *e);
struct value lower_extractor(struct builder *b, const struct variable *global, struct value words,
			     enum tl_extractor extractor, bool lenient, struct range range);
struct value lower_bucket(struct builder *b, struct expr *e);
struct value lower_in_range(struct builder *b, struct expr *e);
/* With an operation that takes a histogram. */
struct value lower_histogram(struct builder *b, struct expr *e, enum tl_opcode opcode);

/* service.c: what is done in C, by whichever half can: primitives, memory and printing. */
struct value lower_operation(struct builder *b, struct expr *e);
/* The service that does `e` in this half. */
const struct ir_routine *lower_service(struct lowering *l, enum half half, const struct expr *e,
				       const struct value *operands);

/* format.c */
/* The same print, with the operands of any short sprintf that it is given in place of that. */
struct expr *format_flatten(struct builder *b, const struct expr *e);
struct value lower_format(struct builder *b, const struct expr *e, const struct value *operands);

/* stmt.c and loop.c */
void lower_stmt(struct builder *b, struct stmt *s);
void lower_loop(struct builder *b, struct stmt *s);
void lower_foreach(struct builder *b, struct stmt *s);
/* Frees scratch space from `mark` up, if it is crowded, but for the locals set since `first`. */
void lower_compaction(struct builder *b, struct value mark, int first);

/* function.c */
void lower_functions(struct lowering *l, enum half half);
/* The arguments are of the parameters' kinds. */
struct value function_call(struct builder *b, const struct function *function,
			   const struct value *arguments, struct range range);
struct value lower_call(struct builder *b, struct expr *e);
/* Both leave the function. */
void lower_return(struct builder *b, struct value result, struct range range);
void lower_next_overload(struct builder *b, struct range range);
/* Counts a loop's turn or a call. */
void lower_action(struct builder *b, struct range range);
/* Makes b->mark, if the routine uses scratch space. */
void lower_first_mark(struct builder *b);

/* handler.c */
void lower_handler(struct lowering *l, struct routine *handler);
/* Takes the handler's locks, if `e` needs them and it may not have them yet. */
void lower_locking(struct builder *b, struct expr *e);
/* The value that `e` had as a stripe's key, or NULL. Using it lets the compiler hash only once. */
const struct value *locked_stripe(struct builder *b, const struct expr *e);
void lower_kernel_setup(struct builder *b, unsigned deeds);

/* settings.c */
bool settings_read(struct lowering *l);
void settings_size_scratch(struct lowering *l);

/* filters.c */
void lower_filters(struct unit *u, struct ir_filters *out);

#endif
