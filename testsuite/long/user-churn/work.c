/* cflags: -fno-builtin -pthread */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 6

static __thread jmp_buf leap;

__attribute__((noipa)) long t_direct(long x)
{
	if (x % 7 == 0)
		longjmp(leap, 1);
	return x + 1;
}

__attribute__((noipa)) long t_tail(long x)
{
	return t_direct(x);
}

__attribute__((noipa)) long t_far(long x)
{
	return labs(-x - 1);
}

__attribute__((noipa)) long t_forks(long x)
{
	pid_t child = fork();
	int status;

	if (child > 0 && (waitpid(child, &status, 0) < 0 || status))
		abort();
	return x + 1;
}

static void tick(int number)
{
	if (t_far(number) != number + 1)
		abort();
}

static void *run(void *unused)
{
	pid_t own = getpid();

	for (volatile long x = 0; x < 300; x++)
		if (!setjmp(leap) && t_tail(x) + t_far(x) != 2 * x + 2)
			abort();
	t_forks(1);
	if (getpid() != own)
		_exit(0);
	return unused;
}

int main(void)
{
	const struct itimerval often = { { 0, 3000 }, { 0, 3000 } };
	pthread_t threads[THREADS];

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = tick, .sa_flags = SA_RESTART }, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	close(creat("ready", 0600));
	while (access("stop", F_OK)) {
		for (int i = 0; i < THREADS; i++)
			if (pthread_create(&threads[i], NULL, run, NULL))
				abort();
		for (int i = 0; i < THREADS; i++)
			pthread_join(threads[i], NULL);
	}
	return 0;
}
