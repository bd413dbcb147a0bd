/* The tree that the parser builds, the passes rewrite and lowering turns into the IR. */
#ifndef TRANSLATOR_TREE_AST_H
#define TRANSLATOR_TREE_AST_H

#include "abi/global.h"
#include "translator/base/arena.h"
#include "translator/tree/diag.h"

struct ctype; /* a type of the traced program: ctype/ctype.h */
struct site;  /* provider/site.h */

enum type {
	TYPE_UNKNOWN,
	TYPE_VOID,
	TYPE_LONG,
	TYPE_STRING,
	TYPE_STAT,
};

enum op {
	OP_NONE, /* a plain assignment */
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_SHIFT_RIGHT_UNSIGNED, /* >>> */
	OP_BIT_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_CONCAT,
	OP_EQUAL,
	OP_NOT_EQUAL,
	OP_LESS,
	OP_LESS_EQUAL,
	OP_GREATER,
	OP_GREATER_EQUAL,
	OP_AND,
	OP_OR,
	OP_PLUS, /* the unary operators */
	OP_NEGATE,
	OP_NOT,
	OP_COMPLEMENT,
};

enum expr_kind {
	/* What lowering understands. Operands are evaluated from left to right. */
	EXPR_NUMBER,	/* number */
	EXPR_STRING,	/* text, unescaped; it holds no NUL */
	EXPR_VARIABLE,	/* text, variable; args are the keys. An aggregation's text starts with @ */
	EXPR_WILDCARD,	/* a * among the keys of `in`, `delete` or `foreach` */
	EXPR_UNARY,	/* op args[0] */
	EXPR_BINARY,	/* args[0] op args[1] */
	EXPR_TERNARY,	/* args[0] ? args[1] : args[2] */
	EXPR_SEQUENCE,	/* each of args, giving the last; only passes make one */
	EXPR_ASSIGN,	/* args[0] op= args[1]; ++ and -- add or subtract the number 1, see step */
	EXPR_SAMPLE,	/* args[0] <<< args[1]; `@a[k] = @sum(v)` becomes one too */
	EXPR_IN,	/* args[0] is the EXPR_VARIABLE whose row is sought */
	EXPR_MATCH,	/* args[0] =~ text; !~ is its negation */
	EXPR_CALL,	/* text, function (the first overload to try), args */
	EXPR_PRINT,	/* format, args; TYPE_STRING for the sprint family, else TYPE_VOID */
	EXPR_TABLE,	/* print(@name): variable; args[0], if any, is the most rows */
	EXPR_EXTRACT,	/* extractor of the statistic args[0]; a percentile is args[1] / args[2] */
	EXPR_HISTOGRAM, /* histograms[number] of args[0]; only printed, indexed or searched */
	EXPR_BUCKET,	/* args[0][args[1]], where args[0] is a histogram */
	EXPR_IN_RANGE,	/* args[1] in args[0], where args[0] is a histogram */
	EXPR_ARGUMENT,	/* word `number` of those that the provider passes to the handler */
	EXPR_LOAD,	/* `access` at the address args[0] */
	EXPR_STORE,	/* args[1] to `access` at the address args[0], giving args[1] */
	EXPR_EMBEDDED,	/* C in text */

	/* What the passes turn into the above. */
	EXPR_TARGET,   /* $text; the text of $$parms is "$parms" */
	EXPR_MEMBER,   /* args[0]->text */
	EXPR_INDEX,    /* args[0][args[1]] on anything but a variable */
	EXPR_ADDRESS,  /* &args[0] */
	EXPR_PRETTY,   /* args[0] followed by `number` dollar signs */
	EXPR_OPERATOR, /* @text(args): @cast, @defined, @count, @hist_log and the rest */
	EXPR_INVALID,  /* text is an error, reported only if this survives pruning */
};

enum step {
	STEP_NONE,
	STEP_PREFIX,
	STEP_POSTFIX, /* gives the old value */
};

enum space {
	SPACE_KERNEL,
	SPACE_USER,
	SPACE_FRAME,  /* saved registers or per-call data: never faults, and only we change it */
	SPACE_VECTOR, /* a program's floating-point registers: see tl_load_vector() */
};

struct access {
	enum space space;
	uint8_t size; /* 1, 2, 4 or 8 */
	bool is_signed;
};

enum {
	FORMAT_ABSENT = -1,
	FORMAT_STAR = -2
};

/*
 * Literal text, or one conversion. A conversion takes an argument for each FORMAT_STAR, and then
 * its value. That of 'm' and 'M' is the string of bytes already read, and that of 'H' an
 * EXPR_HISTOGRAM.
 */
struct format_piece {
	char conversion; /* 0 for text, or one of "duxXopcsbmMH" */
	unsigned flags;	 /* TL_FORMAT_* of abi/text.h */
	int width, precision;
	const char *text;
};

