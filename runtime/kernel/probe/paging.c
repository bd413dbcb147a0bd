/*
 * Bringing a user page in for a handler. Whoever detaches from a tracepoint waits for this, and a
 * page may be up to a server or a program that never answers. So it never waits as a fault does,
 * but starts the work and looks again, up to a deadline.
 */
#include "kernel/probe/provider.h"

#include <linux/delay.h>
#include <linux/userfaultfd_k.h>

#include "kernel/probe/paging.h"

#define PAGING_PATIENCE HZ
#define PAGING_MOST_FETCHES 256
#define PAGING_FIRST_WAIT_US 50
#define PAGING_LAST_WAIT_US 1000
#define PAGING_ALARM_PERIOD (HZ / 20)

enum page_state {
	PAGE_IS_IN,
	PAGE_IS_COMING,
	PAGE_IS_BAD,
	PAGE_IS_OUT_OF_REACH,
};

struct paging_alarm {
	struct delayed_work work;
	struct task_struct *task;
	const struct tl_paging *paging;
};

static bool paging_is_over(const struct tl_paging *paging)
{
	return time_after(jiffies, paging->deadline) || tl_script_has_stopped();
}

static void paging_alarm_check(struct work_struct *work)
{
	struct paging_alarm *alarm = container_of(work, struct paging_alarm, work.work);

	if (paging_is_over(alarm->paging))
		wake_up_process(alarm->task);
	queue_delayed_work(tl_unbound_queue, &alarm->work, PAGING_ALARM_PERIOD);
}

/* A userfaultfd hears only of faults that wait. Any wake-up ends that wait. */
static vm_fault_t page_ask_program(const struct tl_paging *paging, struct vm_area_struct *vma,
				   u64 address, unsigned int flags)
{
	struct paging_alarm alarm = { .task = current, .paging = paging };
	vm_fault_t fault;

	INIT_DELAYED_WORK_ONSTACK(&alarm.work, paging_alarm_check);
	queue_delayed_work(tl_unbound_queue, &alarm.work, PAGING_ALARM_PERIOD);
	fault = handle_mm_fault(vma, address, flags, NULL);
	cancel_delayed_work_sync(&alarm.work);
	destroy_delayed_work_on_stack(&alarm.work);
	return fault;
}

static enum page_state fault_outcome(vm_fault_t fault)
{
	if (fault & VM_FAULT_RETRY)
		return PAGE_IS_COMING;
	if (fault & VM_FAULT_OOM)
		return PAGE_IS_OUT_OF_REACH;
	return fault & VM_FAULT_ERROR ? PAGE_IS_BAD : PAGE_IS_IN;
}

static enum page_state page_request(const struct tl_paging *paging, u64 address, bool written)
{
	unsigned int flags =
		FAULT_FLAG_ALLOW_RETRY | FAULT_FLAG_KILLABLE | (written ? FAULT_FLAG_WRITE : 0);
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	enum page_state state;

	if (!mmap_read_trylock(mm))
		return PAGE_IS_COMING;
	vma = vma_lookup(mm, address);
	if (!vma || !(vma->vm_flags & (written ? VM_WRITE : VM_ACCESS_FLAGS))) {
		state = PAGE_IS_BAD;
	} else if (vma->vm_flags & (VM_IO | VM_PFNMAP)) {
		state = PAGE_IS_OUT_OF_REACH;
	} else if (userfaultfd_armed(vma)) {
		vm_fault_t fault = page_ask_program(paging, vma, address, flags);

		/* With these the fault has let the lock go. */
		if (fault & (VM_FAULT_RETRY | VM_FAULT_COMPLETED))
			return fault_outcome(fault);
		state = fault_outcome(fault);
	} else {
		state = fault_outcome(
			handle_mm_fault(vma, address, flags | FAULT_FLAG_RETRY_NOWAIT, NULL));
	}
	mmap_read_unlock(mm);
	return state;
}

static enum page_state page_await(const struct tl_paging *paging, u64 page)
{
	for (u32 wait = PAGING_FIRST_WAIT_US;; wait = min_t(u32, 2 * wait, PAGING_LAST_WAIT_US)) {
		enum page_state state =
			page_request(paging, page & PAGE_MASK, page & TL_PAGE_WRITTEN);

		if (state != PAGE_IS_COMING || paging_is_over(paging) ||
		    fatal_signal_pending(current))
			return state;
		usleep_range(wait, wait + PAGING_FIRST_WAIT_US);
	}
}

void tl_paging_fetch(struct tl_paging *paging, struct tl_attempt *attempt,
		     struct tracepoint *tracepoint)
{
	enum page_state state = PAGE_IS_OUT_OF_REACH;

	if (!attempt->paging)
		*paging = (struct tl_paging){ .pause.tracepoint = tracepoint,
					      .deadline = jiffies + PAGING_PATIENCE };
	attempt->paging = paging;
	if (paging->fetches++ < PAGING_MOST_FETCHES && tl_pause_begin(&paging->pause)) {
		state = page_await(paging, attempt->absent);
		tl_pause_end(&paging->pause);
	}
	attempt->may_retry = state == PAGE_IS_IN;
	if (state == PAGE_IS_BAD && paging->bad_count < ARRAY_SIZE(paging->bad)) {
		paging->bad[paging->bad_count++] = attempt->absent;
		attempt->may_retry = true;
	}
	attempt->absent = 0;
}
