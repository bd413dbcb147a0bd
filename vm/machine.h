/* A QEMU process, and the sockets that lead into it. */
#ifndef VM_MACHINE_H
#define VM_MACHINE_H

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

/* QEMU's command line, as far as it decides what a saved machine holds. NULL after an error. */
GPtrArray *machine_describe(struct unit *u, const struct guest *guest);

/* A copy of a description with what no saved machine depends on: forwards and parallel CPUs. */
GPtrArray *machine_adapt(struct unit *u, const GPtrArray *description, const struct guest *guest);

/* Starts a described machine in @folder: from its saved @memory, or with the initramfs there. */
bool machine_start(struct unit *u, struct machine *machine, const GPtrArray *description,
		   const char *folder, int memory);
void machine_stop(struct machine *machine);

/* The text that the console has got, in the unit's arena. */
const char *machine_console(struct unit *u, const struct machine *machine);
/* Follows an error with a few lines of the console from @start, or with its last if NULL. */
void machine_quote(struct unit *u, const char *console, const char *start);

bool machine_is_emulated(struct unit *u, const struct guest *guest);

#endif
