/* cflags: -pthread */
/* Makes calls whose strings are absent, each in its own way. */
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "workload.h"

#define PAGE 4096
#define NOWHERE 0x10000L

static int faults;

static char *file_map(int fd, const char *text, int at)
{
	if (pwrite(fd, text, strlen(text) + 1, at) < 0 || fsync(fd))
		err(1, "cannot write");
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	return (char *)mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE, fd, 0) + at;
}

static char *cached(const char *text)
{
	return file_map(memfd_create("text", 0), text, 0);
}

/* Only its second page is absent. */
static char *split(const char *text)
{
	char *start = file_map(memfd_create("text", 0), text, PAGE - 4);

	*(volatile char *)start;
	madvise(start + 4, PAGE, MADV_DONTNEED);
	return start;
}

static char *ours_to_serve(void)
{
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_register range = { { (long)page, PAGE }, UFFDIO_REGISTER_MODE_MISSING, 0 };

	if (ioctl(faults, UFFDIO_REGISTER, &range))
		err(1, "cannot register");
	return page;
}

static void *fault_serve(void *unused)
{
	static char text[PAGE] __attribute__((aligned(PAGE))) = "/none/served";
	struct uffd_msg message;

	if (read(faults, &message, sizeof(message)) < 0)
		err(1, "cannot read a fault");
	usleep(50000);
	ioctl(faults, UFFDIO_COPY,
	      &(struct uffdio_copy){ message.arg.pagefault.address, (long)text, PAGE, 0, 0 });
	return unused;
}

int main(void)
{
	pthread_t server;

	faults = syscall(SYS_userfaultfd, 0);
	if (ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }))
		err(1, "no userfaultfd");
	pthread_create(&server, NULL, fault_serve, NULL);

	syscall(SYS_open, cached("/none/cached"), 0);
	syscall(SYS_open, file_map(open("text", O_RDWR | O_CREAT, 0600), "/none/on-disk", 0), 0);
	syscall(SYS_open, split("/none/two-pages"), 0);
	syscall(SYS_open, ours_to_serve(), 0);
	syscall(SYS_open, NOWHERE, 0);
	syscall(SYS_unlink, cached("/none/late"));
	syscall(SYS_unlink, split("/none/late-and-split"));
	syscall(SYS_symlink, cached("/none/source"), cached("/none/target"));
	syscall(SYS_rename, NOWHERE, cached("/none/to"));
	syscall(SYS_unlinkat, AT_FDCWD, cached("/none/unread"), -1);
	syscall(SYS_rmdir, cached("/none/folder"));
	/* Nobody serves this one, which the kernel does not read. */
	pthread_join(server, NULL);
	syscall(SYS_unlinkat, AT_FDCWD, ours_to_serve(), -1);
	return 0;
}
