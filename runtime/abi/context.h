/*
 * What a running handler works with. staprun has one context. Each CPU has one for each depth of
 * nesting, so that an interrupt's handler can run in the middle of another.
 */
#ifndef TL_ABI_CONTEXT_H
#define TL_ABI_CONTEXT_H

#include "abi/base.h"

/* Why a handler is being unwound. */
enum tl_error {
	TL_OK,
	TL_ERROR_SCRIPT, /* ends the run unless caught */
	TL_ERROR_FAULT,	 /* a bad address: loses the event unless caught */
	TL_ERROR_ABSENT, /* a user page that is not in memory: likewise */
	TL_ERROR_LAST_CATCHABLE = TL_ERROR_ABSENT,
	TL_ERROR_LIMIT,	 /* too many turns, too deep or out of scratch space: ends the run */
	TL_ERROR_MEMORY, /* no memory for a row or a string: loses the event */
	TL_ERROR_RETRY,	 /* abandoned, to be run again when the page is in */
};

enum tl_loss {
	TL_LOST_REENTRY,     /* events: the handler would have interrupted itself */
	TL_LOST_LOCK,	     /* events: a lock stayed busy */
	TL_LOST_FAULT,	     /* events: TL_ERROR_FAULT */
	TL_LOST_ABSENT,	     /* events: TL_ERROR_ABSENT */
	TL_LOST_MEMORY,	     /* events: TL_ERROR_MEMORY */
	TL_LOST_ERROR,	     /* events: an error under --suppress-handler-errors */
	TL_LOST_UNFILTERED,  /* events: TL_ERROR_FAULT before any handler */
	TL_LOST_UNTRIED,     /* events: TL_ERROR_ABSENT before any handler had an effect */
	TL_LOST_MISSED,	     /* events: the kernel did not call us, and counted it */
	TL_LOST_RETURNS,     /* events: a user function may have returned unseen */
	TL_LOST_SAMPLES,     /* events: a timer in the kernel fired a period late or more */
	TL_LOST_UPDATES,     /* updates: no buffer had room */
	TL_LOST_RECORDS,     /* printed records: the ring had no room */
	TL_LOST_STRING_ENDS, /* strings: cut at the limit */
	TL_LOST_STACKS,	     /* user stacks: the ring had no room */
	TL_LOST_PAUSES,	     /* runs of samples, of unknown length: the kernel throttled an event */
	TL_LOSS_KINDS,
};

/* The -D settings that the runtime needs. The translator fills in every default. */
struct tl_limits {
	u64 string_bytes;   /* MAXSTRINGLEN */
	u64 scratch_bytes;  /* MAXSCRATCH: of each kernel context; 0 if handlers use none */
	u64 kernel_bytes;   /* MAXMEMORY: the budget of all that the module allocates; 0: default */
	u64 user_bytes;	    /* MAXUSERMEMORY: of staprun's tables and queues; 0: default */
	u64 buffer_bytes;   /* BUFFERSIZE: fixes the size of partial buffers; 0 lets them grow */
	u64 ring_bytes;	    /* -s: of each CPU's output ring; 0: default */
	u64 kernel_actions; /* MAXACTION */
	u64 user_actions;
	u32 lock_tries;	   /* MAXTRYLOCK */
	u32 lock_delay_us; /* TRYLOCKDELAY */
	u32 backtrace;	   /* MAXBACKTRACE */
	u32 flags;	   /* enum tl_limit_flag */
};

enum tl_limit_flag {
	TL_STRICT = 1 << 0,
	TL_SUPPRESS_ERRORS = 1 << 1,
	TL_NO_OVERLOAD = 1 << 2,
	TL_TIMING = 1 << 3,
};

/* Those of the running script. Each half's runtime defines it. */
extern struct tl_limits tl_limits;

/* Passed by a provider that can run a handler again after it met an absent user page. */
struct tl_attempt {
	bool may_retry; /* cleared by the handler's first effect */
	u8 regparm;	/* how many arguments a 32-bit function has in registers, by regparm() */
	u64 absent;	/* set to the address when the handler is abandoned */
	struct tl_paging *paging;
	const u64 *arguments; /* of a system call, else NULL */
};

