/* Tapline's spelling of what a user of bpftrace would write, for the end of a message. */
#ifndef TRANSLATOR_TREE_BPFTRACE_H
#define TRANSLATOR_TREE_BPFTRACE_H

#include "translator/tree/unit.h"

enum bpftrace_word {
	BPFTRACE_VARIABLE,
	BPFTRACE_FUNCTION,
	BPFTRACE_PROBE,
};

/* "; write ...", or NULL if `word` is not one of bpftrace's. */
const char *bpftrace_hint(struct unit *u, enum bpftrace_word kind, const char *word);

#endif
