/* The thread pointer, from which a program finds its thread-local variables. */
#include "kernel/arch.h"

#include <asm/desc.h>
#include <asm/msr.h>

/* The kernel leaves the running task's base in the processor, where the task may have changed it.
 */
static u64 base_get(const struct task_struct *task)
{
	u32 low, high;

	if (task != current)
		return task->thread.fsbase;
	asm volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(MSR_FS_BASE));
	return (u64)high << 32 | low;
}

static u64 base_get_32(const struct task_struct *task)
{
	u16 selector = task->thread.gsindex;
	u32 index;

	if (task == current)
		savesegment(gs, selector);
	index = (selector >> 3) - GDT_ENTRY_TLS_MIN;
	if (selector & SEGMENT_TI_MASK || index >= GDT_ENTRY_TLS_ENTRIES)
		return 0;
	return get_desc_base(&task->thread.tls_array[index]);
}

u64 tl_thread_base(const struct task_struct *task, bool is_compat)
{
	return is_compat ? base_get_32(task) : base_get(task);
}
