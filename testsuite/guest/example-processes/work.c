/* cflags: -g -pthread -lutil */
/* Plants the answer for the tool that its argument names. */
#include <pthread.h>
#include <pty.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/statfs.h>

#include "expect.h"

#define NO_PROCESS 4000000

static pthread_mutex_t planted_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_held;

static void calls_make(void)
{
	for (int i = 0; i < 37; i++)
		getpriority(PRIO_PROCESS, i < 5 ? NO_PROCESS : 0);
	for (int i = 0; i < 3; i++) {
		MUST(statfs("/usr", &(struct statfs){ 0 }));
		usleep(20000);
	}
}

static void capabilities_use(void)
{
	MUST(setuid(1234));
	if (chroot("/") == 0)
		errx(1, "chroot() was allowed");
}

static void *last_thread(void *first)
{
	pthread_join(*(pthread_t *)first, NULL);
	usleep(300000);
	_exit(7);
}

static void exits_make(void)
{
	static pthread_t first, last;

	if (!MUST(fork())) {
		first = pthread_self();
		pthread_create(&last, NULL, last_thread, &first);
		pthread_exit(NULL);
	}
	wait(NULL);
	if (!MUST(fork()))
		raise(SIGKILL);
	wait(NULL);
}

static void signals_send(void)
{
	signal(SIGUSR1, SIG_IGN);
	signal(SIGUSR2, SIG_IGN);
	MUST(kill(getpid(), SIGUSR1));
	MUST(tgkill(getpid(), getpid(), SIGUSR2));
	MUST(syscall(SYS_pidfd_send_signal, MUST(syscall(SYS_pidfd_open, getpid(), 0)), SIGWINCH, 0,
		     0));
	syscall(SYS_pidfd_send_signal, STDOUT_FILENO, SIGHUP, 0, 0);
	kill(NO_PROCESS, SIGTERM);
}

static void *lock_hold(void *unused)
{
	pthread_mutex_lock(&planted_lock);
	is_held = true;
	sleeper_await(getpid());
	usleep(50000);
	pthread_mutex_unlock(&planted_lock);
	return unused;
}

__attribute__((noipa)) static void lock_contend(void)
{
	for (int i = 0; i < 3; i++) {
		pthread_t holder;

		is_held = false;
		pthread_create(&holder, NULL, lock_hold, NULL);
		while (!is_held)
			sched_yield();
		pthread_mutex_lock(&planted_lock);
		pthread_mutex_unlock(&planted_lock);
		pthread_join(holder, NULL);
	}
}

/* A reader of a terminal holds a mutex for as long as it waits, and a second waits for that. */
static void terminal_contend(void)
{
	int master, slave;
	char line[2];

	MUST(openpty(&master, &slave, NULL, NULL, NULL));
	for (int i = 0; i < 2; i++) {
		pid_t reader = MUST(fork());

		if (!reader)
			_exit(read(slave, line, sizeof(line)) != sizeof(line));
		sleeper_await(reader);
	}
	usleep(200000);
	MUST(write(master, "a\nb\n", 4));
	while (wait(NULL) > 0)
		continue;
}

__attribute__((noipa)) static void reply_send(int replies)
{
	MUST(write(replies, "", 1));
	MUST(close(replies));
}

__attribute__((noipa)) static void reply_await(void)
{
	int replies[2];
	char reply;

	MUST(pipe(replies));
	if (!MUST(fork())) {
		sleeper_await(getppid());
		usleep(300000);
		reply_send(replies[1]);
		_exit(0);
	}
	MUST(read(replies[0], &reply, 1));
	wait(NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*plant)(void);
	} plants[] = {
		{ "calls", calls_make },     { "capabilities", capabilities_use },
		{ "exits", exits_make },     { "signals", signals_send },
		{ "futexes", lock_contend }, { "mutexes", terminal_contend },
		{ "wakes", reply_await },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(plants) / sizeof(*plants); i++)
		if (!strcmp(argv[1], plants[i].name))
			plants[i].plant();
	return 0;
}
