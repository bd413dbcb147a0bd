/* What the libraries need to know about tasks and memory, and cannot read for themselves. */
#include "kernel/arch.h"

#include <linux/blkdev.h>
#include <linux/pid_namespace.h>
#include <linux/sched/loadavg.h>

#include "abi/primitives.h"
#include "abi/task.h"
#include "kernel/base/visit.h"

/* The task may be gone by the time that it is used, but scripts read memory safely. */
s64 tl_task_find(struct tl_context *c, s64 number, s64 as_seen)
{
	struct pid_namespace *namespace = as_seen ? task_active_pid_ns(tl_task()) : &init_pid_ns;
	struct task_struct *task;

	if (!namespace || number <= 0 || number > PID_MAX_LIMIT)
		return 0;
	rcu_read_lock();
	task = pid_task(find_pid_ns(number, namespace), PIDTYPE_PID);
	rcu_read_unlock();
	return (s64)task;
}

/* The task with the least number from `number` on. Numbers go on being valid as tasks come and go.
 */
s64 tl_task_from(struct tl_context *c, s64 number)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	if (number < 0 || number > PID_MAX_LIMIT)
		return 0;
	rcu_read_lock();
	while (!task && (pid = find_ge_pid(number, &init_pid_ns))) {
		task = pid_task(pid, PIDTYPE_PID);
		number = pid_nr(pid) + 1;
	}
	rcu_read_unlock();
	return (s64)task;
}

/* Unlike a task, a process's number is of use to a report that stays in staprun. */
s64 tl_process_after(struct tl_context *c, s64 number)
{
	struct task_struct *task;

	rcu_read_lock();
	do {
		task = (void *)tl_task_from(c, number + 1);
		number = task ? max_t(s64, task->pid, number + 1) : 0;
	} while (task && !thread_group_leader(task));
	rcu_read_unlock();
	return number;
}

/* A script's loop over the descriptors of a large server would use up its actions. */
s64 tl_bits_set(struct tl_context *c, s64 address, s64 bits)
{
	s64 count = 0, i;

	for (i = 0; i < min_t(s64, bits, INT_MAX) / 64 && !c->error; i++)
		count += hweight64(tl_kernel_number(c, address + i * sizeof(u64), sizeof(u64)));
	return count;
}

/* What the CPUs hold back from a struct percpu_counter. One that goes offline gives its part up. */
s64 tl_counter_parts(struct tl_context *c, s64 counters)
{
	s64 sum = 0;
	int cpu;

	for_each_online_cpu(cpu)
		sum += (s32)tl_kernel_number(c, counters + per_cpu_offset(cpu), sizeof(s32));
	return sum;
}

#ifdef CONFIG_BLOCK
/* Kernels number the statuses differently, and blk_status_to_errno() warns of one that it lacks. */
s64 tl_block_status_errno(struct tl_context *c, s64 status)
{
	for (int number = 0; status != (__force u8)BLK_STS_IOERR && number <= EHWPOISON; number++)
		if ((__force u8)errno_to_blk_status(-number) == status)
			return number;
	return EIO;
}
#endif

/*
 * Interrupts are off, which keeps the tables from being freed. To take a reference to the page
 * instead might leave a handler with the last one.
 */
static unsigned long user_frame(unsigned long address)
{
	pgd_t *top = pgd_offset(current->mm, address), pgd = READ_ONCE(*top);
	p4d_t *p4d_at, p4d;
	pud_t *pud_at, pud;
	pmd_t pmd;
	pte_t pte;

	if (!pgd_present(pgd))
		return TL_NO_FRAME;
	p4d_at = p4d_offset_lockless(top, pgd, address);
	p4d = READ_ONCE(*p4d_at);
	if (!p4d_present(p4d))
		return TL_NO_FRAME;
	pud_at = pud_offset_lockless(p4d_at, p4d, address);
	pud = READ_ONCE(*pud_at);
	if (!pud_present(pud) || pud_leaf(pud))
		return pud_present(pud) ? pud_pfn(pud) + PHYS_PFN(address & ~PUD_MASK)
					: TL_NO_FRAME;
	pmd = READ_ONCE(*pmd_offset_lockless(pud_at, pud, address));
	if (!pmd_present(pmd) || pmd_leaf(pmd))
		return pmd_present(pmd) ? pmd_pfn(pmd) + PHYS_PFN(address & ~PMD_MASK)
					: TL_NO_FRAME;
	pte = ptep_get(pte_offset_kernel(&pmd, address));
	return pte_present(pte) ? pte_pfn(pte) : TL_NO_FRAME;
}

static unsigned long address_frame(s64 address)
{
	unsigned long frame, interrupts;

	if (address < 0 && is_vmalloc_addr((void *)address))
		return tl_kernel_frame(address);
	if (address < 0)
		return virt_addr_valid((void *)address) ? PHYS_PFN(__pa(address)) : TL_NO_FRAME;
	if (!current->mm || address >= TASK_SIZE_MAX)
		return TL_NO_FRAME;
	local_irq_save(interrupts);
	frame = user_frame(address);
	local_irq_restore(interrupts);
	return frame;
}

/* A device's memory has no struct page. */
s64 tl_addr_to_node(struct tl_context *c, s64 address)
{
	unsigned long frame = address_frame(address);

	return frame != TL_NO_FRAME && pfn_valid(frame) ? page_to_nid(pfn_to_page(frame))
							: NUMA_NO_NODE;
}

/* In hundredths, rounded as /proc/loadavg does. */
s64 tl_load_average(struct tl_context *c, s64 index)
{
	if (index < 0 || index > 2) {
		tl_raise(c, TL_ERROR_SCRIPT, TL_STR("the index of a load average is 0, 1 or 2"));
		return 0;
	}
	return (READ_ONCE(avenrun[index]) + FIXED_1 / 200) * 100 >> FSHIFT;
}
