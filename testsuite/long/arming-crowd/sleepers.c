/* usage: sleepers COUNT COMMAND... Prints the microseconds that it takes beside that many
 * processes. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
	long start;
	pid_t pid;
	int status;

	if (argc < 3)
		errx(2, "usage: sleepers COUNT COMMAND...");
	for (long left = strtol(argv[1], NULL, 0); left--;) {
		pid = fork();
		if (pid < 0)
			err(1, "cannot fork");
		if (pid == 0)
			return prctl(PR_SET_PDEATHSIG, SIGKILL) ?: pause();
	}
	sleep(1); /* They have all gone to sleep by then, and so has the last turn's clearing up. */
	start = microseconds();
	pid = fork();
	if (pid == 0) {
		execv(argv[2], argv + 2);
		err(1, "cannot run %s", argv[2]);
	}
	if (waitpid(pid, &status, 0) != pid || status)
		errx(1, "%s failed", argv[2]);
	printf("%ld\n", microseconds() - start);
	return 0;
}