/* A point that a script spells out has a number for its debut, to tell whether it ever fired. */
#define TL_DEBUTS 255
#define TL_GATE_DEBUTS 16
#define TL_GATE_FILTERING (0xffULL << TL_GATE_DEBUTS)
#define TL_GATE_SHUT (~0ULL << (TL_GATE_DEBUTS + 8))

/* Text that is being built: abi/text.h. */
struct tl_text {
	char *next, *end;
	char *start;
	/* Makes room for `bytes` more and returns true. If NULL, text that does not fit is cut. */
	bool (*grow)(struct tl_text *t, u64 bytes);
	struct tl_context *context;
	bool cut;
	bool ended; /* a string, by a NUL: the rest is dropped, and that is no loss */
};

struct tl_context {
	/*
	 * A handler may start here if `attention`, `busy` and its own bit of `unheard` are 0.
	 * Only the owning CPU writes the last two.
	 */
	union {
		u64 gate;
		struct {
			u8 unheard[TL_GATE_DEBUTS / 8]; /* points yet to fire here */
			u8 filtering; /* some probe is `filtered`; only tracepoints look */
			u8 attention; /* a cut or a stop is due; in staprun, abort the report */
			u32 busy;     /* the preempt count of the handler that is running */
		};
	};
	struct tl_buffer *buffer; /* abi/fold.h */

	/* The output ring: abi/ring.h. Positions count bytes and never wrap. */
	char *ring;
	u64 ring_mask;
	u64 ring_next;	/* where the next record goes */
	u64 ring_limit; /* going past it takes the slow path */
	u64 *ring_head; /* what staprun may read up to */
	u64 stamp;	/* of this handler's records and plain stores; 0 before the first */

	/* Scratch space. Strings and keys grow up from `scratch`, and foreach lists down. */
	char *top;
	char *limit;
	char *scratch;
	char *scratch_end;

	s64 actions;	 /* loop turns and calls left */
	u64 stack_floor; /* calls may not take the stack below this */
	u32 depth;	 /* of recursive calls */
	u32 lock_id;	 /* what this CPU writes into a lock that it holds alone */
	u32 cpu;
	u32 stores;   /* counts the plain stores that have a TL_TALLY_TURN */
	bool reading; /* it may have a share of a lock */
	u8 epoch;     /* in staprun: the low bits of the one whose partials are being merged */

	u32 error;    /* enum tl_error */
	u32 position; /* where in the script, counted from 1; 0 until known */
	struct tl_str message;
	bool in_company;  /* in staprun: other threads are allocating, adding rows or naming too */
	bool merges_held; /* in staprun: partials that were kept from their epoch */
	bool for_table;	  /* what is being expanded is an aggregation's key */

	/* Set only for handlers that use them. */
	const struct tl_probe *probe;
	void *regs;		    /* struct pt_regs, or NULL */
	struct tl_attempt *attempt; /* or NULL; back to NULL when the handler ends */
	u64 interrupts;		    /* as they were before the handler took its locks */
	struct tl_state *state;	    /* the last match, and tokenize's input */
	struct tl_str value;	    /* of a procfs or input handler */
	struct tl_stay *stay;	    /* in a report's step, which may pause; otherwise NULL */
	struct tl_text text;	    /* of a sprintf, which has scratch space to itself */

	u64 lost[TL_LOSS_KINDS];
	u32 lost_position[TL_LOSS_KINDS]; /* of the latest, or 0 */
	char message_space[128];
};

/* Starts unwinding. The message has to outlive the handler's frames: a literal, or in scratch. */
TL_COLD void tl_raise(struct tl_context *c, enum tl_error error, struct tl_str message);
/* Likewise, with the message "TEXT 0xADDRESS". */
TL_COLD void tl_raise_at(struct tl_context *c, enum tl_error error, const char *text, u64 address);

/* Rows, stored strings and buckets come from each half's own allocator. It returns NULL if full. */
void *tl_alloc(struct tl_context *c, u64 size);
void tl_free(struct tl_context *c, void *block, u64 size);

#endif
