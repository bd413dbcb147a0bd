/* Uses a file on the mounted partition, whose name is the argument, in each way that has a probe.
 */
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "expect.h"

static char block[4 * 4096];
static const char *device;
static struct stat status;

static void generic_expect(const char *operation, const char *values, const char *result)
{
	expect("generic.%s %s %lu %s", operation, device, status.st_ino, values);
	expect("generic.%s.return %s", operation, result);
}

static void pages_expect(const char *operation, int index)
{
	expect("vfs.%s %s %lu, %d 1 pages", operation, device, status.st_ino, index);
}

static void transfers_make(int fd)
{
	char values[64];
	int ends[2];

	MUST(pwrite(fd, block, sizeof(block), 0));
	snprintf(values, sizeof(values), "16384, 0, %p 16384 bytes", block);
	generic_expect("fop.write_iter", values, "16384 bytes");
	expect("vfs.do_sync_write %lu 16384 16384", status.st_ino);
	expect("vfs.do_sync_write.return %lu 16384 16384", status.st_ino);
	MUST(pread(fd, block, 500, 16000));
	snprintf(values, sizeof(values), "500, 16000, %p 500 bytes", block);
	generic_expect("fop.read_iter", values, "384 bytes");
	expect("vfs.do_sync_read %lu 500 500", status.st_ino);
	expect("vfs.do_sync_read.return %lu 500 384", status.st_ino);

	MUST(lseek(fd, -84, SEEK_END));
	generic_expect("fop.llseek", "-84, SEEK_END 4294967295", "16300");
	MUST(pipe(ends));
	MUST(splice(fd, NULL, ends[1], NULL, 90, SPLICE_F_MORE));
	MUST(splice(ends[0], NULL, fd, &(loff_t){ 0 }, 90, SPLICE_F_MORE));
	snprintf(values, sizeof(values), "%u %u 90, 0x4", major(status.st_dev),
		 minor(status.st_dev));
	generic_expect("fop.splice_read", values, "84 bytes");
	generic_expect("fop.splice_write", values, "84 bytes");
}

static void cache_use(int fd)
{
	char values[64], *mapped;

	MUST(fsync(fd));
	generic_expect("aop.writepages", "1 pages", "0");
	expect("partition 3 0 %s 1", device);
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	pages_expect("remove_from_page_cache", 2);
	expect("vfs.remove_from_page_cache N/A");

	mapped = (char *)MUST(mmap(NULL, sizeof(block), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
	snprintf(values, sizeof(values), "%p 16384 11", mapped);
	generic_expect("fop.mmap", values, "0");
	MUST(madvise(mapped, sizeof(block), MADV_RANDOM));
	mapped[3 * 4096L] = 1;
	pages_expect("add_to_page_cache", 3);
	pages_expect("__add_to_page_cache", 3);
	expect("vfs.add_to_page_cache 0 1\nvfs.__add_to_page_cache 0 1");
	pages_expect("do_mpage_readpage", 3);
	expect("vfs.do_mpage_readpage.return 1\npartition 3 0 %s 0", device);
	pages_expect("__set_page_dirty_buffers", 3);
	expect("vfs.__set_page_dirty_buffers 1");
}

int main(int argc, char **argv)
{
	int fd = MUST(open("outer/image", O_RDWR));

	device = argv[argc - 1];
	MUST(fstat(fd, &status));
	expect("generic.fop.open image %lu 2 4194304\ngeneric.fop.open.return 0", status.st_ino);
	fd = MUST(open("disk/file", O_RDWR | O_CREAT, 0644));
	MUST(fstat(fd, &status));
	transfers_make(fd);
	cache_use(fd);
	return 0;
}
