/* cflags: -g -fno-builtin -pthread */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static jmp_buf leap;
static volatile long sink;

__attribute__((noipa)) long direct(long x)
{
	return x + 1;
}

/* It ends in a jump to the C library. */
__attribute__((noipa)) long far(long x)
{
	return labs(-x - 1);
}

__attribute__((noipa)) long waits(void)
{
	close(creat("ready", 0600));
	while (access("go", F_OK))
		usleep(20000);
	return 1;
}

__attribute__((noipa)) void leaves(const char *how)
{
	if (*how == 'l')
		longjmp(leap, 1);
	pthread_exit(NULL);
}

/* Each thread leaves from another place. */
static void *leave_thread(void *depth)
{
	volatile char room[16 * (long)depth + 1];

	room[0] = 0;
	leaves("exit");
	return (void *)(long)room[0];
}

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void unwind(void)
{
	for (volatile int i = 0; i < 20000; i++)
		if (!setjmp(leap))
			leaves("longjmp");
	for (long i = 0; i < 20; i++) {
		pthread_t thread;

		pthread_create(&thread, NULL, leave_thread, (void *)i);
		pthread_join(thread, NULL);
	}
}

int main(int argc, char **argv)
{
	const char *words[] = { "b", "a" };

	if (argc > 1 && *argv[1] == 'u') {
		unwind();
		return 0;
	}
	if (argc > 1)
		sink = waits();
	for (long x = 0; x < 100; x++)
		sink = direct(x) + far(x);
	if (!setjmp(leap))
		qsort(words, 2, sizeof(*words), compare);
	return 0;
}
