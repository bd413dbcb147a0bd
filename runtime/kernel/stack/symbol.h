/* Which function a handler is about, where its probe stands for any. */
#ifndef TL_KERNEL_STACK_SYMBOL_H
#define TL_KERNEL_STACK_SYMBOL_H

#include <linux/percpu.h>
#include <linux/ptrace.h>

struct tl_callee {
	const struct pt_regs *regs; /* of that handler, and not of one that interrupts it */
	u64 function;
	bool *is_ignored; /* of the caller's call that it is in */
};

DECLARE_PER_CPU(const struct tl_callee *, tl_callee);

#endif
