/* A system call's arguments, out of the registers and back. */
#ifndef TL_KERNEL_PROVIDER_SYSCALL_ARGUMENTS_H
#define TL_KERNEL_PROVIDER_SYSCALL_ARGUMENTS_H

#include "kernel/arch.h"

static __always_inline void native_arguments_get(u64 *arguments, struct pt_regs *regs)
{
#pragma GCC unroll 6
	for (u32 i = 0; i < TL_SYSCALL_ARGUMENTS; i++)
		arguments[i] = *tl_call_register(regs, false, i);
}

/* False if one of them is in memory that cannot be read. */
static inline bool compat_arguments_get(u64 *arguments, struct pt_regs *regs, u64 sources)
{
	for (u32 i = 0; i < TL_SYSCALL_ARGUMENTS; i++, sources >>= BITS_PER_BYTE) {
		union tl_argument_source source = { (u8)sources };
		u32 low = *tl_call_register(regs, true, source.index);
		u64 high = source.is_pair ? *tl_call_register(regs, true, source.index + 1) : 0;
		const u32 __user *words = (const u32 __user *)(unsigned long)low;

		if (source.word && tl_user_copy(&low, words + source.word - 1, sizeof(low)))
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
		*tl_call_register(regs, call->is_compat, source.index) =
			call->is_compat ? (u32)value : value;
		if (source.is_pair)
			*tl_call_register(regs, true, source.index + 1) = value >> 32;
	}
}

#endif
