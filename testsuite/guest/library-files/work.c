/* Uses a file, a loop device and a pseudo-terminal. */
#include <linux/loop.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

#include "expect.h"

static char block[8192] __attribute__((aligned(4096)));

static int file_use(void)
{
	struct iovec pieces[] = { { block, 3 }, { block, 4 } };
	struct stat status;
	int fd = MUST(open("/tmp/data", O_RDWR | O_CREAT, 0644));

	MUST(fstat(fd, &status));
	expect("vfs.open /tmp/data %lu\nvfs.open done /tmp/data 0", status.st_ino);
	MUST(pwrite(fd, block, 100, 20));
	expect("vfs.write /tmp/data 20 100\nvfs.write done %lu 100 1", status.st_ino);
	MUST(pread(fd, block, 500, 50));
	expect("vfs.read /tmp/data 50 500 500 N/A %u", minor(status.st_dev));
	expect("vfs.read done %lu 70  70", status.st_ino);
	syscall(SYS_read, fd, NULL, 10);
	expect("vfs.read done %lu 0 EFAULT -14", status.st_ino);
	MUST(writev(fd, pieces, 2));
	MUST(readv(fd, pieces, 1));
	expect("vfs.writev /tmp/data 2 0\nvfs.writev done 7");
	expect("vfs.readv /tmp/data 1 0\nvfs.readv done 3 1 0x3");
	expect("vfs.readv asks 3\nvfs.readv.return asks 3");
	expect("vfs.writev offers 7\nvfs.writev.return offers 7");
	expect("vfs.open(/tmp/data, ours)");
	expect("vfs.write(100, 20, %p)\nvfs.read(500, 50, %p)", block, block);
	expect("vfs.writev(2, 0, %p)\nvfs.readv(1, 7, %p)", pieces, pieces);
	MUST(ftruncate(fd, 1 << 20));
	return fd;
}

static void disk_use(int backing)
{
	struct loop_config config = { .fd = backing, .info.lo_flags = LO_FLAGS_AUTOCLEAR };
	int fd;

	if (system("modprobe loop"))
		errx(1, "no loop devices");
	file_put("/sys/block/loop3/queue/scheduler", "mq-deadline");
	fd = MUST(open("/dev/loop3", O_RDWR | O_DIRECT));
	MUST(ioctl(fd, LOOP_CONFIGURE, &config));
	MUST(pwrite(fd, block, 8192, 512 * 80));
	MUST(pread(fd, block, 1024, 512 * 16));
	expect("ioblock.request loop3 W 80 8192 loop3 1\nioblock.request loop3 R 16 1024 loop3 1");
	expect("ioblock_trace.request loop3 W 80 8192 loop3 1\nnext 80");
	expect("ioblock.end loop3 1 80 8192 0\nioblock.end loop3 0 16 1024 0");
	expect("elv_add_request 7 3 mq-deadline W 1\nelv_next_request 7 3 mq-deadline R 1");
	expect("elv_issue_request 7 3 mq-deadline W 1\nelv_completed_request 7 3 mq-deadline R 1");

	MUST(fcntl(fd, F_SETFL, 0));
	MUST(pread(fd, block, 1, 4096 * 100L));
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	expect("vfs.add_to_page_cache 100\nvfs.remove_from_page_cache 100\nplug 1\nunplug_io 1");
	close(fd);
}

static void terminal_use(void)
{
	int master, slave;

	MUST(mkdir("/tmp/pts", 0755));
	MUST(mount("none", "/tmp/pts", "devpts", 0, NULL));
	master = MUST(open("/tmp/pts/ptmx", O_RDWR | O_NOCTTY));
	MUST(unlockpt(master));
	slave = MUST(open("/tmp/pts/0", O_RDWR | O_NOCTTY));
	expect("tty.init pty_master\ntty.open 0 2");
	MUST(ioctl(slave, TIOCSWINSZ, &(struct winsize){ 24, 80, 0, 0 }));
	expect("tty.ioctl 0 %#x\ntty.resize 0 24 80", TIOCSWINSZ);
	MUST(write(master, "hello\n", 6));
	MUST(poll(&(struct pollfd){ slave, POLLIN, 0 }, 1, -1));
	MUST(read(slave, block, 100));
	expect("tty.write pty_master 6 hello\\n\ntty.receive pty_slave 6 hello\\n");
	expect("tty.poll 0 1\ntty.read pty_slave 6 hello\\n");
	close(slave);
	expect("tty.release 0 2");
}

int main(void)
{
	expect("vfs.open done /dev/loop3 0");
	MUST(unshare(CLONE_NEWNS));
	MUST(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	MUST(mount("none", "/tmp", "tmpfs", 0, NULL));
	disk_use(file_use());
	terminal_use();
	return 0;
}
