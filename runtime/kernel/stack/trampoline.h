/* Another tracer's return probe puts the kernel's trampoline in place of a user function's caller.
 */
#ifndef TL_KERNEL_STACK_TRAMPOLINE_H
#define TL_KERNEL_STACK_TRAMPOLINE_H

#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/uprobes.h>

#ifdef CONFIG_UPROBES
static __always_inline const struct return_instance *tl_diverted_calls(void)
{
	return current->utask ? current->utask->return_instances : NULL;
}

/* Of what the running task has for a return address. The trampoline starts a page. */
static __always_inline bool tl_is_trampoline(u64 word)
{
	return PAGE_ALIGNED(word) && tl_diverted_calls();
}

/* Puts the callers back in a copy of the running task's stack from `sp` on. */
static __always_inline void tl_trampolines_remove(u32 word_bytes, u8 *copy, u64 sp, u64 bytes)
{
	for (const struct return_instance *call = tl_diverted_calls(); call; call = call->next) {
		u64 at = call->stack - sp, found = 0;

		if (at >= bytes || at + word_bytes > bytes)
			continue;
		memcpy(&found, copy + at, word_bytes);
		if (tl_is_trampoline(found))
			memcpy(copy + at, &call->orig_ret_vaddr, word_bytes);
	}
}
#else
#define tl_is_trampoline(word) false
#define tl_trampolines_remove(...) ((void)0)
#endif

#endif
