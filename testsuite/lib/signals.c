/* Calls note() in signals' handlers of every kind, with a name for each. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/time.h>

#define WHOLE __attribute__((noinline))
#define ROOM (64 << 10)
#define AUTODISARM ((int)(1U << 31))

static volatile int sink, seen;

WHOLE static void note(void)
{
	seen = 1;
}

WHOLE static void on_signal(int number)
{
	note();
	sink += number;
}

/* Lets another signal in. */
WHOLE static void on_first(int number)
{
	raise(SIGALRM);
	sink += number;
}

WHOLE static void busy(void)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 1000 }, NULL);
	while (!seen)
		sink++;
}

/* With no signal to raise, it waits for the timer's. */
WHOLE static void job(const char *name, int number, int flags, int first_flags)
{
	prctl(PR_SET_NAME, name);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = flags }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_first, .sa_flags = first_flags },
		  NULL);
	seen = 0;
	if (number)
		raise(number);
	else
		busy();
	sink++;
}

static void room_give(void *room, int flags)
{
	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = ROOM / 2, .ss_flags = flags }, NULL);
}

WHOLE static void *in_thread(void *room)
{
	room_give(room, 0);
	job("thread", SIGALRM, SA_ONSTACK, 0);
	return NULL;
}

int main(void)
{
	static char room[ROOM];
	char near[ROOM / 2];
	pthread_t thread;

	job("plain", 0, 0, 0);
	job("raised", SIGALRM, SA_SIGINFO, 0);
	job("nested", SIGUSR1, 0, 0);
	room_give(room, 0);
	job("alternate", 0, SA_ONSTACK, 0);
	job("with-info", SIGALRM, SA_ONSTACK | SA_SIGINFO, 0);
	job("without", SIGALRM, SA_ONSTACK, 0);
	job("nested-both", SIGUSR1, SA_ONSTACK, SA_ONSTACK | SA_SIGINFO);
	job("nested-inner", SIGUSR1, SA_ONSTACK, 0);
	room_give(room, AUTODISARM);
	job("disarmed", SIGALRM, SA_ONSTACK | SA_SIGINFO | SA_NODEFER, 0);
	room_give(near, 0);
	job("near", SIGALRM, SA_ONSTACK, 0);
	pthread_create(&thread, NULL, in_thread, room);
	return pthread_join(thread, NULL);
}
