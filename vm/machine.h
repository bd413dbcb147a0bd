/* A QEMU process, and the sockets that lead into it. */
#ifndef VM_MACHINE_H
#define VM_MACHINE_H

#include "translator/os/command.h"
#include "vm/guest.h"

enum channel {
	CHANNEL_STDIN,
	CHANNEL_STDOUT,
	CHANNEL_STDERR,
	CHANNEL_CONTROL, /* lines to and from init.sh */
	CHANNEL_MONITOR, /* commands to QEMU */
	CHANNEL_COUNT,
};

struct machine {
	GPid pid;
	int sockets[CHANNEL_COUNT];
	int console; /* a file that takes the kernel's messages and QEMU's own */
};

/* QEMU's command line, as far as it decides what a saved machine holds. False after an error. */
bool machine_describe(struct unit *u, const struct guest *guest, struct command *qemu);

/* A copy of a description with what no saved machine depends on: forwards and parallel CPUs. */
bool machine_adapt(struct unit *u, const struct command *description, const struct guest *guest,
		   struct command *qemu);

/* Starts a described machine in @folder: from its saved @memory, or with the initramfs there. */
bool machine_start(struct unit *u, struct machine *machine, const struct command *description,
		   const char *folder, int memory);
void machine_stop(struct machine *machine);

/* The text that the console has got, in the unit's arena. */
const char *machine_console(struct unit *u, const struct machine *machine);
/* Follows an error with a few lines of the console from @start, or with its last if NULL. */
void machine_quote(struct unit *u, const char *console, const char *start);

bool machine_is_emulated(struct unit *u, const struct guest *guest);

/* initramfs.c */
const char *initramfs_init_path(struct unit *u);
bool initramfs_write(struct unit *u, const char *path);

/* snapshot.c */
/* The file with a described machine's memory, booted now if need be. NULL after an error. */
const char *snapshot_find(struct unit *u, const struct command *description);

/* relay.c */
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
