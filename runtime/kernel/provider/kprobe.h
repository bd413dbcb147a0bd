/* A place in the kernel's code at which a handler runs. */
#ifndef TL_KERNEL_PROVIDER_KPROBE_H
#define TL_KERNEL_PROVIDER_KPROBE_H

#include "kernel/provider.h"

#include <linux/kprobes.h>

#include "abi/target.h"

enum point_kind {
	POINT_INSTRUCTION,
	POINT_RETURN,	     /* with instances of its own */
	POINT_SHARED_RETURN, /* with those of the script's one pool */
};

struct point {
	struct point *next; /* at the same address, under ftrace */
	const struct tl_probe *probe;
	const struct tl_probe *entry; /* of a return probe that has per-call data */
	u8 kind;
	bool under_ftrace; /* our own ftrace callback serves it, and its kprobe stays disabled */
	atomic64_t missed; /* besides what the kprobe has counted */
	struct kretprobe kretprobe; /* just its kprobe, unless it is a POINT_RETURN */
};

static inline struct point *point_of_kprobe(struct kprobe *kprobe)
{
	return container_of(kprobe, struct point, kretprobe.kp);
}

#endif
