/* Whether a call of a user function came from the caller that a .callee probe names. */
#ifndef TL_KERNEL_PROVIDER_UPROBE_ANCESTRY_H
#define TL_KERNEL_PROVIDER_UPROBE_ANCESTRY_H

#include "kernel/provider/uprobe/frames.h"

#include "abi/user_probe.h"

static inline u32 tl_hop_count(const struct tl_probe *probe)
{
	return probe->parameters[TL_UPROBE_FLAGS] >> TL_UPROBE_HOPS_SHIFT;
}

/*
 * At the head of the probe's function, which is at `place`. `taken` is the frame of that call, if
 * it has been taken out of the table. May sleep.
 */
bool tl_ancestry_matches(const struct tl_probe *probe, struct pt_regs *regs, u64 place,
			 const struct tl_user_frame *taken);
/* Whether the function at this address has left its mark in the frame, which may be NULL. */
bool tl_frame_is_marked(const struct tl_user_frame *frame, u64 function);

#endif
