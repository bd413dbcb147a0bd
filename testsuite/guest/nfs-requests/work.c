/* Uses files through the mount, in the directory that is named after its version of NFS. */
#include <linux/aio_abi.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "expect.h"

static char block[20000] __attribute__((aligned(4096)));
static int version, exported;
static ino_t inode;

/* Makes a file behind the client's back, so that it has nothing cached. */
static int file_plant(const char *name)
{
	int fd = MUST(openat(exported, name, O_RDWR | O_CREAT, 0644));

	MUST(write(fd, block, sizeof(block)));
	return fd;
}

static void file_expect(const char *point, const char *values)
{
	expect("nfs.%s %lu %s", point, inode, values);
}

static void request_expect(const char *point, const char *values)
{
	expect("nfs.proc.%s 127.0.0.1 6 %d %s", point, version, values);
}

static void asynchronous_make(int fd, int opcode)
{
	struct iocb request = { .aio_fildes = fd,
				.aio_lio_opcode = opcode,
				.aio_buf = (long)block,
				.aio_nbytes = 33,
				.aio_offset = 44 };
	aio_context_t context = 0;

	MUST(syscall(SYS_io_setup, 1, &context));
	MUST(syscall(SYS_io_submit, context, 1, &(struct iocb *){ &request }));
	MUST(syscall(SYS_io_destroy, context));
}

static void reads_make(int fd)
{
	char values[64];
	volatile char *mapped = (char *)MUST(mmap(NULL, 16384, PROT_READ, MAP_PRIVATE, fd, 0));
	int ends[2];

	snprintf(values, sizeof(values), "%p 16384 1", mapped);
	file_expect("fop.mmap", values);
	MUST(madvise((char *)mapped, 16384, MADV_RANDOM));
	(void)mapped[3 * 4096L];
	MUST(munmap((char *)mapped, 16384));
	file_expect("aop.readfolio", "3 1 pages 20000");
	request_expect("read_setup", "4096, 12288");

	posix_fadvise(fd, 0, 8192, POSIX_FADV_WILLNEED);
	file_expect("aop.readahead", "2 65536 16");
	request_expect("read_done", "8192 1 1");
	MUST(pread(fd, block, 11, 22));
	snprintf(values, sizeof(values), "11, 22 %p", block);
	file_expect("fop.read", values);
	asynchronous_make(fd, IOCB_CMD_PREAD);
	snprintf(values, sizeof(values), "33, 44 %p", block);
	file_expect("fop.aio_read", values);

	MUST(lseek(fd, 55, SEEK_SET));
	file_expect("fop.llseek", "55, SEEK_SET");
	MUST(pipe(ends));
	MUST(splice(fd, NULL, ends[1], NULL, 66, 0));
	file_expect("fop.sendfile", "66 55");
}

/* posix_fadvise() would pass over a page that a packet still refers to. */
static void page_reclaim(int fd, long index)
{
	volatile char *mapped =
		(char *)MUST(mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, index * 4096));

	(void)*mapped;
	MUST(madvise((char *)mapped, 4096, MADV_PAGEOUT));
	MUST(munmap((char *)mapped, 4096));
}

static void writes_make(int fd)
{
	char values[64];

	asynchronous_make(fd, IOCB_CMD_PWRITE);
	snprintf(values, sizeof(values), "33, 44 %p", block);
	file_expect("fop.aio_write", values);
	file_expect("aop.write_begin", "44 77 0");
	file_expect("aop.write_end", "44 77 0");
	MUST(fsync(fd));

	/* This takes three requests, so it waits for a commit, and its pages cannot be dropped. */
	MUST(pwrite(fd, block, 12288, 4096));
	snprintf(values, sizeof(values), "12288, 4096 %p", block);
	file_expect("fop.write", values);
	MUST(fsync(fd));
	file_expect("fop.fsync", "3");
	/* The attempt to drop one may start the commit, so it has a write of its own. */
	if (version == 4) {
		MUST(pwrite(fd, block, 12288, 4096));
		page_reclaim(fd, 3);
		file_expect("aop.release_page", "3 1 pages 20000");
		MUST(fsync(fd));
	}
	file_expect("aop.set_page_dirty", "3 1 pages 20000");
	file_expect("aop.writepage", "3 1 pages 20000");
	file_expect("aop.writepages", "4096 1 0");
	request_expect("write_setup", "4096, 8192 0");
	request_expect("write_done", "4096 1 1");
	request_expect("commit_setup", "0, 0");
	request_expect("commit_done", "0 1 1");
}

static void file_use(void)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = 100, .l_len = 50 };
	struct stat status;
	int fd;

	close(file_plant("data"));
	MUST(stat("data", &status));
	inode = status.st_ino;
	request_expect("lookup", "data 4 1");
	fd = MUST(open("data", O_RDWR));
	file_expect("fop.open", "data 2 20000");
	request_expect("open", "data 2");
	reads_make(fd);
	writes_make(fd);
	MUST(fcntl(fd, F_SETLK, &lock));
	file_expect("fop.lock", "6 1 100 149 100644");
	MUST(fcntl(fd, F_SETFL, O_APPEND));
	expect("nfs.fop.check_flags 02000");
	close(fd);
	file_expect("fop.flush", "0");
	file_expect("fop.release", "0");
	request_expect("release", "data 2");
}

static void names_use(void)
{
	MUST(mknod("first", S_IFREG | 0640, 0));
	request_expect("create", "first 5 1");
	expect("nfsd.createv3 127.0.0.1 \"first\"");
	MUST(rename("first", "second"));
	request_expect("rename", "first, second 5 6 1");
	request_expect("rename_setup", "first");
	request_expect("rename_done", "0 1");
	MUST(unlink("second"));
	request_expect("remove", "second 6 1");
	if (!access("absent", F_OK))
		errx(1, "a file is there that should not be");
	expect("nfs.proc.lookup.return %d -2", version);
	expect("nfsd.proc.lookup.return %d nfsderr 2(NFSERR_NOENT)", version);
	expect("nfsd.proc.rename.return %d nfsderr 0(NFS_OK)", version);
}

/* A lease makes the server say "try later". Its holder dies of the SIGIO that tells it so. */
static void delay_provoke(void)
{
	int ready[2];
	pid_t holder;

	MUST(pipe(ready));
	holder = MUST(fork());
	if (!holder) {
		MUST(fcntl(file_plant("leased"), F_SETLEASE, F_WRLCK));
		MUST(write(ready[1], "", 1));
		pause();
	}
	close(ready[1]);
	MUST(read(ready[0], block, 1));
	MUST(read(MUST(open("leased", O_RDONLY | O_DIRECT)), block, 1));
	MUST(waitpid(holder, NULL, 0));
}

int main(int argc, char **argv)
{
	const char *name = argv[argc - 1];

	version = (int)strtol(name, NULL, 10);
	expect("nfs.proc.create.return %d 0", version);
	exported = MUST(open("export", O_PATH));
	MUST(mkdirat(exported, name, 0755));
	exported = MUST(openat(exported, name, O_PATH));
	MUST(chdir("client"));
	MUST(chdir(name));
	file_use();
	names_use();
	if (version == 3)
		delay_provoke();
	return 0;
}
