/* A place in the kernel's code at which a handler runs. */
#ifndef TL_KERNEL_PROVIDER_KPROBE_KPROBE_H
#define TL_KERNEL_PROVIDER_KPROBE_KPROBE_H

#include "kernel/probe/provider.h"

#include <linux/ftrace.h>
#include <linux/kprobes.h>

#include "abi/target.h"
#include "kernel/arch.h"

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
	bool is_cleared;   /* and it has no need to be registered */
	atomic64_t missed; /* besides what the kprobe has counted */
	struct kretprobe kretprobe; /* just its kprobe, unless it is a POINT_RETURN */
};

static inline struct point *point_of_kprobe(struct kprobe *kprobe)
{
	return container_of(kprobe, struct point, kretprobe.kp);
}

/* returns.c */
/* Decides which points share. */
int tl_returns_prepare(struct tl_hook *hooks, u32 count);
/* The pre-handler of a POINT_SHARED_RETURN. */
int tl_return_divert_shared(struct kprobe *kprobe, struct pt_regs *regs);
/* Of a POINT_RETURN, whose kprobe has been aimed. */
int tl_return_register(struct point *point);
/* Of a return probe that has been unregistered. */
void tl_instances_refund(const struct kretprobe *kretprobe);
/*
 * Makes a pool for any function to borrow from, of a return probe that has only its handlers and
 * the size of its data. It gets as many of these instances as there is room for.
 */
int tl_instances_create(struct kretprobe *pool, u64 instances);
/* It need not have been made. */
void tl_instances_destroy(struct kretprobe *pool);
/* No point may be left to use the shared pool. */
void tl_returns_finish(void);

/* ftrace.c */
#ifdef CONFIG_KPROBES_ON_FTRACE
static __always_inline struct pt_regs *tl_ftrace_registers(struct ftrace_regs *saved)
{
	return TL_FTRACE_SAVES_ARGUMENTS ? (struct pt_regs *)saved : ftrace_get_regs(saved);
}

int tl_ftrace_register(struct ftrace_ops *ops);
int tl_functions_prepare(struct tl_hook *hooks, u32 count);
void tl_function_add(struct point *point);
void tl_function_remove(struct point *point);
/* Patches the kernel for all that have been added. If that fails, they are removed again. */
int tl_functions_commit_added(void);
void tl_functions_commit_removed(void);
/* Waits for callbacks that are running. */
void tl_functions_disarm(void);
/* Whether the kernel offers the function at this address for tracing. */
bool tl_function_is_offered(unsigned long start);
#else /* No point is then under_ftrace, and so none is visited. */
#define tl_functions_prepare(hooks, count) 0
#define tl_function_add NULL
#define tl_function_remove NULL
#define tl_functions_commit_added() 0
#define tl_functions_commit_removed() ((void)0)
#define tl_functions_disarm() ((void)0)
#define tl_function_is_offered(start) false
#endif

#endif
