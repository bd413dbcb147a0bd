/*
 * usage: work late | append | dump | never
 * A JIT that puts three functions at one address in turn, and has each make 100 events.
 */
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "workload.h"

#define TURNS 3

/* push %rbp; mov %rsp, %rbp; mov $8, %eax; syscall; pop %rbp; ret */
static const char code[] = "\x55\x48\x89\xe5\xb8\x08\0\0\0\x0f\x05\x5d\xc3";

static FILE *file_open(const char *format)
{
	char path[64];

	snprintf(path, sizeof(path), format, getpid());
	return fopen(path, "w+") ?: (err(1, "cannot write %s", path), NULL);
}

static void map_add(FILE *map, const void *start, long turn)
{
	fprintf(map, "%lx %zx turn_%ld\n", (unsigned long)start, sizeof(code), turn);
	fflush(map);
}

static FILE *dump_open(void)
{
	const uint32_t header[10] = { 0x4a695444, 1, sizeof(header), 62, 0, getpid() };
	FILE *dump = file_open("/tmp/jit-%d.dump");

	if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		err(1, "cannot map the dump");
	fwrite(header, sizeof(header), 1, dump);
	return dump;
}

/* It stays in the buffer until the exit. */
static void dump_add(FILE *dump, const void *start, long turn)
{
	struct {
		uint32_t kind, bytes;
		uint64_t time, process, address, start, size, index;
		char name[8];
	} record = { 0,
		     sizeof(record) + sizeof(code),
		     0,
		     0,
		     (uintptr_t)start,
		     (uintptr_t)start,
		     sizeof(code),
		     turn,
		     "" };
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	record.time = now.tv_sec * 1000000000ULL + now.tv_nsec;
	snprintf(record.name, sizeof(record.name), "turn_%c", (char)('0' + turn));
	fwrite(&record, sizeof(record), 1, dump);
	fwrite(code, sizeof(code), 1, dump);
}

int main(int argc, char **argv)
{
	const char *way = argv[argc - 1];
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	FILE *map = strcmp(way, "append") ? NULL : file_open("/tmp/perf-%d.map");
	FILE *dump = strcmp(way, "dump") ? NULL : dump_open();

	if (page == MAP_FAILED)
		err(1, "cannot map");
	memcpy(page, code, sizeof(code));
	for (long turn = 0; turn < TURNS; turn++) {
		if (map)
			map_add(map, page, turn);
		if (dump)
			dump_add(dump, page, turn);
		for (int i = 0; i < 100; i++)
			((void (*)(long, long))page)(-1, turn);
		usleep(1500000);
	}
	if (!strcmp(way, "late"))
		map_add(file_open("/tmp/perf-%d.map"), page, TURNS);
	return 0;
}
