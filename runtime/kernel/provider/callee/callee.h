/* A probe on the calls that one kernel function, its caller, makes or leads to. */
#ifndef TL_KERNEL_PROVIDER_CALLEE_CALLEE_H
#define TL_KERNEL_PROVIDER_CALLEE_CALLEE_H

#include "kernel/provider/kprobe/kprobe.h"

#include <linux/ftrace.h>

/* An address at which ftrace may report a point's caller. */
struct caller_key {
	struct hlist_node link;
	unsigned long address;
	struct callee_point *point;
};

struct callee_point {
	const struct tl_probe *probe;
	const struct tl_probe *entry; /* of a return probe that has per-call data */
	u32 depth;		      /* to which it takes any function, or 0 if it names one */
	bool returns;
	unsigned long caller, callee; /* where they start; the first is 0 while it is not linked */
	u32 family;		      /* of the caller */
	struct caller_key keys[2];
	atomic64_t missed;
};

/* descent.c. None of these may run at the same time. */
/* Registers the ops, whose filter is the caller's business. Needs its stop even if it fails. */
int tl_descent_start(struct ftrace_ops *ops, size_t data_bytes);
void tl_descent_stop(struct ftrace_ops *ops);
/* Points that have one caller run in the order of their linking. */
void tl_callee_link(struct callee_point *point);
/* It may be linked again after a grace period. */
void tl_callee_unlink(struct callee_point *point);
/* Some code has gone, so its addresses may come to mean other code. */
void tl_descent_forget(void);

/* A function that calls no other, which the filter has to let through. */
#define TL_REHEARSED_FUNCTION mktime64

#endif
