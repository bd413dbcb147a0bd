/* What the translator, generated code and the provider "syscall" agree on. */
#ifndef TL_ABI_SYSCALL_H
#define TL_ABI_SYSCALL_H

#include "abi/script.h"

#define TL_SYSCALL_ARGUMENTS 6
#define TL_SYSCALL_NUMBERS 512 /* a power of two above every number in use */
#define TL_SYSCALL_NONE (TL_SYSCALL_NUMBERS - 1)

/* A handler's words: the task's registers, a struct tl_syscall, its attempt, and @entry's data. */
enum {
	TL_SYSCALL_REGS,
	TL_SYSCALL_CALL,
	TL_SYSCALL_ATTEMPT,
	TL_SYSCALL_DATA,
	TL_SYSCALL_WORDS,
};

/* Arguments are as the 64-bit call would have them, so one handler serves both kinds of task. */
struct tl_syscall {
	u64 arguments[TL_SYSCALL_ARGUMENTS];
	s32 number;
	u32 is_compat;
};

/* A probe's parameters. Its symbol is the call's name, and TL_ENTRY_BYTES applies as well. */
enum {
	TL_SYSCALL_KEY,		   /* union tl_syscall_key */
	TL_SYSCALL_FORMATS,	   /* a byte for each argument: enum tl_argument_format */
	TL_SYSCALL_SOURCES,	   /* likewise, for a 32-bit call: union tl_argument_source */
	TL_SYSCALL_READS_LATE = 4, /* the handler may read user memory after it has had an effect */
};

enum tl_syscall_flag {
	TL_SYSCALL_COMPAT = 1 << 0,
	TL_SYSCALL_ANY = 1 << 1, /* every call of both kinds */
	TL_SYSCALL_RETURN = 1 << 2,
	TL_SYSCALL_WRITES = 1 << 3, /* the handler may change the arguments */
};

union tl_syscall_key {
	s64 word;
	struct {
		u16 number;
		u8 selector; /* if not 0, the first argument, by which `number` picks a call */
		u8 flags;    /* enum tl_syscall_flag */
		u8 name_length;
	};
};

/* Where a 32-bit program has put an argument. */
union tl_argument_source {
	u8 byte;
	struct {
		u8 index : 3; /* of the register */
		u8 word : 3;  /* if not 0, which word it is, from 1, in what that points to */
		u8 is_signed : 1;
		u8 is_pair : 1; /* the next register has the upper half */
	};
};

enum tl_argument_format {
	TL_ARGUMENT_NONE,
#define SIMPLE(name, type, shape) TL_ARGUMENT_##name,
#define RECORD(name, pattern) TL_ARGUMENT_##name,
#define NAMED(name, prefix, mask, values, flags) TL_ARGUMENT_##name,
#include "abi/syscall_formats.h"
	TL_ARGUMENT_FORMATS,
	TL_ARGUMENT_NARROW = 0x80, /* a flag: what it points to has 32-bit longs and pointers */
};

#ifdef TL_KERNEL
/* Whether it is shown as what it points to. */
bool tl_format_is_pointer(u32 format);

/* These take the name and the formats from the probe, so that many probes can share a handler. */
TL_INLINE struct tl_str tl_syscall_probe_name(struct tl_context *c)
{
	union tl_syscall_key key = { c->probe->parameters[TL_SYSCALL_KEY] };

	return (struct tl_str){ c->probe->symbol, key.name_length };
}

#else
TL_INLINE s64 tl_syscalls_are_compat(struct tl_context *c __attribute__((__unused__)))
{
	return 0;
}
#endif

#endif
