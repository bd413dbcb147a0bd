/* cflags: -I"$SRCDIR/../runtime" */
/* usage: work DEVICE. Each mistake that a staprun could make is refused, with the right error. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "abi/script.h"
#include "protocol/device.h"

#define REFUSED(error, call) refusal_check(error, (long)(call), #call)
#define CONTROL(command, type, ...) ioctl(device, command, &(struct type){ __VA_ARGS__ })

static int device;

static void refusal_check(int error, long result, const char *call)
{
	if (result != -1 || errno != error)
		err(1, "%s gave %ld", call, result);
}

static void mappings_check(void)
{
	const size_t size = (size_t)get_nprocs_conf() * TL_DEPTHS * sizeof(struct tl_channel);
	void *channels;

	REFUSED(EACCES, mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0));
	REFUSED(EACCES, mmap(NULL, size, PROT_READ, MAP_PRIVATE, device, 0));
	REFUSED(EINVAL, mmap(NULL, 1 << 20, PROT_READ, MAP_SHARED, device, 0));
	REFUSED(EINVAL, mmap(NULL, size, PROT_READ, MAP_SHARED, device, 1L << 40));
	channels = mmap(NULL, size, PROT_READ, MAP_SHARED, device, 0);
	if (channels == MAP_FAILED)
		err(1, "cannot map the channels");
	REFUSED(EACCES, mprotect(channels, size, PROT_READ | PROT_WRITE));
}

static void arguments_check(void)
{
	const struct tl_use unknown[] = { { 1000, TL_ROLE_LOCKED } };
	const struct tl_use twice[] = { { 0, TL_ROLE_LOCKED }, { 0, TL_ROLE_LOCKED } };

	REFUSED(ENOTTY, ioctl(device, _IO(TL_IOC_TYPE, 200), 0));
	REFUSED(EFAULT, ioctl(device, TL_IOC_CUT, NULL));
	REFUSED(ENODEV, ioctl(device, TL_IOC_WAIT, -1L));
	REFUSED(EINVAL, CONTROL(TL_IOC_CUT, tl_cut, .epoch = 7));
	REFUSED(EINVAL, CONTROL(TL_IOC_TAKE, tl_take, .channel = ~0u));
	REFUSED(EINVAL, CONTROL(TL_IOC_TAKE, tl_take, .slot = 0));
	REFUSED(EINVAL, CONTROL(TL_IOC_TAKE, tl_take, .slot = TL_SLOTS + 1));
	REFUSED(EINVAL, CONTROL(TL_IOC_TAKE, tl_take, .slot = TL_SLOTS, .bytes = 8));
	REFUSED(EINVAL, CONTROL(TL_IOC_CALL, tl_run, .index = 1000));
	REFUSED(EINVAL, CONTROL(TL_IOC_REPORT, tl_run, .index = 0));
	REFUSED(EINVAL, CONTROL(TL_IOC_TIMING, tl_timing, .probe = 1000));
	REFUSED(EINVAL, CONTROL(TL_IOC_PULL, tl_pull, .id = 1000));
	REFUSED(EINVAL, CONTROL(TL_IOC_PUSH, tl_push, .id = 1000));
	REFUSED(EINVAL,
		CONTROL(TL_IOC_STEP, tl_step_request, .uses = (uintptr_t)unknown, .use_count = 1));
	REFUSED(EINVAL,
		CONTROL(TL_IOC_STEP, tl_step_request, .uses = (uintptr_t)twice, .use_count = 2));
	REFUSED(EINVAL,
		CONTROL(TL_IOC_THAW, tl_commit, .uses = (uintptr_t)unknown, .use_count = 1));
	REFUSED(EINVAL,
		CONTROL(TL_IOC_COMMIT, tl_commit, .uses = (uintptr_t)unknown, .use_count = 1));
	REFUSED(EINVAL, CONTROL(TL_IOC_PROCFS_ADD, tl_procfs_file, .path = "../up"));
}

static void rows_check(void)
{
	const u64 overlong_entry[] = { 100 };
	u64 answer[64] = { 0 };

	if (CONTROL(TL_IOC_PUSH, tl_push, .entries = (uintptr_t)overlong_entry, .words = 1,
		    .answer = { (uintptr_t)answer, 64, 0 }) ||
	    ((struct tl_note *)answer)->error != TL_ERROR_LIMIT)
		errx(1, "a malformed entry was not refused");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: work DEVICE");
	device = open(argv[1], O_RDONLY);
	if (device < 0)
		err(1, "cannot open %s", argv[1]);
	REFUSED(EBUSY, open(argv[1], O_RDONLY));
	REFUSED(ENXIO, CONTROL(TL_IOC_ARM, tl_arm, 0));
	REFUSED(EPROTO, CONTROL(TL_IOC_START, tl_start, .abi_version = 0));
	if (CONTROL(TL_IOC_START, tl_start, .abi_version = TL_ABI_VERSION))
		err(1, "cannot start");
	REFUSED(EBUSY, CONTROL(TL_IOC_START, tl_start, .abi_version = TL_ABI_VERSION));
	mappings_check();
	arguments_check();
	rows_check();
	return 0;
}