struct format {
	LIST(struct format_piece) pieces;
};

/* What the parser has found in embedded C, so that no pass has to read it. */
enum c_word {
	C_WORD_CURRENT = 1 << 0,     /* in any name, as in get_current() */
	C_WORD_NEXT = 1 << 1,	     /* STAP_NEXT */
	C_WORD_THIS = 1 << 2,	     /* THIS-> */
	C_WORD_FAULT_LABEL = 1 << 3, /* deref_fault: */
	C_WORD_PURE = 1 << 4,	     /* the annotations, each a comment of that one word */
	C_WORD_STABLE = 1 << 5,
	C_WORD_GURU = 1 << 6,
	C_WORD_STRING = 1 << 7,
};

/* A comment by which embedded C asks for a global: pragma:read:NAME or pragma:write:NAME. */
struct pragma {
	const char *name;
	bool writes;
	struct range range;
};

struct pragmas {
	LIST(struct pragma) list;
};

struct expr {
	enum expr_kind kind;
	enum type type;
	enum op op;
	enum step step;
	struct range range;
	LIST(struct expr) args;
	int64_t number;
	const char *text;
	struct variable *variable;
	struct function *function;
	struct format *format;
	enum tl_extractor extractor;
	bool lenient;	  /* EXPR_EXTRACT gives 0 for an empty statistic, as aggregations do */
	bool of_site;	  /* text such as $$name or $$parms has, which may be kept with the probe */
	bool is_verdict;  /* EXPR_NUMBER that answers @defined */
	bool at_entry;	  /* EXPR_SEQUENCE of one, the operand of @entry, until hoist_entries() */
	unsigned c_words; /* of EXPR_EMBEDDED */
	struct access access;
	const struct ctype *ctype; /* the traced program's type of this value, if known */
	unsigned tokens; /* TRAIT_SYMBOL and TRAIT_USER_SYMBOL, if in the kernel it may hold such */
	unsigned sliced; /* place/slice.h */
	bool noted;	 /* a report's step does this, and the report recalls the result */
	struct memo *memo; /* of the target of a fold, or NULL: place/plan.h */
};

enum stmt_kind {
	STMT_BLOCK,   /* stmts; also the empty statement */
	STMT_EXPR,    /* expr */
	STMT_IF,      /* expr, body, optional other */
	STMT_LOOP,    /* optional init, expr and step, then body; `while` too */
	STMT_FOREACH, /* expr is an EXPR_VARIABLE (with keys, a slice) or a histogram; each, body */
	STMT_TRY,     /* body, other; the optional expr is the variable for the message */
	STMT_DELETE,  /* expr, an EXPR_VARIABLE */
	STMT_RETURN,  /* optional expr */
	STMT_BREAK,
	STMT_CONTINUE,
	STMT_NEXT,
	STMT_BIND, /* in an alias, `@bind $name = expr`: init is the EXPR_TARGET; passes remove it
		    */
};

struct foreach_clause {
	LIST(struct expr) keys; /* the variables that receive them */
	struct expr *value;	/* optional, likewise */
	struct expr *limit;	/* optional */
	struct tl_order order;
};

struct stmt {
	enum stmt_kind kind;
	struct range range;
	LIST(struct stmt) stmts;
	struct expr *init, *expr, *step;
	struct stmt *body, *other;
	struct foreach_clause *each;
	unsigned sliced; /* place/slice.h */
};

struct variable {
	const char *name;
	struct range range;
	enum type type; /* of its value */
	bool is_global;
	bool is_private;
	bool is_synthetic; /* made by a pass: never warned about, set from outside or displayed */
	const struct ctype *ctype;

	/* Globals only. */
	int key_count;
	enum type key_types[TL_MAX_KEYS];
	const char *key_headings[TL_MAX_KEYS], *value_heading; /* or NULL: pass/heading.h */
	int64_t size;					       /* declared, or 0 */
	bool wraps;
	struct expr *initial;	     /* a literal, or NULL */
	enum tl_aggregate aggregate; /* what an @name is assigned */
	unsigned extractors;	     /* bit N: some code applies enum tl_extractor N to it */
	LIST(struct tl_histogram) histograms; /* the distinct ones that it needs, percentiles too */
	bool displayed;			      /* written and never read, so printed at exit */

	struct variable_plan *plan; /* place/plan.h */
};

typedef LIST(struct variable) variable_list;

/*
 * What the passes may assume about a function that is written in C. A primitive has them in
 * abi/primitives.def, and embedded C as annotations.
 */
