/* Refused connections of both kinds, one that opens, and datagrams that nobody wants. */
#include "bystander.h"
#include "sockets.h"

#include <poll.h>
#include <sys/prctl.h>

static void dial(const char *name, int count, int flags, int port)
{
	prctl(PR_SET_NAME, name);
	for (int i = 0; i < count; i++) {
		int fd = MUST(socket(AF_INET, SOCK_STREAM | flags, 0));

		socket_connect(fd, loopback(AF_INET, 1, port));
		MUST(poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1));
		close(fd);
	}
}

int main(void)
{
	int sender = MUST(socket(AF_INET, SOCK_DGRAM, 0)), listener;

	bystander_run();
	listener = listener_at(loopback(AF_INET, 1, 4300), 1);
	dial("dialer", 20, 0, 5432);
	dial("asyncdialer", 50, SOCK_NONBLOCK, 6379);
	dial("client", 1, SOCK_NONBLOCK, 4300);
	prctl(PR_SET_NAME, "server");
	MUST(accept(listener, NULL, NULL));
	for (int i = 0; i < 33; i++)
		MUST(socket_send(sender, 1, loopback(AF_INET, 1, 4301)));
	return 0;
}
