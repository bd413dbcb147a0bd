/* cflags: -pthread */
/* usage: crowd THREADS: has that many, of which the last has faulted on PAGES pages. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PAGES 100

static void *thread_run(void *is_last)
{
	static volatile char pages[PAGES][4096];

	for (int i = 0; is_last && i < PAGES; i++)
		pages[i][0] = pages[i][1] + 1;
	if (is_last)
		dprintf(STDOUT_FILENO, "ready\n");
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 65536);
	for (long left = argc == 2 ? strtol(argv[1], NULL, 10) : 0; --left > 0;)
		if (pthread_create(&thread, &small, thread_run, left == 1 ? &small : NULL))
			errx(1, "cannot make a thread");
	for (;;)
		usleep(1000);
}
