/* The task functions and clocks of the kernel half, but for those that are inline. */
#include "kernel/compat.h"

#include <linux/cred.h>
#include <linux/sched/signal.h>

#include "abi/primitives.h"
#include "abi/task.h"
#include "kernel/base/visit.h"
#include "kernel/context/lock.h"

s64 tl_tick_rate(struct tl_context *c)
{
	return HZ;
}

s64 tl_jiffies(struct tl_context *c)
{
	return jiffies;
}

/* Preemption is off, which keeps the parent alive, unless this task has been released already. */
static const struct task_struct *task_parent(void)
{
	const struct task_struct *task = tl_task();

	return pid_alive(task) ? rcu_dereference_raw(task->real_parent) : NULL;
}

s64 tl_ppid(struct tl_context *c)
{
	const struct task_struct *parent = task_parent();

	return parent ? parent->tgid : 0;
}

struct tl_name tl_pexecname(struct tl_context *c)
{
	const struct task_struct *parent = task_parent();
	struct tl_name name = {};

	if (parent)
		memcpy(&name, parent->comm, sizeof(name) - 1);
	return name;
}

s64 tl_pgrp(struct tl_context *c)
{
	struct task_struct *task = tl_task();

	return pid_alive(task) ? pid_nr(task_pgrp(task)) : 0;
}

s64 tl_sid(struct tl_context *c)
{
	struct task_struct *task = tl_task();

	return pid_alive(task) ? pid_nr(task_session(task)) : 0;
}

/* Likewise, it keeps those of a task that is being visited. */
static __always_inline const struct cred *task_credentials(void)
{
	return rcu_dereference_raw(tl_task()->cred);
}

s64 tl_uid(struct tl_context *c)
{
	return __kuid_val(task_credentials()->uid);
}

s64 tl_euid(struct tl_context *c)
{
	return __kuid_val(task_credentials()->euid);
}

s64 tl_gid(struct tl_context *c)
{
	return __kgid_val(task_credentials()->gid);
}

s64 tl_egid(struct tl_context *c)
{
	return __kgid_val(task_credentials()->egid);
}

/* The kernel counts a breakpoint as an NMI, and each of those as a hard interrupt too. */
s64 tl_in_interrupt(struct tl_context *c)
{
	return in_serving_softirq() ||
	       hardirq_count() >> HARDIRQ_SHIFT > __this_cpu_read(tl_trap_nmi_count) >> NMI_SHIFT;
}
