/* Stands in for rpcbind on the loopback device, and says yes to every call. It prints its PID. */
#include "sockets.h"

#include <signal.h>
#include <stdio.h>

static void calls_answer(int fd)
{
	uint32_t mark, call[256];

	while (recv(fd, &mark, sizeof(mark), MSG_WAITALL) == sizeof(mark)) {
		size_t bytes = ntohl(mark) & 0x7fffffff;

		if (bytes > sizeof(call) || recv(fd, call, bytes, MSG_WAITALL) < 4)
			return;

		/* The last fragment of a reply that is accepted and successful, and says "true". */
		uint32_t reply[] = {
			htonl(0x80000000 | 28), call[0], htonl(1), 0, 0, 0, 0, htonl(1)
		};

		MUST(write(fd, reply, sizeof(reply)));
	}
}

int main(void)
{
	int listener = listener_at(loopback(AF_INET, 1, 111), 8), server = MUST(fork());

	if (server)
		return printf("%d\n", server) < 0;
	close(STDOUT_FILENO);
	signal(SIGCHLD, SIG_IGN);
	for (;;) {
		int fd = MUST(accept(listener, NULL, NULL));

		if (!MUST(fork())) {
			calls_answer(fd);
			return 0;
		}
		close(fd);
	}
}
