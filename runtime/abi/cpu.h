/*
 * What generated code needs of the processor. The build puts one folder of runtime/arch on the
 * include path, and its machine/ supplies these. Whatever they depend on in a kernel comes from
 * facts.h, where machine/facts.h has it recorded. kernel/arch.h has what the runtime needs besides.
 */
#ifndef TL_ABI_CPU_H
#define TL_ABI_CPU_H

#include "abi/base.h"

/* A counter that all CPUs share, read after what precedes it. staprun may read it too. */
TL_INLINE u64 tl_cycles(void);

#include "machine/cycles.h"

#ifdef TL_KERNEL
/* The first two return how they were, as the kernel's local_irq_save() does. */
TL_INLINE u64 tl_interrupts_read(void);
TL_INLINE u64 tl_interrupts_off(void);
TL_INLINE void tl_interrupts_restore(u64 flags);
/* Whether a fault there would be taken for the kernel's own. */
TL_INLINE bool tl_is_kernel_address(u64 address);

/*
 * The rest are macros. The first five are only for generated code.
 *
 * tl_current()			 the running task
 * tl_preempt_count()		 with the kernel's bits for each level of interrupt
 * tl_preempt_disable()
 * tl_preempt_enable()		 true when the task should now give way
 * tl_this_cpu_is_set("name")	 whether a per-CPU pointer is other than NULL, all through a handler
 * tl_this_cpu_pointer("name")	 the value of one
 * tl_stack_pointer
 * TL_ASIDE			 marks a slow path, which takes two words and returns one
 * tl_call_aside(function, a, b) calls one, at the least cost to the fast path around it
 * TL_TRY_LOAD(type, value, address, label)
 *				 reads a u8, an s8 and so on into a word, or goes to the label
 */
#include "machine/cpu.h"
#endif

#endif
