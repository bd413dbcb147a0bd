/* Markers: no-ops in a program, a kernel or a module, which notes of sys/sdt.h's kind describe. */
#ifndef TRANSLATOR_PROGRAM_MARKER_H
#define TRANSLATOR_PROGRAM_MARKER_H

#include "translator/location/scope.h"
#include "translator/program/program.h"

#define OPERAND_REFUSAL "the operand '%s' is not supported"

struct marker {
	const char *provider, *name;
	const char *operands;	     /* each is "SIZE@OPERAND" */
	const char *signature;	     /* from stapmark.h, an N or an S for each operand; else "" */
	uint64_t address, semaphore; /* the second may be 0 */
	struct spot spot;	     /* in a module, which has no addresses yet */
};

struct markers {
	LIST(struct marker) list;
};

/* marker.c */
void markers_read(struct unit *u, const struct binary *binary, struct markers *out);
/* A name matches as it is written in C, and with a hyphen for each two underscores. */
bool marker_matches(const char *pattern, const char *name);
/* "; did you mean ...?", or where to find a list. */
const char *markers_hint(struct unit *u, const struct markers *markers, const char *name);

/* marker_arguments.c: adds $arg1 and the rest. `program` is NULL in the kernel. */
void marker_arguments(struct unit *u, const struct marker *marker, struct program *program,
		      const struct debug_access *access, struct scope_variables *out);

#endif
