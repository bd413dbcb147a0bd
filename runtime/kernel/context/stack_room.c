/*
 * How much stack a handler's calls may have. Any part of a task's stack or the interrupt stack may
 * be in use, and those of NMIs and watchpoints may be smaller.
 */
#include "kernel/context/lane.h"

#include <linux/sched/task_stack.h>
#include <linux/sizes.h>

#include "kernel/arch.h"

#define STACK_SCRIPT_BYTES SZ_4K
/* For calls too small to be checked, for the runtime under them, and for a page fault in that. */
#define STACK_KEPT_BYTES SZ_4K
/* A stack pointer is even, so an odd floor is one that has been extended as far as it may be. */
#define FLOOR_IS_FINAL 1

/* The lowest address of the present stack, or else one that is no higher than `enough`. */
static unsigned long stack_end(unsigned long here, unsigned long enough)
{
	unsigned long end = (unsigned long)task_stack_page(current);

	if (here - end < THREAD_SIZE)
		return end;
	/* Any other has a hole beneath it. */
	for (end = round_down(here, PAGE_SIZE);
	     end > enough && tl_kernel_frame(end - PAGE_SIZE) != TL_NO_FRAME;)
		end -= PAGE_SIZE;
	return end;
}

TL_ASIDE u64 tl_stack_extend(struct tl_context *c)
{
	unsigned long start = c->stack_floor + TL_STACK_FIRST_BYTES;
	unsigned long wanted = start - STACK_SCRIPT_BYTES;

	if (!(c->stack_floor & FLOOR_IS_FINAL))
		c->stack_floor = max(wanted, stack_end(start, wanted - STACK_KEPT_BYTES) +
						     STACK_KEPT_BYTES) |
				 FLOOR_IS_FINAL;
	return c->stack_floor;
}
