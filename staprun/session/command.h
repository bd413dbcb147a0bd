/* The command of -c. */
#ifndef STAPRUN_SESSION_COMMAND_H
#define STAPRUN_SESSION_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

struct command {
	const char *line;
	pid_t pid; /* 0 once it has been waited for */
	struct launch *launch;
	bool failed;
};

/*
 * Makes the command's process, and holds it just before its exec. Call it while there is one
 * thread, and before signals are caught. Says why if it fails.
 */
bool command_prepare(struct command *command, const char *line, bool as_caller);
void command_release(struct command *command);
/* Whether it has just ended. If so, `status` is waitpid()'s. */
bool command_reap(struct command *command, int *status);
/* Unless it succeeded, says how it failed, and notes that. */
void command_judge(struct command *command, int status);
/* One that was never released is killed. One that is running is left to finish. */
void command_abandon(struct command *command);

#endif
