/* What the providers of user-space probes share. */
#ifndef TRANSLATOR_PROVIDER_PROCESS_H
#define TRANSLATOR_PROVIDER_PROCESS_H

#include "abi/user_probe.h"
#include "translator/program/marker.h"
#include "translator/provider/provider.h"

/* A provider's rows for each way to name a process. */
#define PROCESS_ROWS(rest, resolve)                                    \
	{ "process" rest, resolve }, { "process(STR)" rest, resolve }, \
	{                                                              \
		"process(NUM)" rest, resolve                           \
	}

/* One of the files that a point names, and whose use of it counts. */
struct subject {
	const struct point *point;
	int pid;	       /* or 0 */
	struct program *owner; /* the only executable that counts, or NULL */
	struct program *file;  /* or NULL */
};

struct user_place {
	const char *name; /* of the function, as its source spells it */
	uint64_t address;
	bool is_call; /* a function starts there, and only its calls count */
	bool returns;
	const struct code_point *code; /* or NULL, for a function's entry and for these two: */
	const struct marker *marker;
	bool is_plt;
	/* At a thunk, whose `code` is that of the function that it is for. */
	int64_t this_offset;
	bool has_unknown_this;
	bool has_spoiled_vectors; /* the breakpoint is past an instruction that changes them */
	const GArray *variants;	  /* the addresses of all that stand for its function, or NULL */
};

/* Adds the sites in one file, and returns why there are none. */
typedef const char *subject_search_fn(struct unit *u, const struct subject *subject,
				      struct resolution *out);

/* process.c */
void subjects_search(struct unit *u, const struct point *point, subject_search_fn *search,
		     struct resolution *out);
/* The point with its files named exactly, and with these in place of its next two strings. */
const char *subject_point_text(struct unit *u, const struct subject *subject, const char *first,
			       const char *second);
/* Its handler takes the words of abi/user_probe.h. */
struct site *subject_site_add(struct unit *u, struct resolution *out, enum site_kind kind,
			      const char *point, const struct subject *subject);

/*
 * process_scope.c. At an entry the handler's registers and stack are as the caller left them, and
 * at a return as the caller gets them. TL_USER_PLACE is where the place's address is in the
 * process.
 */
struct scope *user_scope_make(struct unit *u, struct program *program,
			      const struct user_place *place);

/* process_function.c */
void process_function_resolve(struct unit *u, const struct point *point, struct resolution *out);

/* process_statement.c */
void user_code_add(struct unit *u, const struct subject *subject, const struct code_point *code,
		   struct resolution *out);

/* process_site.c. NULL if the address is not in the file's code. */
struct site *user_site_add(struct unit *u, struct resolution *out, const char *point,
			   const struct subject *subject, const struct user_place *place);
/* Adds the waypoints by which calls of another function, at `caller`, get their mark. */
void user_caller_follow(struct unit *u, struct program *program, uint64_t caller,
			struct user_code_site *code);
/* Why the returns of the function there cannot be probed; or NULL. */
const char *user_return_refusal(struct unit *u, struct program *program, const char *symbol,
				uint64_t address);

#endif
