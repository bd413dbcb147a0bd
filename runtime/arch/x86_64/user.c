/* Following calls in user programs. */
#include "kernel/arch.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "abi/user_probe.h"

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

u64 tl_watchpoint_address(struct perf_event *event)
{
	return counter_arch_bp(event)->address;
}

/*
 * modify_user_hw_breakpoint() sleeps, which a trap cannot. So this does what a context switch
 * would, with the address changed in between. Perf changes a running thread's events only on its
 * CPU, by an interrupt.
 */
void tl_watchpoint_move(struct perf_event *event, u64 address)
{
	event->pmu->del(event, 0);
	counter_arch_bp(event)->address = address;
	event->pmu->add(event, PERF_EF_START);
}
