/* What a JIT has said of its code, and when that was true. Times are on CLOCK_MONOTONIC. */
#ifndef STAPRUN_SYMBOLS_BINARY_JIT_H
#define STAPRUN_SYMBOLS_BINARY_JIT_H

#include "staprun/symbols/binary/symtab.h"

#define JIT_NOW (~0ULL)

/* Changes whenever a JIT's code may have got other names, or the last that it will get. */
extern u32 jit_edition;

/* Of all the functions that have been at an address, the one that was there at some time. */
struct jit_choice {
	u32 version;  /* counts them from 1, in the order of their telling; 0 if there is none */
	bool is_sole; /* so the time does not matter */
	bool may_improve; /* the JIT may yet tell of a better one */
};

/* Reads what has been written, unless that was done after this time. */
void jit_update(struct binary *binary, u64 time);
struct jit_choice jit_choose(struct binary *binary, u64 address, u64 time);
/* It dates its records, and may still be holding back some from before this time. */
bool jit_is_behind(const struct binary *binary, u64 time);
/* False if there is no such version. Otherwise the caller frees the name. */
bool jit_function(struct binary *binary, u64 address, u32 version, struct function *function);
void jit_unload(struct binary *binary);

#endif
