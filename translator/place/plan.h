/* What placement finds out and decides, for lowering and for --explain. */
#ifndef TRANSLATOR_PLACE_PLAN_H
#define TRANSLATOR_PLACE_PLAN_H

#include "translator/provider/site.h"
#include "translator/tree/unit.h"
#include "translator/tree/use.h"

/* What a routine does, itself or through calls. These continue enum trait. */
enum deed {
	DOES_PRINT = 1 << 21, /* or queue a primitive for staprun */
	DOES_ASK_STAPRUN = 1 << 22,
	DOES_USE_GLOBAL = 1 << 23,
	DOES_USE_LIVE_GLOBAL = 1 << 24, /* one that is not constant */
	DOES_STORE = 1 << 25,		/* to the traced program's memory */
	DOES_CALL_BACK = 1 << 26,	/* from embedded C into the script */
	DOES_FAIL = 1 << 27,		/* may raise an error that can be caught */
	DOES_CHANGE_KERNEL = 1 << 28,	/* or anything else outside the script, from there */
	DOES_SHARE_STAMP = 1 << 29,	/* between its plain stores, and with its records */
	DOES_ACT = 1 << 30,		/* has any effect, but on locals and on the last match */
	DOES_OBSERVE = 1u << 31,	/* calls C whose result its operands do not decide */
};

#define TOKEN_TRAITS (TRAIT_SYMBOL | TRAIT_USER_SYMBOL)

enum handler_kind {
	HANDLER_NEVER,
	HANDLER_EVENT,
	HANDLER_REPORT,
	HANDLER_MOVED, /* a report that runs wholly in the kernel */
	HANDLER_STEP,  /* the part of a report that does */
};

/* Why something was decided: a phrase, and the place that forced it. */
struct reason {
	const char *text;
	struct range range;
};

/* A lock that a kernel handler takes. */
struct hold {
	struct variable *global;
	struct expr
		*stripe; /* can be evaluated when the locks are taken; NULL for a shared global */
	bool writes;
};

/* A report's write to a resident global that its step cannot make. */
struct late_write {
	const struct use *use;
	struct reason need; /* what only staprun has */
};

struct casting {
	struct variable *global;
	unsigned roles; /* enum tl_role */
};

/* How a fold finds its partial without making the text of its keys. */
struct memo {
	LIST(struct expr) assignments; /* to the locals that the keys are now made from */
	LIST(struct expr) operands;    /* those of the locals that decide the keys */
	unsigned number;	       /* in its routine */
};

/* A handler or a function. */
struct routine {
	struct probe *probe;
	struct function *function;
	struct stmt *body; /* NULL for C */
	LIST(struct use) uses;
	LIST(struct expr) calls;
	LIST(struct expr) tried_calls;	/* those of them that are inside a `try` */
	LIST(struct expr) looped_calls; /* and those inside a loop */
	unsigned deeds;
	unsigned stamps; /* the plain stores that one run may flush, up to 2 */
	unsigned mark;	 /* of the last search that reached it */
	bool in_kernel, in_user;
	bool in_step; /* it is a report's step, or a copy of a function for one */
	bool retried; /* it may run in a handler that can be abandoned and run again */

	/* Functions. Every cycle of calls has a recursive one in it. */
	bool recursive, on_path, is_listed;
	unsigned cost; /* the calls that one call of it makes, leaving loops aside */
	unsigned result_tokens;
	bool returns_name;
	unsigned number;	/* tells it from others of the same name */
	struct expr *next_call; /* what `next` does; its arguments are copies of the parameters */
	struct routine_code *code[2]; /* lower/, for each half */

	/* Handlers. */
	enum handler_kind kind;
	struct reason reason;
	LIST(struct use) globals; /* through calls too: one for each global, with `how` combined */
	LIST(struct hold) holds;
	bool reads_late; /* it is retried, and may read user memory after it has had an effect */

	/* Reports. */
	bool cuts;
	bool sees_names;      /* abi/script.h */
	struct routine *step; /* NULL if that has no code */
	LIST(struct late_write) late_writes;
	LIST(struct casting) roles; /* by the globals' numbers */
};

struct variable_plan {
	unsigned tokens, key_tokens;

	/* Locals. */
	bool is_name; /* only ever a task's name, so it is kept as two words */
	unsigned assignments;
	unsigned name_assignments;    /* those of them that give it a task's name */
	unsigned number;	      /* tells it from others of the same name */
	unsigned used_mark, set_mark; /* for delay.c */
	/* For memo.c. A local that is only read as a key gives way to the text that it is set to.
	 */
	unsigned other_reads;
	struct definition *definition;
	bool is_deferred;
	struct expr *deferred;

