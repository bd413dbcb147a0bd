/* The part of 64-bit Go's runtime that its assembler and linker know, and so no release changes. */
#ifndef TL_KERNEL_GO_H
#define TL_KERNEL_GO_H

#include "abi/symbol.h"

/* How runtime.g starts. Its `m`, a thread, starts with the g of the thread's own stack. */
struct tl_go_g {
	struct tl_bounds stack;
	u64 guards[2], panic, defer;
	u64 m;
	u64 saved_sp, saved_ip, saved_g;
};

#endif
