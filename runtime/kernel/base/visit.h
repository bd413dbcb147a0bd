/*
 * A handler for a process that was there before the script runs in a worker, since to wake the
 * process would interrupt its system call. The worker borrows its memory, and whatever describes
 * the running task asks here which that is.
 */
#ifndef TL_KERNEL_BASE_VISIT_H
#define TL_KERNEL_BASE_VISIT_H

#include <linux/percpu.h>
#include <linux/sched/task_stack.h>

struct tl_visit {
	struct task_struct *task;
	struct pt_regs regs; /* as it last entered the kernel */
};

/* Set only while preemption is off. */
DECLARE_PER_CPU(struct tl_visit *, tl_visit);

/* An interrupt's handler is no part of it. */
static __always_inline struct tl_visit *tl_visit_get(void)
{
	return unlikely(current->flags & PF_KTHREAD) && in_task() ? this_cpu_read(tl_visit) : NULL;
}

static __always_inline struct task_struct *tl_task(void)
{
	const struct tl_visit *visit = tl_visit_get();

	return visit ? visit->task : current;
}

static __always_inline struct pt_regs *tl_task_regs(void)
{
	struct tl_visit *visit = tl_visit_get();

	return visit ? &visit->regs : task_pt_regs(current);
}

/* NULL in a kernel thread, even one that has borrowed some. */
static __always_inline struct mm_struct *tl_task_memory(void)
{
	return likely(!(current->flags & PF_KTHREAD)) || tl_visit_get() ? current->mm : NULL;
}

#endif
