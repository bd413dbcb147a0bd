/* Finding out that a guest has locked up so badly that its own watchdogs cannot say so. */
#ifndef VM_PULSE_H
#define VM_PULSE_H

#include <glib.h>
#include <stdbool.h>

#define PULSE_SECONDS 1

/* The caller sets the sockets and the string, and zeroes the rest. */
struct pulse {
	int monitor, control;
	GString *registers; /* what the monitor has said since the last beat */
	guint64 masked;	    /* a bit for each CPU, modulo 64, that was deaf at all of those beats */
	int beats;	    /* in a row, with one CPU deaf and no word from the guest */
};

/* Call this every PULSE_SECONDS. Returns false when the guest is beyond hope. */
bool pulse_beat(struct pulse *pulse);
/* When the monitor is readable. */
void pulse_read(struct pulse *pulse);
/* When the guest has said something. */
void pulse_reassure(struct pulse *pulse);

#endif
