/* The tracepoints and markers among a script's probes, as the filters know them. */
#ifndef TRANSLATOR_EMIT_EVENTS_H
#define TRANSLATOR_EMIT_EVENTS_H

#include "translator/tree/unit.h"

#include <glib.h>

/* Writes the kernel half's `events`, which has to come after its `probes`. */
void emit_events(struct unit *u, GString *out);

#endif
