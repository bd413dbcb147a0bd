/* A throwaway QEMU guest that runs one command. --vm, the tests and the benchmark all use it. */
#ifndef VM_GUEST_H
#define VM_GUEST_H

#include "translator/tree/unit.h"

/* Zero is the default of each setting. */
struct guest {
	char **command;
	int cpus;
	int megabytes;
	int seconds;		  /* a time limit */
	bool count_instructions;  /* the clock gains a nanosecond for each one, on any CPU */
	bool steady;		  /* if emulated, it gains two, and keeps real time in waits */
	bool parallel;		  /* a thread for each emulated CPU */
	bool announce;		  /* say on stderr that the results are a guest's */
	const char *parameters;	  /* more for the kernel's command line */
	char **forwards;	  /* "PORT:GUEST_PORT", from the host's loopback; or NULL */
	const char *console_path; /* where to keep the kernel's messages */
};

/*
 * Runs the command as root on the unit's kernel, with our standard streams, environment and
 * terminal signals. It sees the host's files read-only, the current folder writable, and no
 * network. Returns its exit status, or -1 after a diagnostic when the guest could not start,
 * died, ran out of time or logged a kernel warning.
 */
int guest_run(struct unit *u, const struct guest *guest);

#endif
