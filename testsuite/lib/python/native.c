/* Native code between Python's frames, and threads that Python did not start. */
#include <pthread.h>

#include "../workload.h"

static volatile int sink;

__attribute__((__noinline__)) void planted_call(void (*back)(void))
{
	back();
	sink++;
}

/* Its event 0 has no frames of Python's, before it has had any or after. */
static void *thread_run(void *back)
{
	event_make(0, 0);
	planted_call((void (*)(void))back);
	event_make(0, 0);
	return NULL;
}

void planted_threads(void (*back)(void))
{
	pthread_t thread;

	for (int i = 0; i < 3; i++)
		if (!pthread_create(&thread, NULL, thread_run, (void *)back))
			pthread_join(thread, NULL);
}
