/* Makes the calls that probe.stp waits for, as root and as another user. */
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "expect.h"

int main(void)
{
	struct timeval limit = { .tv_usec = 20000 };
	sigset_t blocked;
	int pair[2];
	char byte;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	sigaddset(&blocked, SIGTERM);
	MUST(sigprocmask(SIG_SETMASK, &blocked, NULL));
	if (!chdir("abcde\nfghi") || getpgid(-1) != -1)
		errx(1, "a call that should fail did not");
	setsid();

	MUST(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
	MUST(setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)));
	if (read(pair[0], &byte, 1) != -1)
		errx(1, "a timer did not end the wait");

	getppid();
	MUST(seteuid(1234));
	getppid();
	return 0;
}
