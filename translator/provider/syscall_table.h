/* The rows of the architecture's table of system calls, parsed. */
#ifndef TRANSLATOR_PROVIDER_SYSCALL_TABLE_H
#define TRANSLATOR_PROVIDER_SYSCALL_TABLE_H

#include "abi/syscall.h"
#include "translator/arch/arch.h"

enum argument_shape {
	SHAPE_NUMBER,
	SHAPE_NAMED,   /* a number that also has a text */
	SHAPE_POINTER, /* to nothing that is shown */
	SHAPE_STRING,
	SHAPE_RECORD, /* a pointer to anything else that is shown */
};

struct syscall_argument {
	enum tl_argument_format format;
	enum argument_shape shape;
	const char *type; /* as C spells it */
	const char *name; /* the kernel's */
	const char *stem; /* of its variables' names */
	LIST(const char) extras;
};

struct syscall {
	const struct syscall_row *row;
	const char *name; /* what scripts see */
	LIST(struct syscall_argument) arguments;
	LIST(const char) assignments; /* of further variables */
	const char *sources;	      /* NULL if a 32-bit call has them in order */
	int result_format;	      /* as return_str() takes it */
	bool is_wide;		      /* its records are the same for all programs */
};

const struct syscall_row *syscall_row_find(struct unit *u, const char *name);
const struct syscall *syscall_parse(struct unit *u, const struct syscall_row *row);
/* The probe's parameters TL_SYSCALL_FORMATS and TL_SYSCALL_SOURCES. `sources` may be NULL. */
int64_t syscall_formats(const struct syscall *call, bool is_compat);
int64_t syscall_sources(const struct syscall *call, bool is_compat, const char *sources);

#endif