enum trait {
	TRAIT_PURE = 1 << 0,   /* no effect: a call whose result is unused may go */
	TRAIT_FAILS = 1 << 1,  /* may raise an error */
	TRAIT_KERNEL = 1 << 2, /* exists only in the kernel; a report calls into the module */
	TRAIT_USER = 1 << 3,   /* exists only in staprun; an event queues it, if it has no result */
	TRAIT_GURU = 1 << 4,   /* needs -g */
	TRAIT_TASK = 1 << 5,   /* looks at the interrupted task or CPU */
	TRAIT_FIXED = 1 << 6,  /* the same result all through a handler */
	TRAIT_PROBE = 1 << 7,  /* uses the context's `probe` and `regs` */
	TRAIT_STATE = 1 << 8,  /* uses the context's `state` */
	TRAIT_PAGES = 1 << 9,  /* reads user memory, so may ask for the handler to be run again */
	TRAIT_NAME = 1 << 10,  /* its string result is a struct tl_name */
	TRAIT_SYMBOL = 1 << 11,	     /* in the kernel its result may hold a kernel token */
	TRAIT_USER_SYMBOL = 1 << 12, /* in the kernel its result may hold a user token */
	TRAIT_OPAQUE = 1 << 13,	     /* takes strings with their tokens, and may pass them on */
	TRAIT_SNAPSHOT = 1 << 14,    /* sends the user stack through the ring */
	TRAIT_FLEETING = 1 << 15, /* its result lasts only in a kernel handler, so a report moves */
	TRAIT_WAKES = 1 << 16,	  /* may wake a task, so it uses the context's `interrupts` */
	TRAIT_EXITS = 1 << 17,	  /* ends the run */
	TRAIT_VARIES = 1 << 18,	  /* not `kernel` or `task`, yet its result may differ next time */
	TRAIT_CONST = 1 << 19,	  /* its operands decide its result, for the whole run */
	TRAIT_OF_PROBE = 1 << 20, /* the probe does */
};

struct function {
	const char *name;
	struct range range;
	enum type type;
	bool is_private;
	int64_t priority;
	variable_list parameters;
	variable_list locals; /* without the parameters */
	struct stmt *body;    /* NULL for a primitive and for embedded C */
	const char *embedded; /* the C, whose place is embedded_range */
	struct range embedded_range;
	unsigned c_words;
	struct pragmas pragmas;
	LIST(struct expr) accesses; /* the C's calls of accessors, whose operands only it knows */
	struct expr *accessed;	    /* the global, if this is an accessor: pass/accessor.h */
	const struct operation *primitive; /* tree/operations.h */
	unsigned traits;
	struct function *next_overload; /* where `next` goes */
	LIST(struct function) callers;	/* tree/calls.h */
	const struct ctype *ctype;
	struct probe *caller;	/* if this is its own copy, for the sake of its $variables */
	struct range first_use; /* a call that pulled it in, for the path from the user's line */

	struct routine *plan; /* place/plan.h */
};

/* One dotted part of a probe point. */
struct component {
	const char *name;	/* may hold * and ** */
	struct expr *parameter; /* a literal, or NULL */
	struct range range;
};

/* A probe point as written, after braces have been multiplied out. */
struct point {
	LIST(struct component) components;
	bool optional;	 /* ? or ! */
	bool sufficient; /* ! */
	struct expr *condition;
	struct range range;
};

/* A `probe` declaration. With names it is an alias, and `body` is its prologue. */
struct probe_decl {
	LIST(struct point) names;
	LIST(struct point) points;
	struct stmt *body, *epilogue; /* an alias may lack either */
	struct range range;
};

struct embedded_code {
	const char *text;
	struct range range;
};

/* One parsed file. */
struct file {
	struct source *source;
	LIST(struct variable) globals;
	LIST(struct function) functions;
	LIST(struct probe_decl) probes;
	LIST(struct probe_decl) aliases;
	LIST(struct embedded_code) embedded;
};

/* `$a->b` as it was before reducing, or what an alias bound to a name. Filters can test it. */
struct mention {
	const char *name;
	const struct expr *value;
	bool is_bound;
};

struct mentions {
	LIST(struct mention) list;
};

/* The two handlers of a return probe that keeps values from the entry. They share its site. */
struct probe_pair {
	struct probe *at_entry, *at_return;
	int64_t bytes; /* of their data for each call, whose first word says that the entry has
			  ended */
};

/* A handler at one site, with its own copy of the body, aliases and condition included. */
struct probe {
	struct site *site;
	const char *name;    /* pn() */
	struct range range;  /* of the point that the declaration wrote */
	const char *spelled; /* that point, if it is the user's and is expected to fire */
	struct stmt *body;
	variable_list locals;
	LIST(struct function) copies; /* those whose `caller` it is */
	struct variable
		*value;	    /* a string local that staprun sets before and reads after, or NULL */
	const char *marker; /* that an alias makes of this tracepoint, or NULL */
	struct mentions mentions;
	const struct probe_pair *pair; /* or NULL */

	struct routine *plan;	       /* place/plan.h */
	struct attachment *attachment; /* emit/attach.h */
};

#endif
