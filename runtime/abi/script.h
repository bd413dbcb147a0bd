/* What the two halves of a built script export, and how a .ko file carries them. */
#ifndef TL_ABI_SCRIPT_H
#define TL_ABI_SCRIPT_H

#include "abi/context.h"
#include "abi/filter.h"
#include "abi/global.h"

struct tl_store;

/* Neither section is loaded into the kernel. */
#define TL_INFO_SECTION ".tapline.info"
#define TL_USER_SECTION ".tapline.user" /* abi/bytecode.h */
#define TL_INFO_MAGIC "Tapline"

struct tl_info {
	char magic[8];
	u32 abi_version;
	u32 has_kernel_half; /* without one the file is just a carrier, and is never loaded */
	char release[72];    /* of the kernel that it was built for */
};

/* What makes staprun run a report handler, and what the probe's parameters then mean. */
enum tl_trigger {
	TL_TRIGGER_NONE,  /* an event handler, or `never` */
	TL_TRIGGER_BEGIN, /* these three go by rising parameters[0], then in the script's order */
	TL_TRIGGER_END,
	TL_TRIGGER_ERROR,
	TL_TRIGGER_TIMER,	/* every parameters[0] ns, give or take up to parameters[1] */
	TL_TRIGGER_INPUT_CHAR,	/* the context's value is the character */
	TL_TRIGGER_INPUT_LINE,	/* or the line */
	TL_TRIGGER_PROCFS_READ, /* of the file `symbol`, with umask and largest size as parameters
				 */
	TL_TRIGGER_PROCFS_WRITE,
};

#define TL_PROBE_PARAMETERS 5

struct tl_probe {
	/*
	 * An event handler takes its probe and then the words that its provider passes.
	 * A report that has moved is a tl_report_fn, and so is the step of one that has not. NULL
	 * if the kernel has nothing to run, and in the user half.
	 */
	void (*handler)(void);
	const struct tl_provider *provider; /* of an event handler, in the kernel half */
	const char *point;		    /* pp() */
	const char *name;		    /* pn() */
	const char *module, *symbol;	    /* never NULL */
	u32 point_length, name_length, function_length; /* the last is of the symbol's start */
	s64 parameters[TL_PROBE_PARAMETERS];
	u32 position; /* of its probe point */
	bool optional;
	bool uses_regs;	  /* it needs all of the registers, not only a function's arguments */
	bool retried;	  /* it reads user memory, so it may ask to be run again */
	u8 debut;	  /* its point's place in the script's `debuts`, or 0 */
	u32 number;	  /* its own, in the list of probes */
	bool filtered;	  /* a tracepoint's handler is to pass the hit to the filters' sieve */
	const u64 *table; /* more parameters, which end in 0; or NULL */
	const struct tl_str *texts; /* what $$name and the like stand for in its handler */
};

/* The caller prepares the context, with `probe` set, and looks at `error` afterwards. */
typedef void tl_report_fn(struct tl_context *c);

/* What is done with a global that the kernel has, for the sake of one report. */
enum tl_role {
	TL_ROLE_LENT = 1 << 0,	   /* first, the kernel gets staprun's copy */
	TL_ROLE_LOCKED = 1 << 1,   /* the step holds its locks */
	TL_ROLE_FROZEN = 1 << 2,   /* and keeps it as it finds it, in case the run ends there */
	TL_ROLE_CLEARED = 1 << 3,  /* staprun's copy is out of date */
	TL_ROLE_COPIED = 1 << 4,   /* and it is filled again before the report runs */
	TL_ROLE_REPLACED = 1 << 5, /* last, staprun's copy takes the place of the kernel's, */
	TL_ROLE_ADDED = 1 << 6,	   /* or is added to it */
};

struct tl_use {
	u16 id;
	u16 roles;
};

/* By rising id. */
struct tl_uses {
	const struct tl_use *items;
	u32 count;
};

struct tl_report {
	const struct tl_routine *routine; /* NULL if it has moved */
	u32 probe;			  /* its index in the list of probes */
	u8 trigger;			  /* enum tl_trigger */
	/* It runs wholly in the kernel. Its uses are for when no probe is armed. */
	bool moved;
	bool cuts;	  /* it happens at a cut, and so it has a step, if only an empty one */
	bool prints;	  /* so earlier output from events is drained first */
	bool sees_names;  /* it uses a flushed global that may hold user-space names */
	bool step_walks;  /* its step has a foreach */
	u32 step_scratch; /* in bytes, besides the lists for those */
	struct tl_uses uses;
};

/* A printed record in an output ring. Its arguments follow, packed as the words of a key are. */
struct tl_record {
	u32 tag;   /* its index in the script's `printers` */
	u32 bytes; /* its whole length, a multiple of 8 */
	u64 stamp; /* the same for all that one handler printed */
	u64 words[];
};

/* These share a script's `tokens` with the kinds. They tell staprun what it may not forget. */
enum tl_naming {
	TL_NAMES_NUMBERS = 1 << 16, /* a stored number may be named as a user address */
	TL_MAKES_MARKS = 1 << 17,   /* a stored number may be a result of ustack() */
	TL_HIDES_MARKS = 1 << 18,   /* so may one that @entry keeps, where staprun cannot look */
	TL_NAMES_PYTHON = 1 << 19,  /* it calls python_function() */
};

/* The user half starts with this. */
struct tl_script {
	struct tl_limits limits;
	struct tl_store *const *stores; /* one for each global, by id */
	u32 store_count;
	const struct tl_probe *probes; /* all of them, numbered alike in both halves */
	u32 probe_count;
	const struct tl_report *reports;
	u32 report_count;
	const struct tl_printer *printers;
	u32 printer_count;
	bool has_plain_printers;
	const char *const *positions; /* "file:line:column"; positions[0] is NULL */
	u32 position_count;
	const char *const *arguments; /* the script's, for argv */
	u32 argument_count;
	unsigned tokens;	   /* bit N: the kernel half may make tokens of kind N */
	const char *const *debuts; /* points as the script wrote them; debuts[0] is NULL */
	u32 debut_count;
	bool calls_in_target;
	const char *digest; /* of its text and arguments, and so the same for every kernel */
};

/*
 * The kernel's side of a call from a report handler. It takes packed arguments, and returns its
 * result in one of the last two.
 */
typedef void tl_call_fn(struct tl_context *c, const u64 *words, s64 *number, struct tl_str *string);

/* The kernel half exports this as tl_module. */
struct tl_module {
	const struct tl_global *const *globals; /* by id; NULL for a local one */
	struct tl_store *const *stores;		/* by id; NULL unless resident, or lent to a step */
	u32 global_count;
	struct tl_probe *probes; /* filled in as the module is loaded */
	u32 probe_count;
	/*
	 * The list has for each probe the number of its model and its parameters, in decimal and
	 * each with a space after it. Then come its point, name, module and symbol, each with a
	 * NUL. An empty name stands for the point. The model has the rest.
	 */
	const char *probe_list;
	const struct tl_probe *probe_models;
	const struct tl_event *events; /* that can be filtered */
	u32 event_count;
	tl_call_fn *const *calls;
	u32 call_count;
	/*
	 * How every partial buffer starts: an empty partial for each flushed global that needs
	 * no key, which handlers update in place.
	 */
	const u64 *fixed_partials;
	u32 fixed_words;
	u32 index_count; /* the other flushed globals, which have an index each */
	bool prints;	 /* it needs output rings */
	bool uses_state;
	bool has_locks;
};

#endif
