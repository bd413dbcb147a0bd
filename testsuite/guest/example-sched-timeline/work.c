/* Sleeps 20 times on CPU 1, under a name that JSON has to escape, and prints its PID. */
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(1, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) || prctl(PR_SET_NAME, "a\"b\\c\n"))
		return 1;
	for (int i = 0; i < 20; i++)
		usleep(10000);
	printf("%d\n", getpid());
	return 0;
}
