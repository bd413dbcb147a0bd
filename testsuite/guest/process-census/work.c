/* cflags: -pthread */
/* usage: work UID. It has two threads, and waits in a call that any wake-up would interrupt. */
#include <pthread.h>
#include <sys/epoll.h>

#include "workload.h"

static void *thread_wait(void *unused)
{
	pause();
	return unused;
}

int main(int argc, char **argv)
{
	struct epoll_event event;
	pthread_t thread;

	if (argc != 2 || setuid(strtol(argv[1], NULL, 10)))
		return 1;
	pthread_create(&thread, NULL, thread_wait, NULL);
	dprintf(1, "waiting\n");
	epoll_wait(epoll_create(1), &event, 1, -1);
	dprintf(1, "interrupted\n");
	return 1;
}
