/*
 * Running a handler again after it has met an absent user page. The event's task brings the page
 * in between the two runs, so nothing else of that task's comes first.
 */
#ifndef TL_KERNEL_PROBE_PAGING_H
#define TL_KERNEL_PROBE_PAGING_H

#include "abi/syscall.h"
#include "kernel/probe/pause.h"

/* Added to an attempt's `absent`, which is the start of a page, if that was to be written. */
#define TL_PAGE_WRITTEN 1

/* One event's. It needs no initialising, and the attempt points to it once it is in use. */
struct tl_paging {
	struct tl_pause pause;
	unsigned long deadline;
	u32 fetches;
	u32 bad_count;
	u64 bad[TL_SYSCALL_ARGUMENTS]; /* pages that the program could not use either */
};

/*
 * Deals with the attempt's absent page, after which the handler is to be run again. If that page
 * will not come, it is the last run. `tracepoint` is the one whose callback this is, or NULL.
 */
void tl_paging_fetch(struct tl_paging *paging, struct tl_attempt *attempt,
		     struct tracepoint *tracepoint);

static inline bool tl_page_is_bad(const struct tl_attempt *attempt, u64 page)
{
	for (u32 i = 0; attempt && attempt->paging && i < attempt->paging->bad_count; i++)
		if (attempt->paging->bad[i] == page)
			return true;
	return false;
}

/* After the event's last handler. */
static __always_inline void tl_paging_finish(const struct tl_attempt *attempt)
{
	if (unlikely(attempt->paging))
		tl_pause_finish(&attempt->paging->pause);
}

#endif
