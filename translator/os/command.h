/* Runs the compiler and the like, never through a shell, and collects what they print. */
#ifndef TRANSLATOR_OS_COMMAND_H
#define TRANSLATOR_OS_COMMAND_H

#include "translator/base/arena.h"

#include <glib.h>
#include <stdbool.h>

struct unit;

struct command {
	LIST(const char) words;
	const char *folder;  /* where it runs; NULL for the current one */
	const char *setting; /* "NAME=VALUE" for its environment, or NULL */
	char *output;	     /* both streams, once it has ended; or why it did not start */
	GPid pid;
	int log;
};

void command_add(struct unit *u, struct command *command, ...) G_GNUC_NULL_TERMINATED;
/* Starts with the host's C compiler, or reports that there is none. */
bool command_add_host_compiler(struct unit *u, struct command *command);

/* Every start needs a finish, which tells whether the command succeeded. */
void command_start(struct unit *u, struct command *command);
bool command_finish(struct unit *u, struct command *command);
bool command_run(struct unit *u, struct command *command);

/* Reports that `what` could not be built for a reason that is not in the user's script. */
void command_report(struct unit *u, const char *what, const char *output);

#endif
