/* cflags: -g */
/* usage: work PLANT COUNT */
#include <arpa/inet.h>
#include <signal.h>
#include <sys/statfs.h>
#include <time.h>

#include "expect.h"

/* It goes by this thread's own time on a CPU. */
__attribute__((noipa)) static void spin(long milliseconds)
{
	for (clock_t end = clock() + milliseconds * CLOCKS_PER_SEC / 1000; clock() < end;)
		for (volatile int i = 0; i < 10000; i++)
			continue;
}

/* Nothing can preempt these. */
static void bursts_run(long count)
{
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 }));
	while (count--) {
		spin(17);
		usleep(5000);
	}
}

/* All are runnable on one CPU until the first has had its time. */
static void crowd_run(long count)
{
	cpu_pin(2);
	while (--count)
		if (!MUST(fork())) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			spin(60000);
		}
	spin(100);
}

static void datagrams_send(long count)
{
	struct sockaddr_in self = { AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } };
	int link = MUST(socket(AF_INET, SOCK_DGRAM, 0));
	socklen_t size = sizeof(self);
	char byte = 0;

	MUST(bind(link, (void *)&self, size));
	MUST(getsockname(link, (void *)&self, &size));
	while (count--) {
		MUST(sendto(link, &byte, 1, 0, (void *)&self, size));
		MUST(read(link, &byte, 1));
	}
}

/* The host answers each with an interrupt. */
static void requests_make(long count)
{
	while (count--)
		MUST(statfs("/", &(struct statfs){ 0 }));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*plant)(long count);
	} plants[] = { { "spin", spin },
		       { "bursts", bursts_run },
		       { "crowd", crowd_run },
		       { "datagrams", datagrams_send },
		       { "requests", requests_make } };

	for (size_t i = 0; argc == 3 && i < sizeof(plants) / sizeof(*plants); i++)
		if (!strcmp(argv[1], plants[i].name))
			plants[i].plant(strtol(argv[2], NULL, 10));
	return 0;
}
