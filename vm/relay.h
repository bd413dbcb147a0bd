/* Carrying a job, its standard streams and its signals between us and a running machine. */
#ifndef VM_RELAY_H
#define VM_RELAY_H

#include "vm/machine.h"

enum ending {
	ENDING_NONE,
	ENDING_EXITED,	  /* the job ended, and all its output has been passed on */
	ENDING_ABANDONED, /* we were interrupted, and the job was not there to hear or would not */
	ENDING_UNWRITABLE,
	ENDING_TIMED_OUT,
	ENDING_LOCKED_UP, /* and did not even answer an NMI */
	ENDING_DIED,
};

struct outcome {
	enum ending ending;
	bool started;
	int status; /* as a shell gives it; an errno for ENDING_UNWRITABLE */
};

/* @job is shell text for init.sh. No time limit applies if @seconds is 0. */
struct outcome relay_run(const struct machine *machine, const char *job, int seconds);

#endif
