/* cflags: -O1 */
/* usage: work KEY. Makes an event from a function of its own, and ends with its input. */
#include "workload.h"

static __attribute__((noinline)) void marker_old(long key)
{
	long result = SYS_lseek;

	__asm__ volatile("syscall" : "+a"(result) : "D"(-1L), "S"(key) : "rcx", "r11", "memory");
}

int main(int argc, char **argv)
{
	marker_old(argc > 1 ? strtol(argv[1], NULL, 0) : 0);
	puts("made");
	fflush(stdout);
	while (getchar() != EOF)
		continue;
	return 0;
}
