/* cflags: -O1 */
/* Makes an event under functions whose names look like other parts of a frame's text. */
#include "workload.h"

static __attribute__((noinline)) void inner(void) __asm__("\"[run] at x.c:1+0x2\"");
static __attribute__((noinline)) void outer(void) __asm__("\"call (inlined) [a]\"");

static void inner(void)
{
	long result = SYS_lseek;

	__asm__ volatile("syscall" : "+a"(result) : "D"(-1L) : "rcx", "r11", "memory");
}

static void outer(void)
{
	inner();
}

int main(void)
{
	outer();
	while (access("enough", F_OK))
		usleep(10000);
	return 0;
}
