/* What .callee and .callees ask for, in the kernel or in a program. */
#ifndef TRANSLATOR_PROVIDER_CALLEE_H
#define TRANSLATOR_PROVIDER_CALLEE_H

#include "translator/provider/provider.h"

/* Each has a cost at every call that its caller makes, or a table of its own. */
enum {
	MOST_CALLEE_SITES = 1024
};

/* Gives each form to a macro like PROCESS_ROWS. */
#define CALLEE_ROWS(ROWS, resolve)                                   \
	ROWS(".function(STR).callee(STR)[.call]", resolve),          \
		ROWS(".function(STR).callee(STR).return", resolve),  \
		ROWS(".function(STR).callees[.call]", resolve),      \
		ROWS(".function(STR).callees.return", resolve),      \
		ROWS(".function(STR).callees(NUM)[.call]", resolve), \
		ROWS(".function(STR).callees(NUM).return", resolve)

struct callee_request {
	struct point caller; /* the same point, up to its function and with .call */
	const char *pattern;
	int depth;
	bool returns, says_call;
	bool matches_all; /* -DSTAP_CALLEE_MATCHALL: whoever the caller is */
};

/* Returns what is wrong with the point, or NULL. */
const char *callee_request_read(struct unit *u, const struct point *point,
				struct callee_request *out);
/* The exact point for one of the caller's sites, and the callee with this name, or else any. */
const char *callee_point_text(struct unit *u, const struct callee_request *request,
			      const struct site *caller, const char *name);
/* Refuses the point if it has too many sites by now. */
bool callee_sites_check(struct unit *u, struct resolution *out);

#endif
