/* A TCP connection and a datagram in each family, and a Unix message, on ports from 4000. */
#include "sockets.h"

#include <netinet/tcp.h>
#include <stdio.h>

static void stream_use(int family, int port)
{
	union address server = loopback(family, 2, port);
	int listener = listener_at(server, 1), yes = 1, accepted;
	int client = socket_at(SOCK_STREAM, loopback(family, 3, port + 1));
	char buffer[100] = { 0 };
	struct tcp_info info;
	socklen_t length = sizeof(info);

	MUST(setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes)));
	if (family == AF_INET6)
		MUST(setsockopt(client, IPPROTO_IPV6, IPV6_UNICAST_HOPS, &yes, sizeof(yes)));
	MUST(socket_connect(client, server));
	accepted = MUST(accept(listener, NULL, NULL));
	MUST(getsockopt(client, IPPROTO_TCP, TCP_INFO, &info, &length));
	if (family == AF_INET)
		fprintf(stderr, "mib %d 7f000003 %d %u %u\n", info.tcpi_state, port + 1,
			info.tcpi_snd_ssthresh, info.tcpi_rcv_mss);
	MUST(write(client, buffer, 11));
	MUST(read(accepted, buffer, sizeof(buffer)));
	MUST(socket_connect(client, (union address){ .any.sa_family = AF_UNSPEC }));
}

static void datagram_use(int family, int port)
{
	union address server = loopback(family, 2, port), from;
	int receiver = socket_at(SOCK_DGRAM, server);
	int sender = socket_at(SOCK_DGRAM, loopback(family, 3, port + 1));
	socklen_t length = sizeof(from);
	char buffer[50];

	MUST(socket_send(sender, 7, server));
	MUST(recvfrom(receiver, buffer, sizeof(buffer), 0, &from.any, &length));
	MUST(socket_connect(sender, server));
	MUST(socket_connect(sender, (union address){ .any.sa_family = AF_UNSPEC }));
}

int main(void)
{
	int pair[2];
	char buffer[9] = { 0 };

	stream_use(AF_INET, 4000);
	stream_use(AF_INET6, 4010);
	datagram_use(AF_INET, 4020);
	datagram_use(AF_INET6, 4030);
	MUST(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
	MUST(sendmsg(pair[0],
		     &(struct msghdr){ .msg_iov = &(struct iovec){ buffer, 3 }, .msg_iovlen = 1 },
		     0));
	MUST(recv(pair[1], buffer, sizeof(buffer), 0));
	if (recv(pair[1], buffer, sizeof(buffer), MSG_DONTWAIT) >= 0 || socket(AF_INET, 9, 0) >= 0)
		errx(1, "a call that should fail did not");
	return close(pair[0]);
}
