/*
 * A perf event on every CPU for each of a provider's probes, whose state starts with a sampler.
 * Hardware events call the handler from an NMI.
 */
#ifndef TL_KERNEL_PROVIDER_SAMPLER_H
#define TL_KERNEL_PROVIDER_SAMPLER_H

#include "kernel/probe/provider.h"

#include <linux/perf_event.h>

#define SAMPLER_CPU_BYTES (sizeof(struct perf_event) + sizeof(struct sampler_cpu))

struct sampler_cpu {
	struct perf_event *event; /* or NULL; the kernel frees it after a grace period */
	u64 mark;		  /* a value of its count, for the provider's use */
	u64 paused_at;		  /* when the kernel silenced a clock, or 0 */
};

struct sampler {
	/* The provider fills these in. The last two narrow it to some tasks, unless they are 0. */
	struct perf_event_attr attr;
	pid_t process;
	const struct inode *program;

	struct sampler *next;
	const struct tl_hook *hook;
	const struct tl_probe *probe;
	struct sampler_cpu __percpu *cpus;
	atomic64_t missed;
	atomic64_t pauses; /* in which nothing tells how many samples were due */
};

static inline bool sampler_wants_current(const struct sampler *sampler)
{
	const struct file *file;

	if (!sampler->program)
		return !sampler->process || sampler->process == current->tgid;
	file = current->mm ? rcu_dereference_raw(current->mm->exe_file) : NULL;
	return file && file_inode(file) == sampler->program;
}

/* For struct tl_provider. `describe` fills in the sampler of a hook. */
int tl_samplers_arm(struct tl_hook *hooks, u32 count, int (*describe)(struct tl_hook *hook));
void tl_samplers_disarm(struct tl_hook *hooks, u32 count);
void tl_samplers_sync(void);
u64 tl_sampler_missed(const struct tl_hook *hook);

#endif
