#include "kernel/stack/space.h"

#include <linux/ktime.h>

#include "kernel/arch.h"
#include "kernel/base/visit.h"
#include "kernel/context/lane.h"

struct pid_namespace *tl_pid_namespace;

/*
 * Tokens fold only while they are equal, so the time is that of the first sighting, for as long as
 * the code in the process can have stayed the same. Mapping code changes exec_vm, and unmapping any
 * that has run flushes the TLB.
 */
struct tl_space tl_space_current(struct tl_context *c)
{
	struct mm_struct *mm = tl_task_memory();
	struct task_struct *task = tl_task();
	struct tl_sighting *seen;
	u64 shape;

	if (!mm)
		return (struct tl_space){ 0 };
	seen = &tl_lane_of(c)->sightings[tl_mm_identity(mm) % TL_SIGHTINGS];
	shape = tl_mm_flushes(mm) + ((u64)READ_ONCE(mm->exec_vm) << 32);
	if (seen->memory != tl_mm_identity(mm) || seen->shape != shape ||
	    seen->tgid != task->tgid) {
		seen->memory = tl_mm_identity(mm);
		seen->shape = shape;
		seen->tgid = task->tgid;
		seen->space.time = ktime_get_mono_fast_ns();
		seen->space.pid = pid_nr_ns(task_tgid(task), tl_pid_namespace);
	}
	return seen->space;
}
