/*
 * What the kernel runtime needs of an architecture, beyond abi/cpu.h. Its machine/kernel.h defines
 * the macros and what is inline here, and its .c files the rest, with abi/memory.h's
 * tl_load_vector(). They use nothing else of the runtime. Its system calls are the rows of
 * machine/syscall_table.h.
 */
#ifndef TL_KERNEL_ARCH_H
#define TL_KERNEL_ARCH_H

#include "kernel/compat.h"

#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>

#include "abi/syscall.h"
#include "abi/target.h"
#include "protocol/snapshot.h"

/* Whether tl_cycles() can be trusted, so far, to put events on all CPUs in order. */
bool tl_cycles_are_stable(void);

/* Memory. */

#define TL_NO_FRAME (~0UL)
/* The number of the page frame that a kernel address is mapped to. */
unsigned long tl_kernel_frame(unsigned long address);
TL_INLINE bool tl_is_module_address(u64 address);
/* Is safe in any context, and brings no page in. Returns how many bytes it did not copy. */
TL_INLINE unsigned long tl_user_copy(void *to, const void __user *from, unsigned long bytes);
/* TL_TRY_LOAD_USER is TL_TRY_LOAD for user memory that is open, at an address that was checked. */
/* The lesser of the two, with no branch that speculation could pass. */
TL_INLINE u64 tl_address_clamp(u64 address, const u64 *limit);
/* A number that no other address space has had, and a count of its unmappings or more. */
TL_INLINE u64 tl_mm_identity(const struct mm_struct *mm);
TL_INLINE u64 tl_mm_flushes(const struct mm_struct *mm);

/* Registers. TL_REGISTER_EXAMPLES lists a few for a message; TL_BLANK_USER_REGS is a user's. */

/* The last has no name. */
extern const struct tl_register_name {
	char name[8];
	u8 offset, bits;
} tl_register_names[];

/* Of a user program: whether it is a 32-bit one. */
TL_INLINE bool tl_regs_are_compat(struct pt_regs *regs);
/* Fills in its registers and the size of a word. */
TL_INLINE void tl_regs_save(struct tl_snapshot *snapshot, struct pt_regs *regs);
/* Sets the instruction, stack and frame pointers. */
TL_INLINE void tl_regs_place(struct pt_regs *regs, u64 pc, u64 sp, u64 fp);
bool tl_regs_hold(const struct pt_regs *regs, u64 value);
/* A hash of all that a jump leaves unchanged. */
u32 tl_regs_digest(const struct pt_regs *regs);

/* Where an argument is on entry to a function: in `saved`, or else on the stack. */
struct tl_argument_place {
	unsigned long *saved;
	u64 address;
	u32 size;
};

/* They are counted from 1. A 32-bit function has `regparm` in registers, up to TL_REGPARM_MOST. */
struct tl_argument_place tl_argument_locate(struct pt_regs *regs, s64 number,
					    enum tl_arguments form, u32 regparm);

/* The thread pointer, or 0. The second is a 64-bit task's as last saved, which is cheaper. */
u64 tl_thread_base(const struct task_struct *task, bool is_compat);
TL_INLINE u64 tl_thread_base_saved(const struct task_struct *task);
/* Go's g as compiled code has it, and the address of the thread's copy. */
TL_INLINE u64 tl_go_register(const struct pt_regs *regs);
TL_INLINE u64 tl_go_thread_word(const struct task_struct *task);

/* Stacks. */

/*
 * A walk up a kernel stack. With no registers it starts in the function that begins it.
 * tl_unwind_next() gives each caller, and then 0. Walks lie between tl_unwinding_start() and
 * tl_unwinding_stop(), which may sleep.
 */
struct tl_unwinder;
TL_INLINE void tl_unwind_begin(struct tl_unwinder *u, struct task_struct *task,
			       struct pt_regs *regs);
TL_INLINE bool tl_unwind_has_failed(struct tl_unwinder *u);

/*
 * Looks in a copy of a user stack for the frame of the signal that brought the task there from
 * another. Returns the stack pointer that was interrupted and shortens the piece to the frame, or
 * returns 0. `alternate` is the task's stack for signals.
 */
u64 tl_signal_frame_find(struct tl_bounds alternate, const u8 *copy, struct tl_piece *piece,
			 bool is_wide);

/*
 * The kernel's functions. TL_FTRACE_SAVES_ARGUMENTS is true if ftrace always saves the arguments
 * and the stack pointer, laid out as in pt_regs. The kernel refuses the return of
 * TL_SWITCH_FUNCTION. ftrace knows a function by its start, or by TL_LANDING_PAD_BYTES more.
 */

/* Whether this, at one of those two places, looks like its call. */
TL_INLINE bool tl_is_ftrace_call(const u8 *code);
/* At a function's entry: sees to it that what its caller left is not taken for its result. */
TL_INLINE void tl_result_clear(struct pt_regs *regs);
/* Whether the kernel would fault as it sets a kprobe inside this function. */
bool tl_kprobe_would_fault(const u8 *start, unsigned long size);

/* Calls in user programs. Those that read may sleep, unless page faults are off; they fail with 0.
 */

TL_INLINE u64 tl_user_word_read(struct pt_regs *regs, u64 address);
/* At a function's head or its return instruction. */
TL_INLINE u64 tl_return_address_read(struct pt_regs *regs);
/* Has the effect of the return instruction, which pops so many more bytes. */
TL_INLINE void tl_return_perform(struct pt_regs *regs, u64 caller, u32 popped);
/* Whether the processor would do more at it, for a debugger or a shadow stack. */
TL_INLINE bool tl_return_is_observed(const struct pt_regs *regs);
/* At a call instruction, the stack pointer that the callee starts with. */
TL_INLINE u64 tl_callee_stack_pointer(struct pt_regs *regs);
/* Whether the jump at the registers' place, with this operand of a waypoint, will be taken. */
bool tl_jump_is_taken(const struct pt_regs *regs, u32 condition);

/* Of the running thread's active watchpoint. To move it, interrupts have to be off. */
struct perf_event;
u64 tl_watchpoint_address(struct perf_event *event);
void tl_watchpoint_move(struct perf_event *event, u64 address);

/* System calls. */

/* Of the one that the running task is in. */
TL_INLINE bool tl_call_is_compat(void);
TL_INLINE long tl_call_number_at_return(const struct pt_regs *regs);
TL_INLINE unsigned long *tl_call_register(struct pt_regs *regs, bool is_compat, u32 index);

/* All but the first do not come back as they went in. */
enum tl_call_fate {
	TL_CALL_RETURNS,
	TL_CALL_EXITS,
	TL_CALL_EXECS,
	TL_CALL_RESTORES, /* every register */
};

enum tl_call_fate tl_call_fate(u32 number, bool is_compat);
/* The number that a call of the last two kinds has by its return. */
u32 tl_call_number_after(enum tl_call_fate fate, bool is_compat);

#include "machine/kernel.h"

#endif
