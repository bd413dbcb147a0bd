#include "kernel/runtime.h"

#include <linux/jhash.h>
#include <linux/uaccess.h>

#include "abi/user_probe.h"
#include "kernel/go.h"
#include "kernel/user_machine.h"
#include "kernel/visit.h"

u32 tl_user_word_bytes(struct pt_regs *regs)
{
	return user_64bit_mode(regs) ? sizeof(u64) : sizeof(u32);
}

u64 tl_user_word_read(struct pt_regs *regs, u64 address)
{
	u64 word;
	u32 half;

	if (user_64bit_mode(regs))
		return get_user(word, (u64 __user *)address) ? 0 : word;
	return get_user(half, (u32 __user *)address) ? 0 : half;
}

/* Each odd condition is the opposite of the one before it. */
bool tl_jump_is_taken(const struct pt_regs *regs, u32 condition)
{
	static const u16 any_of[] = {
		X86_EFLAGS_OF,
		X86_EFLAGS_CF,
		X86_EFLAGS_ZF,
		X86_EFLAGS_CF | X86_EFLAGS_ZF,
		X86_EFLAGS_SF,
		X86_EFLAGS_PF,
		0,
		X86_EFLAGS_ZF,
	};
	const u32 first_signed = 6;
	bool less = !(regs->flags & X86_EFLAGS_SF) != !(regs->flags & X86_EFLAGS_OF);
	u32 pair = (condition - 1) / 2 % ARRAY_SIZE(any_of);

	if (condition == TL_JUMP_ALWAYS)
		return true;
	return (regs->flags & any_of[pair] || (pair >= first_signed && less)) == condition % 2;
}

bool tl_registers_hold(const struct pt_regs *regs, u64 value)
{
	for (const unsigned long *word = (const void *)regs; word < &regs->orig_ax; word++)
		if (*word == value)
			return true;
	return false;
}

u32 tl_registers_digest(const struct pt_regs *regs)
{
	const u32 status = X86_EFLAGS_OF | X86_EFLAGS_SF | X86_EFLAGS_ZF | X86_EFLAGS_AF |
			   X86_EFLAGS_PF | X86_EFLAGS_CF;

	return jhash2((const u32 *)regs, offsetof(struct pt_regs, orig_ax) / sizeof(u32),
		      regs->flags & status);
}

static bool goroutine_has_stack(u64 goroutine, u64 sp, tl_peek_fn *peek, void *data, u64 *top)
{
	u64 low;

	*top = peek(data, goroutine + offsetof(struct tl_go_g, stack.high));
	if (sp >= *top)
		return false;
	low = peek(data, goroutine + offsetof(struct tl_go_g, stack.low));
	return low && low <= sp;
}

/*
 * Compiled code has it in a register, which assembly and C may use for anything else. A thread's
 * own stack counts as none: Go learns its bounds anew at each call from C.
 */
u64 tl_goroutine_find(const struct pt_regs *regs, tl_peek_fn *peek, void *data, u64 *top)
{
	u64 goroutine = regs->r14, thread;

	if (!goroutine_has_stack(goroutine, regs->sp, peek, data, top)) {
		goroutine = peek(data, tl_task()->thread.fsbase - sizeof(u64));
		if (!goroutine_has_stack(goroutine, regs->sp, peek, data, top))
			return 0;
	}
	thread = peek(data, goroutine + offsetof(struct tl_go_g, m));
	return thread && peek(data, thread) != goroutine ? goroutine : 0;
}
