/* Waiting for the locks of resident globals. */
#ifndef TL_KERNEL_CONTEXT_LOCK_H
#define TL_KERNEL_CONTEXT_LOCK_H

#include <linux/percpu.h>
#include <linux/preempt.h>

#include "abi/lock.h"

/* The nmi_count() of the breakpoint or watchpoint whose handler is running. */
DECLARE_PER_CPU(u32, tl_trap_nmi_count);

static __always_inline bool tl_in_true_nmi(void)
{
	return nmi_count() > __this_cpu_read(tl_trap_nmi_count);
}

/* How long a handler waits for a lock. */
u64 tl_lock_patience_ns(void);
/*
 * Takes all or none. Fails with -EBUSY at the limits, or -EDEADLK if this CPU is in the way. If
 * they are `sorted`, by address, none may repeat.
 */
int tl_locks_take(struct tl_context *c, const struct tl_hold *holds, u32 count, bool sorted);

#endif