	/* Globals. */
	struct tl_global description;
	struct reason reason;
	unsigned kernel_how; /* what kernel handlers do with it */
	LIST(struct use) kernel_uses;
	struct use *late_write;	   /* by a report, while probes are armed */
	struct use *ordered_write; /* by a kernel handler, whose result depends on those before */
	struct use *step_use;
	bool stays_flushed;	  /* even if a step would want it */
	bool has_turns;		  /* a handler that stores to it shares its stamp */
	bool is_lent;		  /* it is local, and a step gets a copy */
	unsigned stripe_columns;  /* the keys that every kernel handler knows in time */
	unsigned varying_columns; /* those that are not always a literal */
	struct expr *unknown_key; /* an access that left no such key */
	bool has_many_keys;	  /* it did so by being one too many for its handler */
	struct use *summary;	  /* while a handler's `globals` are collected */
	bool is_fixed;		  /* flushed into a fixed partial, not through an index */
	unsigned partial;	  /* the word at which that starts, or the index's number */
};

struct plan {
	LIST(struct routine) functions; /* callees first, but for cycles */
	LIST(struct routine) handlers;
	unsigned marks;
	unsigned tokens; /* that kernel code makes */
	unsigned naming; /* enum tl_naming, as far as kernel code decides it */
	unsigned fixed_words, index_count;
	bool has_memos; /* they have the last index */
	bool kernel_exits;
};

/* survey.c: the routines, their uses of globals and the graph of calls. */
void survey_program(struct unit *u);
/* These three add to that. A copy shares its variables with the original. */
void survey_copy(struct unit *u, struct function *copy, const struct routine *original);
void survey_step(struct unit *u, struct routine *step);
void survey_callees(struct unit *u, struct routine *handler);
/* What this node does, leaving aside its operands and the script's own functions. */
unsigned expr_own_deeds(const struct expr *e);
/* Likewise, with all that its function does. */
unsigned expr_deeds(const struct expr *e);
/* Whether it has DOES_ACT. The second looks at all that is below the statement. */
bool expr_acts(const struct expr *e);
bool stmt_acts(struct stmt *s);
/* Gives each routine the deeds of all that it calls. */
void deeds_spread(struct unit *u);
/* Calls `each` once for `r` and each routine below it that has one of `deeds`, or any if 0. */
void routine_search(struct unit *u, struct routine *r, unsigned deeds,
		    void (*each)(struct routine *r, void *data), void *data);
/* The call in its own body by which a routine comes to have one of these deeds. */
struct range routine_deed_range(const struct routine *r, unsigned deeds);
/* Whether this node is, or calls something that uses, a global that is not constant. */
bool expr_is_live_use(const struct expr *e);

/* tokens.c: which strings may hold a symbol or a stack that only staprun can name. */
void tokens_trace(struct unit *u);
void tokens_check(struct unit *u);
/* Whether, in the kernel, this looks at the text of its string operands. */
bool expr_inspects_operands(const struct expr *e);

/* names.c: which strings are always a task's name. */
void names_trace(struct unit *u);
bool expr_is_name(const struct expr *e);

/* delay.c: a library's assignments wait until the handler needs them. */
void assignments_delay(struct unit *u, struct routine *handler);

/* memo.c: folds whose keys are text made from numbers and names. It comes after the layout. */
void memos_plan(struct unit *u);

/* stripes.c: which keys a handler knows by the time that it takes its locks. */
void stripes_narrow(struct unit *u, struct routine *handler);
void holds_collect(struct unit *u, struct routine *handler);
/* Of two trees, one of which is a stripe's key. */
bool expr_same(const struct expr *a, const struct expr *b);

/* place.c: whether events could do without having it in the kernel. */
bool global_may_flush(const struct variable *global);

/* steps.c. The first returns whether globals have to be placed again. */
bool steps_plan(struct unit *u);
void steps_build(struct unit *u);

/* order.c: what depends on the order of kernel handlers. The second is for placed globals. */
void order_find_writes(struct unit *u);
void order_find_stamps(struct unit *u);

/* retry.c */
void retries_decide(struct unit *u);

/* These two add to the globals' descriptions what their outputs need. */
void sums_find_rising(struct unit *u);
void intervals_find(struct unit *u);

/* layout.c: the descriptions of the globals, once they are placed. */
void layout_globals(struct unit *u);

static inline bool handler_is_in_kernel(const struct routine *handler)
{
	return handler->kind != HANDLER_NEVER && handler->kind != HANDLER_REPORT;
}

static inline bool report_runs_while_armed(const struct routine *report)
{
	enum tl_trigger trigger = report->probe->site->trigger;

	return trigger != TL_TRIGGER_BEGIN && trigger != TL_TRIGGER_END &&
	       trigger != TL_TRIGGER_ERROR;
}

static inline enum tl_place global_place(const struct variable *global)
{
	return global->plan->description.place;
}

static inline bool global_is_resident(const struct variable *global)
{
	return global_place(global) >= TL_CONSTANT;
}

static inline bool global_has_kernel_store(const struct variable *global)
{
	return global_is_resident(global) || global->plan->is_lent;
}

#endif
