/* What following calls in user programs needs to know of the processor. */
#ifndef TL_KERNEL_USER_MACHINE_H
#define TL_KERNEL_USER_MACHINE_H

#include <linux/ptrace.h>

/* The size of a return address. */
u32 tl_user_word_bytes(struct pt_regs *regs);
/* Reads a word of that size, or returns 0. It may sleep, unless page faults are off. */
u64 tl_user_word_read(struct pt_regs *regs, u64 address);
/* Whether the jump at the registers' place, with this operand of a waypoint, will be taken. */
bool tl_jump_is_taken(const struct pt_regs *regs, u32 condition);

bool tl_registers_hold(const struct pt_regs *regs, u64 value);
/* A hash of all that a jump leaves unchanged. */
u32 tl_registers_digest(const struct pt_regs *regs);

/* Reads a word of user memory, or returns 0. */
typedef u64 tl_peek_fn(void *data, u64 address);

/* The goroutine whose stack the thread is on, and the top of that; or 0. */
u64 tl_goroutine_find(const struct pt_regs *regs, tl_peek_fn *peek, void *data, u64 *top);

#endif
