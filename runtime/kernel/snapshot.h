/* Finding the other stacks that a thread's frames are on. Nothing that is read here is trusted. */
#ifndef TL_KERNEL_SNAPSHOT_H
#define TL_KERNEL_SNAPSHOT_H

#include <linux/sched.h>

#include "abi/symbol.h"

static inline struct tl_bounds tl_signal_stack(const struct task_struct *task)
{
	return (struct tl_bounds){ task->sas_ss_sp, task->sas_ss_sp + task->sas_ss_size };
}

/*
 * Looks in a copy of a stack for the frame of the signal that brought the task there from another.
 * Returns the stack pointer that was interrupted and shortens the piece to the frame, or returns 0.
 */
u64 tl_signal_frame_find(const struct task_struct *task, const u8 *copy, struct tl_piece *piece,
			 bool is_wide);

struct tl_go_thread {
	struct tl_bounds system;
	struct tl_goroutine goroutine;
};

/* Go gives each of its threads a stack of this size for signals. */
#define TL_GO_SIGNAL_STACK_BYTES (32 << 10)

/* False unless a 64-bit Go runtime has a g at the address. */
bool tl_go_thread_read(u64 address, struct tl_go_thread *thread);

#endif
