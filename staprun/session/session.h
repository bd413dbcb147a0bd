/* One run of a script. There is only one, since the script's primitives have to find it. */
#ifndef STAPRUN_SESSION_SESSION_H
#define STAPRUN_SESSION_SESSION_H

#include "staprun/base/options.h"
#include "staprun/script/image.h"
#include "staprun/session/command.h"
#include "user/merge.h"

enum phase {
	PHASE_BEGINNING, /* staprun's copy of a resident global is the only one */
	PHASE_ARMED,
	PHASE_ENDING, /* and so it is again */
};

struct session {
	const struct options *options;
	const struct tl_script *script;
	const bool *plain_printers; /* or NULL */
	const char *name;
	struct link *link; /* NULL if the script has no kernel half */
	struct command command;
	struct tl_context context;
	struct tl_merge merge;
	enum phase phase;
	u64 combined_ticks;
	bool exiting;
	bool failed; /* by an error, so `error` probes run instead of `end` probes */
	bool command_failed;
};

extern struct session session;

/* Returns staprun's exit status. */
int session_run(const struct options *options, const struct image *image, const char *name);

/* Stops the probes, and ends the run once the current report has finished. */
void session_exit(void);
/* The same after an error, which has been reported. */
void session_fail(void);
/* Takes a result of the link's. A failure is reported and fails the run. */
bool session_check(int result);
bool session_is_over(void);

#endif
