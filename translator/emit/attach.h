/* How the module attaches a probe: its site, in the terms of the runtime's providers. */
#ifndef TRANSLATOR_EMIT_ATTACH_H
#define TRANSLATOR_EMIT_ATTACH_H

#include "translator/provider/site.h"

enum preemption {
	PREEMPTION_OFF,	       /* the provider calls the handler with preemption off */
	PREEMPTION_ON,	       /* it may be on */
	PREEMPTION_TRACEPOINT, /* as this kernel calls a tracepoint's callbacks */
};

struct attachment {
	const char *provider; /* the NAME of its tl_provider_NAME, or NULL if it is no event */
	bool binds_handler;   /* as that provider's `binds_handlers` */
	bool visits;	      /* it may run on behalf of a task that is not the running one */
	enum preemption preemption;
	int argument_count; /* the words that follow the probe in the handler's parameters */
	int regs_argument;  /* which of them is a struct pt_regs *, or SITE_NO_ARGUMENT */
	int retry_argument; /* which is a struct tl_attempt *, or SITE_NO_ARGUMENT */

	/* The fields of struct tl_probe, whose meaning is the trigger's or the provider's. */
	const char *module, *symbol; /* never NULL */
	int64_t parameters[TL_PROBE_PARAMETERS];
	const uint64_t *table; /* or NULL */
	size_t table_words;    /* less the 0 that the module has after them */
};

/* The program has been placed. The result is kept with the probe. */
const struct attachment *probe_attachment(struct unit *u, struct probe *probe);

#endif
