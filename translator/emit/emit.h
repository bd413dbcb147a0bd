/*
 * The code generator. One body of code writes both halves, so a statement means the same in each.
 * They differ only in how they reach globals, and in what they have to ask the other half to do.
 */
#ifndef TRANSLATOR_EMIT_EMIT_H
#define TRANSLATOR_EMIT_EMIT_H

#include "translator/emit/attach.h"
#include "translator/place/plan.h"

enum half {
	HALF_USER,
	HALF_KERNEL,
	HALVES,
};

/* Distinct texts, numbered in the order in which they first came. */
struct numbering {
	GHashTable *numbers;
	GPtrArray *texts;
};

struct settings {
	struct tl_limits limits;
	uint64_t depth[HALVES]; /* of recursion */
	uint64_t wrap_rows;	/* of a wrapping array with no declared size */
	uint64_t step_scratch;	/* in bytes */
};

struct emitter {
	struct unit *u;
	struct settings settings;
	GString *code[HALVES];		   /* functions and handlers */
	struct numbering handlers[HALVES]; /* probes whose code is the same share it */
	struct numbering services[HALVES]; /* printers, and calls into the module */
	LIST(const char) plain_printers;   /* their numbers */
	struct numbering sites, debuts;
	unsigned kernel_needs, kernel_deeds; /* of all the kernel's handlers and services */
	bool has_embedded_c;
};

/* What generated code takes for granted, so that whoever starts it has to prepare it. */
enum need {
	NEED_ERRORS = 1 << 0, /* it may raise one */
	NEED_SCRATCH = 1 << 1,
	NEED_ACTIONS = 1 << 2,
	NEED_STACK = 1 << 3,
	NEED_LISTS = 1 << 4, /* for foreach */
};

/* What is known of a routine once it has been written for one half. */
struct routine_code {
	unsigned needs;
	unsigned unchecked; /* the values that a call may put on the stack before it is checked */
	unsigned number;    /* a handler's */
};

struct label {
	const char *name;
	bool used;
};

/* The C function that is being written. */
struct frame {
	struct emitter *em;
	struct unit *u;
	enum half half;
	struct routine *routine; /* NULL in a service */
	GString *out;
	int indent;
	unsigned temporaries;
	unsigned needs;
	unsigned unchecked;	     /* the most of any function that it calls */
	unsigned scratch_uses;	     /* so far: a change shows that some code used scratch space */
	unsigned scratch_statements; /* likewise */
	unsigned loops;		     /* around the current statement */
	LIST(struct variable) strings_set; /* the string locals that were assigned, in order */
	struct label end, fail;
	struct label *on_error, *on_continue;
	bool locked; /* the handler is sure to hold its locks here */
	struct range line;
};

enum form {
	FORM_VOID,
	FORM_NUMBER,
	FORM_STRING,
	FORM_NAME, /* a string that is a struct tl_name */
};

/* A C expression with no effects. Whatever had to be done first has been written. */
struct value {
	const char *code;
	enum form form;
	bool stable;	     /* nothing that happens later changes it */
	bool borrowed;	     /* its bytes are a global's, or on the stack of the current block */
	bool boolean;	     /* its C type is int */
	bool has_tokens;     /* maybe */
	const char *literal; /* the text of a string literal */
};

/* code.c: writing C. */
void frame_init(struct frame *f, struct emitter *em, enum half half, struct routine *routine);
const char *code_printf(struct frame *f, const char *format, ...) G_GNUC_PRINTF(2, 3);
void code_line(struct frame *f, const char *format, ...) G_GNUC_PRINTF(2, 3);
void code_open(struct frame *f, const char *format, ...) G_GNUC_PRINTF(2, 3);
void code_close(struct frame *f);
void code_else(struct frame *f);
void code_label(struct frame *f, const struct label *label);
const char *code_goto(struct frame *f, struct label *label);
const char *code_fresh(struct frame *f, const char *prefix);
void code_source_line(struct frame *f, struct range range);
/* Sets aside what is written from now on, until code_take() returns it. */
GString *code_divert(struct frame *f);
const char *code_take(struct frame *f, GString *outer);
/* Unwinds now, or if an error has been raised. */
const char *code_fail(struct frame *f, struct range range);
void code_check(struct frame *f, struct range range);
void code_uses_scratch(struct frame *f);
void code_effect(struct frame *f);
unsigned site_number(struct emitter *em, struct range range);

/* Stands for a #line that goes back to the generated file. */
#define RESUME_LINES "#line resume\n"

const char *c_string(struct unit *u, const char *text);
const char *c_number(struct unit *u, int64_t number);
const char *c_variable(struct unit *u, const struct variable *v);
const char *c_description(struct unit *u, const struct variable *global);
const char *c_function(struct unit *u, const struct function *function);
const char *c_type(enum form form);

void numbering_init(struct numbering *n);
void numbering_clear(struct numbering *n);
/* Sets *fresh, unless it is NULL, to whether the text is new. The text has to last. */
unsigned numbering_add(struct numbering *n, const char *text, bool *fresh);

