/* What the parts of --remote share. */
#ifndef REMOTE_FLEET_H
#define REMOTE_FLEET_H

#include "remote/remote.h"

#include <stdio.h>

/* A host goes through these in order, and from any of them to the last. */
enum host_state {
	HOST_CONNECTING, /* its shell is to name its kernel */
	HOST_WAITING,	 /* for the module to be built */
	HOST_PREPARING,	 /* its shell is to ask for the module */
	HOST_LOADING,	 /* the module is on its way */
	HOST_RUNNING,	 /* staprun has been heard */
	HOST_LEAVING,	 /* staprun has told its status, and ssh is to end */
	HOST_GONE,
};

/* The module for one kernel. */
struct build {
	GPid pid;		      /* 0 once it is over */
	struct remote_module *module; /* shared with that process */
	GBytes *bytes;		      /* or NULL, if it has failed or is not over */
};

struct host {
	const char *name; /* as ssh takes it */
	unsigned index;
	enum host_state state;
	GPid ssh;
	int input, output, errors; /* its streams, or -1 */
	const char *release;
	GBytes *unsent;
	GString *received;	  /* the start of a line from the shell, or of a frame */
	GString *text, *messages; /* the starts of lines that are to be printed */
	FILE *saved;		  /* or NULL, until it sends partials */
	const char *saved_path;
	int64_t heard; /* when it last showed life */
	bool called_slow, told_to_stop, failed;
};

struct fleet {
	struct unit *u;
	remote_build_fn *build;
	struct options build_options;
	struct host *hosts;
	unsigned host_count;
	GHashTable *builds; /* by release */
	const char *folder; /* for the hosts' partials */
	int output_error;
	bool stopping;
	bool reads_tables; /* some host's module does */
};

/* builds.c. The first call for a release starts its build. */
struct build *build_find(struct fleet *fleet, const char *release);
void builds_reap(struct fleet *fleet);
void builds_open(struct fleet *fleet);

/* host.c */
void host_connect(struct fleet *fleet, struct host *host);
void host_send(struct host *host);
/* Returns whether there may be more to read at once. */
bool host_receive(struct fleet *fleet, struct host *host);
/* Does whatever has become due, by time or by the end of a process. */
void host_tend(struct fleet *fleet, struct host *host, int64_t now);
/* Names it with this reason, unless that is NULL, and closes the connection. */
void host_drop(struct fleet *fleet, struct host *host, const char *reason);

/* relay.c. Returns what is wrong with the frames that have been received, or NULL. */
const char *frames_relay(struct fleet *fleet, struct host *host);
/* Returns whether there may be more to read at once. */
bool messages_relay(struct host *host);
/* Writes out what is left. */
void relay_finish(struct fleet *fleet, struct host *host);

/* shell.c: what a host's sh is told, and the lines that it answers with. */
#define SHELL_KERNEL_LINE "tapline-kernel "
#define SHELL_READY_LINE "tapline-ready"
GBytes *shell_ask_kernel(void);
GBytes *shell_run_module(struct fleet *fleet, const struct host *host, const struct build *build);

/* signals.c. The descriptor is readable after a signal, and at least every second. */
int signals_catch(struct fleet *fleet);
void signals_release(void);
unsigned signals_stop_count(void);

#endif
