/*
 * The frames that get_sigframe() builds. Each lies at a fixed distance below the floating-point
 * state, which is aligned, and points to it. That finds one even under SS_AUTODISARM, where the
 * kernel has forgotten the stack. A program's own pointers may look so too, but not its segment.
 */
#include "kernel/arch.h"

#include <asm/sigframe.h>

#define STATE_ALIGNMENT 64
#define FRAME_ALIGNMENT 16

struct signal_frame {
	struct tl_bounds stack; /* the alternate one at that time */
	u64 sp;
};

/*
 * `end` is where the aligned state is in the copy, and `state` where it is in the process. A
 * handler that has returned has taken the frame's first words off the stack.
 */
static bool wide_frame_read(const u8 *copy, const u8 *end, u64 state, struct signal_frame *out)
{
	const size_t below = round_up(sizeof(struct rt_sigframe), FRAME_ALIGNMENT) + sizeof(u64);
	const struct ucontext *uc = &((const struct rt_sigframe *)(end - below))->uc;

	if ((const u8 *)uc < copy || (u64)uc->uc_mcontext.fpstate != state ||
	    uc->uc_mcontext.cs != __USER_CS || uc->uc_link)
		return false;
	out->stack.low = (u64)uc->uc_stack.ss_sp;
	out->stack.high = out->stack.low + uc->uc_stack.ss_size;
	out->sp = uc->uc_mcontext.sp;
	return true;
}

#ifdef CONFIG_IA32_EMULATION
#define POP_EAX 0x58 /* starts the code at the end of a frame of the older kind */
#define NARROW_BELOW(type) \
	(sizeof(struct fregs_state) + round_up(sizeof(type) - 4, FRAME_ALIGNMENT) + 4)

/* Neither kind overwrites all that an earlier one of the other kind left, but they end together. */
static bool narrow_frame_read(const u8 *copy, const u8 *end, u64 state, struct signal_frame *out)
{
	const struct rt_sigframe_ia32 *rt = (const void *)end - NARROW_BELOW(*rt);
	const struct sigframe_ia32 *old = (const void *)end - NARROW_BELOW(*old);
	const struct sigcontext_32 *context = &rt->uc.uc_mcontext;

	if ((const u8 *)&rt->uc < copy)
		return false;
	if (rt->retcode[0] == POP_EAX)
		context = &old->sc;
	if ((const u8 *)context < copy || context->fpstate != state - sizeof(struct fregs_state) ||
	    context->cs != __USER32_CS)
		return false;
	if (context != &old->sc) {
		out->stack.low = rt->uc.uc_stack.ss_sp;
		out->stack.high = out->stack.low + rt->uc.uc_stack.ss_size;
	}
	out->sp = context->sp;
	return true;
}
#else
#define narrow_frame_read(...) false
#endif

u64 tl_signal_frame_find(struct tl_bounds alternate, const u8 *copy, struct tl_piece *piece,
			 bool is_wide)
{
	const u64 start = piece->start, bytes = piece->bytes;

	for (u64 at = -start % STATE_ALIGNMENT; at <= bytes; at += STATE_ALIGNMENT) {
		struct signal_frame frame = { .stack = alternate };

		if (!(is_wide ? wide_frame_read(copy, copy + at, start + at, &frame)
			      : narrow_frame_read(copy, copy + at, start + at, &frame)) ||
		    !tl_bounds_hold(frame.stack, start) || tl_bounds_hold(frame.stack, frame.sp))
			continue;
		piece->bytes = round_up(at, sizeof(u64));
		return frame.sp;
	}
	return 0;
}
