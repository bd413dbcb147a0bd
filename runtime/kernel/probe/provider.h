/*
 * A provider attaches one family of probes. It is provider/NAME.c or the files of provider/NAME,
 * and defines tl_provider_NAME. A module carries just the providers that it uses.
 */
#ifndef TL_KERNEL_PROBE_PROVIDER_H
#define TL_KERNEL_PROBE_PROVIDER_H

#include "kernel/base/memory.h"

#include <linux/ptrace.h>

#include "abi/script.h"
#include "kernel/context/lock.h"

struct tl_hook {
	const struct tl_probe *probe;
	void *state; /* the provider's state_bytes, zeroed; lasts until after sync() */
	bool armed;  /* for the provider to keep track with */
};

/* These may all sleep, and never run at the same time. */
struct tl_provider {
	size_t state_bytes;
	/* What the kernel allocates for each probe, and for each CPU of each, at most. */
	size_t kernel_bytes, kernel_cpu_bytes;
	/* Gets all of its probes, once. Even if it fails, the other three are called. */
	int (*arm)(struct tl_hook *hooks, u32 count);
	/* Detaches what was attached. Handlers may still be running afterwards. */
	void (*disarm)(struct tl_hook *hooks, u32 count);
	/* Waits for them, once every provider has disarmed. NULL if disarm() does. */
	void (*sync)(void);
	/* The hits that the kernel dropped. Called at any time after arm(). May be NULL. */
	u64 (*missed)(const struct tl_hook *hook);
	/* Likewise, the returns that the provider could not follow. */
	u64 (*unseen)(const struct tl_hook *hook);
	/* Likewise, how often the kernel dropped hits without any count of them. */
	u64 (*pauses)(const struct tl_hook *hook);
	/*
	 * It calls the handler that a probe had when it was armed, which looks at `filtered`. Other
	 * providers look the handler up at each hit.
	 */
	bool binds_handlers;
	bool lingers;  /* disarm() may take as long as arm() did, so a run may end before it has */
	bool periodic; /* so what it misses are samples that came due while it was late */
};

/*
 * Notes that a probe could not be armed. Returns 0 if it is optional, and otherwise `error`, for
 * arm() to return. staprun words -ENOENT as "not in this kernel". -ESTALE, for a file that has
 * changed, and -ENOMEM are never overlooked.
 */
int tl_hook_failed(const struct tl_hook *hook, int error);
/* Whether the run is ending, for a long request: arm() asks before each probe. May sleep. */
bool tl_stop_is_due(void);
/* The same, for one who arms in another task. */
bool tl_script_has_stopped(void);
/* That of the request to arm. */
u64 tl_arm_rehearsal(void);

/* Calls the handler of `probe` with one word. */
static __always_inline u64 tl_probe_call(const struct tl_probe *probe, u64 word)
{
	return ((u64(*)(const struct tl_probe *, u64))probe->handler)(probe, word);
}

/*
 * Likewise, with preemption off, from what may be a breakpoint or a watchpoint. The kernel counts
 * those as NMIs, in which a handler may hardly wait. If interrupts were on, it is in no true one.
 */
static __always_inline void tl_probe_call_from_trap(const struct tl_probe *probe,
						    struct pt_regs *regs)
{
	u32 outer = __this_cpu_read(tl_trap_nmi_count);

	if (!regs_irqs_disabled(regs))
		__this_cpu_write(tl_trap_nmi_count, nmi_count());
	tl_probe_call(probe, (u64)regs);
	__this_cpu_write(tl_trap_nmi_count, outer);
}

#endif
