#include "staprun/symbols/common/sideband.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "core/bytes.h"
#include "staprun/symbols/common/quota.h"

int sideband_open(struct sideband *ring, struct perf_event_attr wanted, int cpu, size_t bytes)
{
	void *page;
	int error;

	wanted.type = PERF_TYPE_SOFTWARE;
	wanted.size = sizeof(wanted);
	wanted.config = PERF_COUNT_SW_DUMMY;
	wanted.sample_type = PERF_SAMPLE_TIME;
	wanted.sample_id_all = wanted.use_clockid = wanted.watermark = 1;
	wanted.clockid = CLOCK_MONOTONIC;
	wanted.wakeup_watermark = 1;
	ring->page = NULL;
	ring->fd = quota_admit(
		(int)syscall(SYS_perf_event_open, &wanted, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC),
		KEEPING_READ);
	if (ring->fd < 0)
		return errno == ENODEV ? 0 : errno;
	page = mmap(NULL, getpagesize() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
	if (page == MAP_FAILED) {
		error = errno;
		close(ring->fd);
		return error;
	}
	ring->page = page;
	return 0;
}

void sideband_close(struct sideband *ring)
{
	if (!ring->page)
		return;
	munmap(ring->page, ring->page->data_offset + ring->page->data_size);
	close(ring->fd);
	ring->page = NULL;
}

size_t sideband_unread_bytes(const struct sideband *ring)
{
	const struct perf_event_mmap_page *page = ring->page;

	return page ? __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE) - page->data_tail : 0;
}

static void unread_copy(const struct sideband *ring, size_t from, void *to, size_t bytes)
{
	const struct perf_event_mmap_page *page = ring->page;
	const char *data = (const char *)page + page->data_offset;
	size_t at = (page->data_tail + from) & (page->data_size - 1);
	size_t unwrapped = tl_least(bytes, page->data_size - at);

	memcpy(to, data + at, unwrapped);
	memcpy((char *)to + unwrapped, data, bytes - unwrapped);
}

static size_t next_size(const struct sideband *ring)
{
	struct perf_event_header header;

	unread_copy(ring, 0, &header, sizeof(header));
	return header.size;
}

u64 sideband_next_time(const struct sideband *ring)
{
	u64 time;

	unread_copy(ring, next_size(ring) - sizeof(time), &time, sizeof(time));
	return time;
}

void sideband_take(struct sideband *ring, void *record, size_t room)
{
	size_t size = next_size(ring);

	unread_copy(ring, 0, record, tl_least(size, room));
	__atomic_store_n(&ring->page->data_tail, ring->page->data_tail + size, __ATOMIC_RELEASE);
}
