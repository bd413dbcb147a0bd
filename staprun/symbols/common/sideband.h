/* One CPU's ring of perf's records about code and tasks, which come with no samples. */
#ifndef STAPRUN_SYMBOLS_COMMON_SIDEBAND_H
#define STAPRUN_SYMBOLS_COMMON_SIDEBAND_H

#include <linux/perf_event.h>
#include <stddef.h>

#include "abi/base.h"

struct sideband {
	struct perf_event_mmap_page *page; /* NULL unless it is open */
	int fd;				   /* readable after each record */
};

/*
 * `wanted` has only the bits for the kinds of record, and `bytes` is a power of two. Returns an
 * errno or 0. The ring of a CPU that is offline stays closed, and is empty.
 */
int sideband_open(struct sideband *ring, struct perf_event_attr wanted, int cpu, size_t bytes);
void sideband_close(struct sideband *ring);

size_t sideband_unread_bytes(const struct sideband *ring);
/* These two are for a ring that is not empty: the first record's monotonic time, and its bytes. */
u64 sideband_next_time(const struct sideband *ring);
void sideband_take(struct sideband *ring, void *record, size_t room);

#endif
