/* Sleeping in a callback of sys_enter or sys_exit, and how all callbacks are attached for that. */
#ifndef TL_KERNEL_PROBE_PAUSE_H
#define TL_KERNEL_PROBE_PAUSE_H

#include "kernel/compat.h"

/* Use these in place of tracepoint_probe_register() and tracepoint_synchronize_unregister(). */
int tl_callback_attach(struct tracepoint *tracepoint, void *callback, void *data);
void tl_callbacks_sync(void);

/* One call of a callback has at most one, which starts zeroed but for the tracepoint. */
struct tl_pause {
	struct tracepoint *tracepoint; /* NULL if the caller is in none, and may sleep anyway */
	bool holds;
	int index;
};

/* The task may sleep between these two, unless the first is false. They may be repeated. */
bool tl_pause_begin(struct tl_pause *pause);
void tl_pause_end(struct tl_pause *pause);
/* Comes after the last of them, before the callback returns. */
void tl_pause_finish(struct tl_pause *pause);

#endif
