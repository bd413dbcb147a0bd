/* cflags: -static */
/* usage: work DIRECTORY
 * Uses files there in known ways. It is static, so that it opens and reads nothing else. */
#include "bystander.h"
#include "sockets.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>

#define BLOCK 65536L

static char block[BLOCK];

/* Writes 4 MiB, and reads it once from the disk and twice from the cache. */
static void data_move(void)
{
	struct iovec whole = { block, BLOCK };
	int fd = MUST(open("data", O_RDWR | O_CREAT, 0600));

	for (int i = 0; i < 64; i++)
		MUST(i % 2 ? write(fd, block, BLOCK) : writev(fd, &whole, 1));
	MUST(fsync(fd));
	MUST(fdatasync(fd));
	MUST(-posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	for (int i = 0; i < 3 * 64; i++)
		MUST(i % 2 ? pread(fd, block, BLOCK, i % 64 * BLOCK)
			   : preadv(fd, &whole, 1, i % 64 * BLOCK));
	close(fd);
}

/* Only "brief" and "replaced" come to an end. */
static void files_churn(void)
{
	close(MUST(creat("brief", 0600)));
	close(MUST(creat("replaced", 0600)));
	close(MUST(creat("kept", 0600)));
	close(MUST(creat("kept", 0600)));
	MUST(link("kept", "twin"));
	MUST(unlink("twin"));
	MUST(renameat2(AT_FDCWD, "kept", AT_FDCWD, "replaced", RENAME_EXCHANGE));
	usleep(200000);
	MUST(unlink("brief"));
	MUST(rename("kept", "replaced"));
}

static void files_examine(void)
{
	int directory = MUST(dup2(MUST(open(".", O_PATH)), 9));
	struct statfs system;
	struct statx extended;
	struct stat status;

	MUST(syscall(SYS_stat, "data", &status));
	syscall(SYS_lstat, "missing", &status);
	MUST(fstat(directory, &status));
	MUST(fstatat(directory, "replaced", &status, 0));
	statx(AT_FDCWD, "data/below", 0, STATX_SIZE, &extended);
	MUST(statfs(".", &system));
	open("missing", O_RDONLY);
}

static void mounts_change(void)
{
	int context = MUST(dup2(MUST(fsopen("tmpfs", 0)), 8));

	MUST(mkdir("point", 0700));
	MUST(mount("planted", "point", "tmpfs", MS_NOEXEC, "size=1m"));
	MUST(umount2("point", MNT_DETACH));
	umount("point");
	MUST(fsconfig(context, FSCONFIG_SET_STRING, "source", "newer", 0));
}

int main(int argc, char **argv)
{
	const char *own = bystander_run() ? "other" : "own";

	MUST(chdir(argv[argc - 1]));
	MUST(mkdir(own, 0700));
	MUST(chdir(own));
	data_move();
	files_churn();
	files_examine();
	mounts_change();
	return 0;
}
