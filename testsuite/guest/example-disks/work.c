/* usage: work DISK
 * Makes 10 reads of 8 KiB, 20 writes of 4 KiB, of which 4 are synced, and a discard of 1 MiB. */
#include "bystander.h"
#include "sockets.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

static char block[8192] __attribute__((aligned(4096)));

int main(int argc, char **argv)
{
	int fd = MUST(open(argv[argc - 1], O_RDWR | O_DIRECT));

	bystander_run();
	for (long i = 0; i < 10; i++)
		MUST(pread(fd, block, 8192, i * 8192));
	for (long i = 0; i < 20; i++)
		MUST(pwritev2(fd, &(struct iovec){ block, 4096 }, 1, i * 4096,
			      i < 4 ? RWF_DSYNC : 0));
	MUST(ioctl(fd, BLKDISCARD, (uint64_t[]){ 1 << 20, 1 << 20 }));
	return 0;
}
