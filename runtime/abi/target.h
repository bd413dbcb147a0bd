/*
 * How generated code names a place in the kernel, which moves at each boot.
 *
 * A symbol is its module ("" for the kernel), its name and a locator, which tells it from others
 * of that name. In a module the locator is its rank among them, from 1. In the kernel it is its
 * distance from TL_SYMBOL_ANCHOR, and the runtime checks that the name is indeed there; any
 * other names for that address follow the name, after spaces. A locator that is not known is 0.
 */
#ifndef TL_ABI_TARGET_H
#define TL_ABI_TARGET_H

#include "abi/context.h"

#define TL_SYMBOL_ANCHOR sprint_symbol
#define TL_SYMBOL_SLOTS 256

/*
 * A probe's `symbol` starts with "FUNCTION:" where the source has another name for the function, as
 * it has for a clone or an inlined call.
 */

/* The parameters of the provider "kprobe", whose handlers take a struct pt_regs *. */
enum {
	TL_PROBE_LOCATOR,
	TL_PROBE_OFFSET,     /* from the symbol; with none, an address */
	TL_RETURN_MAXACTIVE, /* 0 unless it is a return probe */
	/*
	 * If it is not 0, two probes in a row have it: an entry and its return. Both handlers get
	 * that much data for each call. The provider clears its first word, and skips the return
	 * unless the entry's handler has got to its end and set it.
	 */
	TL_ENTRY_BYTES,
	TL_PROBE_FLAGS,
};

enum {
	/* The translator knows the place to be safe. Otherwise ftrace has to know its function. */
	TL_PROBE_VOUCHED = 1 << 0,
	/* No other function has its name, so the locator only saves a search. */
	TL_PROBE_UNIQUE = 1 << 1,
	/* It is the entry of a function that ftrace offers, and that kprobes are not kept out of.
	 */
	TL_PROBE_CLEARED = 1 << 2,
};

/*
 * The provider "callee" has the same, but for these. Its `symbol` is "FUNCTION:NAMES:MODULE:NAMES",
 * of which the last two are the caller's. FUNCTION is "*" if the probe takes any.
 */
enum {
	TL_CALLER_LOCATOR = TL_PROBE_OFFSET,
	TL_CALLEE_DEPTH = TL_PROBE_FLAGS, /* to which it takes any function, or 0 if it names one */
};

#define TL_MAXACTIVE_DEFAULT (-1)
#define TL_ENTRY_MAX_BYTES 4096

/* The address of a symbol, or 0. Safe in any context. */
u64 tl_symbol_find(const char *module, const char *name, s64 locator);
bool tl_module_is_loaded(const char *name);

/* Where a function's arguments are. */
enum tl_arguments {
	TL_ARGUMENTS_USUAL,
	TL_ARGUMENTS_GO,
	TL_ARGUMENTS_STACK,
	TL_ARGUMENTS_UNKNOWN,
};

#endif