/* value.c */
enum form form_of_type(enum type type);
enum form form_of_local(const struct variable *v);
enum form form_of_result(const struct function *function);
struct value value_number(const char *code);
struct value value_literal(struct frame *f, const char *text);
struct value value_zero(enum form form);
/* Evaluates `code` here, into a new temporary. */
struct value value_compute(struct frame *f, enum form form, const char *code);
struct value value_as_string(struct frame *f, struct value v);
/* In this form, and good for as long as the handler runs. */
struct value value_own(struct frame *f, struct value v, enum form form, struct range range);
struct value value_save(struct frame *f, struct value v, struct range range);
struct value value_expand(struct frame *f, struct value v, struct range range);
/* The operands of `e` from `first` on, evaluated in order, at their own indices. */
struct value *emit_operands(struct frame *f, struct expr *e, int first);
bool expr_has_effects(const struct expr *e);

/* pack.c: values as runs of words. A name is packed as a string unless `raw_names` has its bit. */
struct packed {
	const char *words, *count;
};

struct packed pack_values(struct frame *f, const struct value *values, int count,
			  uint64_t raw_names, struct range range);
/* For a record, in which names are raw. */
const char *packed_count(struct frame *f, const struct value *values, int count);
void pack_into(struct frame *f, const char *cursor, const struct value *values, int count);
struct value unpack_value(struct frame *f, const char *cursor, enum form form);

/* expr.c */
struct value emit_expr(struct frame *f, struct expr *e);
/* An expression that is part of no other, before which the handler's locks may be due. */
struct value emit_full_expr(struct frame *f, struct expr *e);
struct value emit_arithmetic(struct frame *f, enum op op, struct value a, struct value b);
struct value emit_concat(struct frame *f, struct value a, struct value b, struct range range);
void emit_divisor_check(struct frame *f, enum op op, struct value divisor, struct range range);

/* variable.c */
struct value emit_read(struct frame *f, struct expr *e);
struct value emit_assign(struct frame *f, struct expr *e);
void emit_set(struct frame *f, struct expr *scalar, struct value v);
struct value emit_sample(struct frame *f, struct expr *e);
struct value emit_membership(struct frame *f, struct expr *element);
void emit_delete(struct frame *f, struct expr *target);
/* A pointer to the words of a global's value, which is NULL for a missing row. */
const char *emit_lookup(struct frame *f, struct expr *e);
const char *emit_slice(struct frame *f, struct expr *e);
struct value value_stored(struct frame *f, const struct variable *global, const char *words);

/* fold.c: updates of flushed globals. The keys come first in `values`, and then the operand. */
void emit_fold(struct frame *f, struct expr *target, enum op op, struct value *values);

/* statistic.c */
struct value emit_extract(struct frame *f, struct expr *e);
struct value emit_extractor(struct frame *f, const struct variable *global, const char *words,
			    enum tl_extractor extractor, bool lenient, struct range range);
struct value emit_bucket(struct frame *f, struct expr *e);
struct value emit_histogram_text(struct frame *f, struct expr *e);
/* In a report, so that --format can give it a form of its own. */
struct value emit_histogram_print(struct frame *f, struct expr *e);

/* operation.c: what is done in C, by whichever half can: primitives, memory and printing. */
struct value emit_operation(struct frame *f, struct expr *e);
/* Returns the number of the service that does `e` in this half, and writes it if it is new. */
unsigned emit_service(struct emitter *em, enum half half, const struct expr *e,
		      const struct value *operands);

/* format.c */
struct value emit_format(struct frame *f, const struct expr *e, const struct value *operands);

/* embedded.c */
void emit_embedded_prelude(struct emitter *em, GString *out);
void emit_embedded_function(struct frame *f, const struct function *function);
struct value emit_embedded_expr(struct frame *f, const struct expr *e);

/* stmt.c and loop.c */
void emit_stmt(struct frame *f, struct stmt *s);
void emit_loop(struct frame *f, struct stmt *s);
void emit_foreach(struct frame *f, struct stmt *s);
/* Frees scratch space from `mark` up, if it is crowded, but for the locals set since `first`. */
void emit_compaction(struct frame *f, const char *mark, int first);

/* function.c */
void emit_prototype(struct emitter *em, enum half half, const struct routine *r);
void emit_function(struct emitter *em, enum half half, struct routine *r);
unsigned function_needs(const struct function *function, enum half half);
struct value emit_call(struct frame *f, struct expr *e);
void emit_next_overload(struct frame *f, struct range range);
void emit_locals(struct frame *f, struct variable *const *locals, int count);

/* Counts a loop's turn or a call. */
void emit_action(struct frame *f, struct range range);

/* handler.c */
/* The `debut` of its struct tl_probe. */
unsigned debut_number(struct emitter *em, const struct routine *handler);
void emit_handler(struct emitter *em, struct routine *handler);
/* Takes the handler's locks, if `e` needs them and it may not have them yet. */
void emit_locking(struct frame *f, struct expr *e);
/* The value that `e` had as a stripe's key, or NULL. Using it lets the compiler hash only once. */
const char *locked_stripe(struct frame *f, const struct expr *e);
void emit_kernel_setup(struct frame *f, unsigned deeds);

/* settings.c */
bool settings_read(struct unit *u, struct settings *settings);
void settings_size_scratch(struct settings *settings, unsigned kernel_needs);

/* tables.c: the data that describes the script to each half's runtime. */
void emit_globals(struct emitter *em, enum half half, GString *out);
void emit_script(struct emitter *em, GString *out);
void emit_module(struct emitter *em, GString *out);

#endif
