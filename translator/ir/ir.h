/*
 * The intermediate representation: typed three-address code, with all of a script's meaning spelt
 * out. A back end chooses how each instruction is done, and nothing else.
 *
 * Control keeps its structure, since BPF's verifier refuses a plain jump backwards. IR_LOOP is the
 * only way back. Every other jump goes forwards, to a label in its own block or in one around it.
 */
#ifndef TRANSLATOR_IR_IR_H
#define TRANSLATOR_IR_IR_H

#include "abi/script.h"
#include "translator/base/numbering.h"
#include "translator/tree/operations.h"
#include "translator/tree/unit.h"

#include <stdio.h>

enum half {
	HALF_USER,
	HALF_KERNEL,
	HALVES,
};

/*
 * A variable has a name, starts as 0 or "", and lasts as long as its routine. A temporary lasts
 * from the instruction that defines it to the end of that instruction's block.
 */
struct ir_slot {
	enum tl_kind kind;
	unsigned number; /* in its routine */
	const char *name;
};

enum ir_origin {
	IR_CONSTANT,
	IR_SLOT,
	IR_ARGUMENT,  /* word `number` of those that the event passes */
	IR_SITE_TEXT, /* string `number` of the probe's `texts` */
	IR_PROBE,     /* its number */
};

struct ir_value {
	enum ir_origin origin;
	enum tl_kind kind;
	union {
		int64_t number; /* a constant name or key is empty */
		const char *text;
		const struct variable *global;
		const struct numbered *data; /* a regex's program, or a field */
		const struct ir_slot *slot;
	};
};

struct ir_label {
	const char *name;
	unsigned number;
	bool used;
};

struct ir_block {
	LIST(struct ir) list;
};

enum ir_kind {
	IR_STATEMENT, /* `body` is that of the script's statement at `range` */
	IR_IF,	      /* operand 0 chooses between `body` and `other` */
	IR_LOOP,      /* `body`, until a jump leaves it */
	IR_LABEL,     /* `label` is here */
	IR_LANDING,   /* `label` is at the start of `body`, which is otherwise skipped */
	IR_JUMP,      /* to `label`; if there is an operand, only when that is 0 */

	/* If one of the rest has a label, an error is blamed on `position` and goes there. */
	IR_COPY,
	IR_OPERATE, /* `opcode` */
	IR_CALL,    /* `callee` */
	IR_PACK,    /* a key, which lasts until the end of the block */
	IR_COMPACT, /* frees scratch space from a mark up, but for the variables that follow it */

	/* Only the kernel half has these. */
	IR_LOAD,   /* `access`, at an address */
	IR_STORE,  /* likewise, of operand 1 */
	IR_RECORD, /* queues the operands, packed with raw names, for `callee` in staprun */
	/*
	 * Takes all of a handler's locks, or gives 0. Each has three operands: a global, the key of
	 * a stripe or else void, and whether others may share it.
	 */
	IR_LOCK,
	IR_UNLOCK,
	IR_C_EXPRESSION, /* `expr` */
	/* `function`, on its parameters. The last operand is a variable, set if it declines. */
	IR_C_FUNCTION,
};

struct ir_pack {
	uint64_t raw_names; /* bit N: operand N stays two words, and does not become a string */
	uint64_t words;	    /* the most that it takes; if 0, it is built in scratch space */
};

struct ir {
	enum ir_kind kind;
	bool defines; /* its result is a new temporary */
	const struct ir_slot *result;
	struct ir_value *operands;
	int count;
	unsigned position; /* in the program's list, from 1; 0 leaves the blame to the caller */
	const struct ir_label *label;
	struct ir_block body, other;
	union {
		struct range range;
		enum tl_opcode opcode;
		const struct ir_routine *callee;
		struct ir_pack pack;
		struct access access;
		const struct expr *expr;
		const struct function *function;
	};
};

enum ir_role {
	IR_FUNCTION,
	IR_SERVICE, /* does one operation for the other half, on a cursor over its operands */
	IR_REPORT,  /* or a report's step */
	IR_EVENT,   /* runs once its back end has claimed a context */
	IR_ROLES,
};

/* What a routine asks of whoever starts it, besides its needs. */
enum ir_request {
	IR_WANTS_PROBE = 1 << 0,      /* the context's `probe` and `regs` */
	IR_WANTS_INTERRUPTS = 1 << 1, /* its `interrupts` */
	IR_WANTS_ATTEMPT = 1 << 2,    /* its `attempt` */
	IR_IS_PLAIN = 1 << 3,	      /* a service that only formats, so any thread may run it */
	IR_IS_RECURSIVE = 1 << 4,
};

struct ir_routine {
	enum ir_role role;
	unsigned number;  /* among those of its role in its half */
	const char *name; /* a function's */
	unsigned needs, requests;
	LIST(struct ir_slot) variables; /* its parameters come first */
	int parameter_count;
	const struct ir_slot *result; /* a variable, or NULL */
	unsigned slot_count, label_count;
	size_t size; /* in instructions */
	int hold_count;
	struct ir_block body;
};

/* Probes whose code is the same share a routine. */
struct ir_probe {
	struct probe *probe;
	const struct ir_routine *code[HALVES]; /* a report has its step in the kernel half */
	unsigned position;
	unsigned debut;
	LIST(const char) texts;
};

struct ir_group {
	const char *name;
	size_t members; /* in `members` */
};

struct ir_event_site {
	int probe;
	unsigned readers; /* in `reader_lists` */
	bool in_user_space;
};

struct ir_event {
	const char *name;
	unsigned groups; /* in `group_lists` */
	LIST(struct ir_event_site) sites;
};

/* What abi/filter.h describes. Events have much in common, so each table is kept once. */
struct ir_filters {
	struct numbering readers;      /* arrays of struct tl_step */
	struct numbering members;      /* of struct tl_member */
	struct numbering reader_lists; /* of int: a reader, or -1 */
	struct numbering group_lists;  /* of struct ir_group */
	LIST(struct ir_event) events;
};

struct ir_program {
	/* Callees come first, but for cycles. */
	LIST(struct ir_routine) routines[HALVES][IR_ROLES];
	LIST(struct ir_probe) probes;
	struct numbering positions; /* "file:line:column" */
	struct numbering debuts;    /* points, as the script spelt them */
	struct numbering regexes;   /* programs and automata */
	struct ir_filters filters;
	struct tl_limits limits;
	uint64_t step_scratch; /* in bytes */
	unsigned tokens;       /* as in struct tl_script */

	bool has_kernel_half, calls_in_target;
	bool kernel_prints, kernel_uses_state, kernel_has_locks;
	const struct ir_routine *c_printer; /* prints for embedded C; NULL if there is none */
};

static inline bool ir_is_literal(struct ir_value v)
{
	return v.origin == IR_CONSTANT && v.kind == TL_KIND_string;
}

static inline bool ir_name_is_raw(uint64_t raw_names, int operand)
{
	return raw_names >> MIN(operand, 63) & 1;
}

/* The most words that a value is packed in, or 0 if only its length can tell. */
unsigned ir_packed_words(struct ir_value v, bool raw);
/* Adds bytes that are the same for two routines only if they do the same. */
void ir_fingerprint(const struct ir_routine *r, GByteArray *out);
void ir_print(const struct ir_program *program, enum half half, FILE *out);

#endif
