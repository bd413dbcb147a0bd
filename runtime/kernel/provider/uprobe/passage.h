/* A thread's passing of one waypoint: see abi/user_probe.h. All of these may sleep. */
#ifndef TL_KERNEL_PROVIDER_UPROBE_PASSAGE_H
#define TL_KERNEL_PROVIDER_UPROBE_PASSAGE_H

#include "kernel/provider/uprobe/frames.h"

struct tl_passage {
	struct pt_regs *regs;
	struct tl_user_slot slot;    /* at the top of the stack */
	struct tl_user_frame *frame; /* or NULL */
	struct tl_user_call **end;   /* of the calls that have begun here, or NULL */
	u32 ignored_by;		     /* probes with these flags, after a loop or a relay */
};

/* These go in this order, with any number of the second. */
void tl_passage_begin(struct tl_passage *passage, struct pt_regs *regs, bool is_head, bool in_go);
/* A call has begun, whose return this probe awaits. */
void tl_passage_await(struct tl_passage *passage, struct tl_return_probe *returns, u64 function);
void tl_passage_end(struct tl_passage *passage, u64 waypoint);

/* Runs a handler of the provider "uprobe", and again for each absent page. */
void tl_user_handler_run(const struct tl_probe *probe, struct pt_regs *regs, u64 place, void *data);

#endif
