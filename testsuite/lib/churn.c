/* cflags: -O1 */
/*
 * usage: work mark KEY | copies COUNT FOLDER | code COUNT | plugin FILE
 * Makes an event from a function of its own: at once; in each of many copies of itself, which it
 * deletes; or after each of many mappings of code. With a plugin, it maps that file, unmaps it and
 * stays.
 */
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "workload.h"

#define PAGE_BYTES 4096L
#define LARGEST_PROGRAM (1 << 26)

/* The same event as event_make(), but made by this program's own code. */
static __attribute__((noinline)) void marker(long key)
{
	long result = SYS_lseek;

	__asm__ volatile("syscall" : "+a"(result) : "D"(-1L), "S"(key) : "rcx", "r11", "memory");
}

static void copy_run(const char *self, const char *folder, long number)
{
	char path[PATH_MAX], key[32];
	int from = open(self, O_RDONLY), to, status;

	snprintf(path, sizeof(path), "%s/copy-%ld", folder, number);
	snprintf(key, sizeof(key), "%ld", number);
	to = open(path, O_WRONLY | O_CREAT, 0755);
	if (from < 0 || to < 0 || sendfile(to, from, NULL, LARGEST_PROGRAM) < 0)
		err(1, "cannot make %s", path);
	close(from);
	close(to);
	if (!fork()) {
		execl(path, path, "mark", key, NULL);
		err(1, "cannot run %s", path);
	}
	if (wait(&status) < 0 || status)
		errx(1, "%s failed", path);
	/* The one before, so that staprun has had time to see it. */
	snprintf(path, sizeof(path), "%s/copy-%ld", folder, number - 1);
	unlink(path);
}

static void code_map(const char *path, long number)
{
	int fd = open(path, O_RDONLY);
	void *code = mmap((char *)(1L << 40) + 2 * PAGE_BYTES * number, PAGE_BYTES,
			  PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	if (code == MAP_FAILED)
		err(1, "cannot map %s", path);
	marker(number);
	munmap(code, PAGE_BYTES);
	close(fd);
}

int main(int argc, char **argv)
{
	long number = argc > 2 ? strtol(argv[2], NULL, 0) : 0;

	if (argc < 3)
		errx(2, "usage: work mark KEY | copies COUNT FOLDER | code COUNT | plugin FILE");
	if (!strcmp(argv[1], "mark"))
		marker(number);
	for (long i = 0; !strcmp(argv[1], "copies") && argc > 3 && i < number; i++)
		copy_run(argv[0], argv[3], i);
	for (long i = 0; !strcmp(argv[1], "code") && i < number; i++)
		code_map(argv[0], i);
	if (!strcmp(argv[1], "plugin")) {
		code_map(argv[2], 0);
		puts("unmapped");
		fflush(stdout);
		pause();
	}
	return 0;
}
