/*
 * A site is one place or time at which a handler runs. Providers describe it, and each back end
 * attaches to it in its own way. The passes look at its common fields, and never at its kind.
 */
#ifndef TRANSLATOR_PROVIDER_SITE_H
#define TRANSLATOR_PROVIDER_SITE_H

#include "abi/perf.h"
#include "abi/script.h"
#include "abi/user_probe.h"
#include "translator/tree/unit.h"

/* Each has the member of its name, but for the profiler, which has a `timer`. */
enum site_kind {
	SITE_SESSION, /* the run's start, end and input, or `never` */
	SITE_PROCFS,
	SITE_TIMER,
	SITE_PROFILE, /* a timer on every CPU */
	SITE_PERF,
	SITE_WATCHPOINT,
	SITE_TRACEPOINT,
	SITE_NETFILTER,
	SITE_KERNEL_CODE,
	SITE_SYSCALL,
	SITE_USER_CODE,
	SITE_USER_DATA,
	SITE_PROCESS,
};

struct session_site {
	int64_t order; /* among those with its trigger, which go from the least */
};

struct procfs_site {
	const char *path;
	int umask;	    /* or -1 */
	int64_t most_bytes; /* that a read gives, or 0 */
};

/* In nanoseconds. */
struct timer_site {
	int64_t period; /* 0 for the kernel's own tick */
	int64_t spread; /* by which each period may differ */
};

/* As in perf_event_open(2). A counter has neither a period nor a frequency. */
struct perf_site {
	int64_t type, config;
	int64_t period, frequency;
	enum tl_perf_tasks tasks;
	const char *program; /* its path, for TL_PERF_PROGRAM */
};

struct watchpoint_site {
	const struct symbol *symbol; /* of the kernel's image, or NULL */
	uint64_t address;	     /* if there is none */
	int bytes;
	bool reads; /* as well as writes */
};

struct tracepoint_site {
	const char *module; /* "" for the kernel */
	const char *name;
	int argument_count;
};

/* As in struct nf_hook_ops. */
struct netfilter_site {
	int family, hook, priority;
};

struct kernel_code_site {
	struct image *image;  /* NULL if only the target can tell: then `function` is the symbol */
	const char *module;   /* as struct image has it */
	const char *function; /* as its source spells it */
	const struct symbol *symbol; /* or NULL */
	uint64_t offset;	     /* from that; in no function, an address */
	bool returns;
	int64_t maxactive; /* the calls that may await their returns, or 0 for no choice */
	bool known_safe;   /* otherwise only the running kernel can tell */
	const struct kernel_code_site *caller; /* the only one whose calls count, or NULL */
	int depth; /* if it is not 0, any function counts, so many calls below that */
};

struct syscall_site {
	const struct syscall *call; /* NULL for every call of both kinds */
	int number;
	int selector;	     /* if not 0, the first argument, by which `number` picks the call */
	const char *sources; /* of the arguments, as provider/syscall_table.h has them; or NULL */
	bool is_compat, returns;
};

/* A file of user space, and whose use of it counts. */
struct process_choice {
	int pid;	       /* or 0 */
	struct program *owner; /* the only executable that counts, or NULL */
	struct program *file;  /* or NULL */
};

/* Addresses are the file's own. */
struct user_code_site {
	const char *function; /* as its source spells it */
	uint64_t address;
	uint64_t breakpoint; /* the first instruction from there that can have one, or 0 */
	bool is_call;	     /* only calls count, and not a loop that starts there */
	bool returns;
	bool is_relayed;		   /* other variants of the function hand calls on to it */
	const struct waypoints *waypoints; /* that show where calls begin and end; or NULL */
	const GArray *hops; /* of struct tl_hop, if only one caller's calls count; or NULL */
	uint64_t semaphore; /* of a marker, or 0 */
	uint64_t start; /* if the kernel would raise that wrongly, code that runs after loading */
};

struct user_data_site {
	uint64_t address; /* the file's own, if there is one */
	int bytes;
	bool reads; /* as well as writes */
};

struct site {
	const char *point; /* pp() */
	bool optional;	   /* failing to arm it is counted, not fatal */
	/* If it is not NULL, a declaration that reaches this site in several ways runs once. */
	const char *identity;
	const struct scope *scope; /* location/scope.h; NULL if it has no target variables */
	const char *counter;	   /* the name by which @perf reads it, or NULL */

	/* How staprun runs its handler as a report, if it can. */
	enum tl_trigger trigger;
	bool exits;		/* oneshot */
	const char *value_name; /* what a script calls the handler's string: "$value", or NULL */

	enum site_kind kind;
	struct process_choice processes; /* for the kinds of user space */
	union {
		struct session_site session;
		struct procfs_site procfs;
		struct timer_site timer;
		struct perf_site perf;
		struct watchpoint_site watchpoint;
		struct tracepoint_site tracepoint;
		struct netfilter_site netfilter;
		struct kernel_code_site kernel_code;
		struct syscall_site syscall;
		struct user_code_site user_code;
		struct user_data_site user_data;
		enum tl_process_event process;
	};
};

/* An event passes words to its handler, which EXPR_ARGUMENT reads. The site's scope says which. */
enum {
	SITE_NO_ARGUMENT = -1,
	SITE_REGS_ARGUMENT, /* its struct pt_regs *, if it has registers */
};

/* Whether its handler can run as an event. If it has a trigger too, placement chooses. */
bool site_fires_in_kernel(const struct site *site);
bool site_has_registers(const struct site *site);
/* Whether the task may sleep there for an absent page, and then run the handler again. */
bool site_may_retry(const struct site *site);
/* In nanoseconds, or 0 if it has none. */
int64_t site_period(const struct site *site);
/* Whether one of the program's sites is a counter with this name. */
bool counter_exists(const struct unit *u, const char *name);

#endif
