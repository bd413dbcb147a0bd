/* usage: hog KIB. Takes memory until that much is available, says so, and waits. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static long available_kib(void)
{
	static const char label[] = "MemAvailable:";
	FILE *file = fopen("/proc/meminfo", "r");
	char line[128];
	long kib = 0;

	while (file && fgets(line, sizeof(line), file))
		if (!strncmp(line, label, strlen(label)))
			kib = strtol(line + strlen(label), NULL, 10);
	if (!file || fclose(file))
		err(1, "cannot read /proc/meminfo");
	return kib;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: hog KIB");
	while (available_kib() > strtol(argv[1], NULL, 10))
		if (mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
			err(1, "cannot take memory");
	puts("full");
	fflush(stdout);
	return pause();
}
