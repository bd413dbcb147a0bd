/* How x86-64 and i386 programs make system calls. */
#ifndef TL_PROVIDER_SYSCALL_X86_64_H
#define TL_PROVIDER_SYSCALL_X86_64_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "abi/syscall.h"

enum {
#define SYSCALL(name, native, compat, aliases, arguments) \
	NATIVE_##name = (native), COMPAT_##name = (compat),
#include "arch/x86_64/machine/syscall_table.h"
};

#define CALL_IS(name, number, is_compat) ((number) == ((is_compat) ? COMPAT_##name : NATIVE_##name))

/* It goes by the call and not by the program, which may use int $0x80. */
static __always_inline bool call_is_compat(void)
{
	return current_thread_info()->status & TS_COMPAT;
}

static inline bool call_is_exec(u32 number, bool is_compat)
{
	return CALL_IS(execve, number, is_compat) || CALL_IS(execveat, number, is_compat);
}

static inline bool call_is_exit(u32 number, bool is_compat)
{
	return CALL_IS(exit, number, is_compat) || CALL_IS(exit_group, number, is_compat);
}

/* The calls that a user probe's trampolines make restore every register too. */
static inline bool call_is_sigreturn(u32 number, bool is_compat)
{
	return CALL_IS(rt_sigreturn, number, is_compat) || CALL_IS(sigreturn, number, is_compat) ||
	       CALL_IS(uretprobe, number, is_compat) || CALL_IS(uprobe, number, is_compat);
}

/* By its return, a sigreturn has become call -1, and any exec the new program's execve. */
#define NUMBER_AFTER_SIGRETURN (-1 & (TL_SYSCALL_NUMBERS - 1))

static inline u32 number_after_exec(bool is_compat)
{
	return is_compat ? COMPAT_execve : NATIVE_execve;
}

static __always_inline long number_at_return(const struct pt_regs *regs)
{
	return regs->orig_ax;
}

static __always_inline unsigned long *argument_register(struct pt_regs *regs, bool is_compat,
							u32 index)
{
	static const u8 offsets[2][TL_SYSCALL_ARGUMENTS] = {
#define AT(name) offsetof(struct pt_regs, name)
		{ AT(di), AT(si), AT(dx), AT(r10), AT(r8), AT(r9) },
		{ AT(bx), AT(cx), AT(dx), AT(si), AT(di), AT(bp) },
#undef AT
	};

	return (void *)regs + offsets[is_compat][index];
}

static __always_inline void native_arguments_get(u64 *arguments, const struct pt_regs *regs)
{
	arguments[0] = regs->di;
	arguments[1] = regs->si;
	arguments[2] = regs->dx;
	arguments[3] = regs->r10;
	arguments[4] = regs->r8;
	arguments[5] = regs->r9;
}

/* False if one of them is in memory that cannot be read. */
static inline bool compat_arguments_get(u64 *arguments, struct pt_regs *regs, u64 sources)
{
	for (u32 i = 0; i < TL_SYSCALL_ARGUMENTS; i++, sources >>= BITS_PER_BYTE) {
		union tl_argument_source source = { (u8)sources };
		u32 low = *argument_register(regs, true, source.index);
		u64 high = source.is_pair ? *argument_register(regs, true, source.index + 1) : 0;
		const u32 __user *words = (const u32 __user *)(unsigned long)low;

		if (source.word && copy_from_user_nmi(&low, words + source.word - 1, sizeof(low)))
			return false;
		arguments[i] = source.is_signed ? (s64)(s32)low : high << 32 | low;
	}
	return true;
}

/* Puts back the arguments that differ from `was`, unless they came from memory. */
static inline void arguments_put(const struct tl_syscall *call, const u64 *was,
				 struct pt_regs *regs, u64 sources)
{
	for (u32 i = 0; i < TL_SYSCALL_ARGUMENTS; i++, sources >>= BITS_PER_BYTE) {
		union tl_argument_source source = { (u8)sources };
		u64 value = call->arguments[i];

		if (value == was[i] || source.word)
			continue;
		*argument_register(regs, call->is_compat, source.index) =
			call->is_compat ? (u32)value : value;
		if (source.is_pair)
			*argument_register(regs, true, source.index + 1) = value >> 32;
	}
}

#endif
