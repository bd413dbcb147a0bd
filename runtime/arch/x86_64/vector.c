/*
 * The running program's floating-point registers. They stay in the processor until the task is
 * switched out or the kernel wants them, and are then in memory until it returns to the program.
 * Reading them in either place changes nothing.
 */
#include "kernel/arch.h"

#include <asm/cpufeature.h>
#include <asm/fpu/types.h>

#include "abi/memory.h"
#include "arch/x86_64/vector.h"

static u64 word_get(const struct fxregs_state *state, u64 at)
{
	const u64 vectors = TL_VECTOR_FIRST * TL_VECTOR_BYTES,
		  x87 = TL_VECTOR_X87 * TL_VECTOR_BYTES;
	u64 word;

	memcpy(&word,
	       at < x87 ? (const char *)state->xmm_space + (at - vectors)
			: (const char *)state->st_space + (at - x87),
	       sizeof(word));
	return word;
}

/* The kernel's stack is not aligned as the instruction needs. */
static u64 live_get(u64 at)
{
	char room[sizeof(struct fxregs_state) + __alignof__(struct fxregs_state)]
		__attribute__((__uninitialized__));
	struct fxregs_state *state = (void *)PTR_ALIGN(&room[0], __alignof__(struct fxregs_state));

	asm volatile("fxsaveq %0" : "=m"(*state));
	return word_get(state, at);
}

/* XSAVE does not write registers that are as they were at the start, which is 0. */
static u64 saved_get(u64 at)
{
	const union fpregs_state *state = &tl_task_fpu(current)->fpstate->regs;
	u64 feature = at < TL_VECTOR_X87 * TL_VECTOR_BYTES ? XFEATURE_MASK_SSE : XFEATURE_MASK_FP;

	if (boot_cpu_has(X86_FEATURE_XSAVE) && !(state->xsave.header.xfeatures & feature))
		return 0;
	return word_get(&state->fxsave, at);
}

u64 tl_load_vector(u64 at)
{
	unsigned long flags;
	u64 word;

	/* An interrupt may move them, to use them itself. */
	local_irq_save(flags);
	word = test_thread_flag(TIF_NEED_FPU_LOAD) ? saved_get(at) : live_get(at);
	local_irq_restore(flags);
	return word;
}
