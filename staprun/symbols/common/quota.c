#include "staprun/symbols/common/quota.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "user/memory.h"

/* malloc's own, and a node of a search tree. */
#define BLOCK_OVERHEAD 48
#define SPARE_BYTES (64 << 10)
/* For outputs, commands, readers of metrics, and files that are open for a moment. */
#define RESERVED_DESCRIPTORS 24

static atomic_ullong lost[SHORTAGE_KINDS];
static atomic_bool pressed;

bool quota_take(size_t bytes)
{
	if (!bytes || memory_borrow(bytes))
		return true;
	pressed = true;
	return false;
}

bool quota_take_spare(size_t bytes)
{
	size_t spare = bytes / 4 + SPARE_BYTES;

	if (!memory_borrow(bytes + spare))
		return false;
	memory_repay(spare);
	return true;
}

void quota_return(size_t bytes)
{
	memory_repay(bytes);
}

void *quota_alloc(size_t bytes)
{
	void *memory;

	if (!quota_take(bytes + BLOCK_OVERHEAD))
		return NULL;
	memory = calloc(1, bytes);
	if (!memory)
		quota_return(bytes + BLOCK_OVERHEAD);
	return memory;
}

void quota_free(void *memory, size_t bytes)
{
	if (memory)
		quota_return(bytes + BLOCK_OVERHEAD);
	free(memory);
}

/* The kernel gives out the lowest free number, so those above a ceiling stay free for others. */
static bool descriptor_fits(int fd, enum keeping keeping)
{
	struct rlimit limit = { 0 };
	rlim_t ceiling;

	getrlimit(RLIMIT_NOFILE, &limit);
	ceiling = limit.rlim_cur > RESERVED_DESCRIPTORS ? limit.rlim_cur - RESERVED_DESCRIPTORS : 0;
	return (rlim_t)fd < (keeping == KEEPING_HOLD ? ceiling - ceiling / 4 : ceiling);
}

int quota_admit(int fd, enum keeping keeping)
{
	if (fd < 0 || descriptor_fits(fd, keeping))
		return fd;
	close(fd);
	errno = EMFILE;
	return -1;
}

bool quota_has_descriptor(enum keeping keeping)
{
	int fd = quota_admit(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), keeping);

	return fd >= 0 && !close(fd);
}

void quota_raise_descriptors(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

bool quota_take_pressure(void)
{
	return atomic_exchange(&pressed, false);
}

void quota_lose(enum shortage shortage)
{
	lost[shortage]++;
}

u64 quota_lost(enum shortage shortage)
{
	return lost[shortage];
}
