/* usage: work [old]
 * Makes TCP connections of known sizes, and prints what the kernel itself says of them. With "old",
 * it makes one and stops, and closes that when it is continued. */
#include "bystander.h"
#include "sockets.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>

struct pair {
	int client, server;
};

static char block[16384];
static bool is_bystander;

static void name_set(const char *name)
{
	prctl(PR_SET_NAME, is_bystander ? "bystander" : name);
}

static struct tcp_info info_get(int fd)
{
	struct tcp_info info;

	MUST(getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) }));
	return info;
}

/* The client's port is the next after the server's. */
static struct pair pair_join(int listener, int family, int host, int port)
{
	struct pair pair;

	name_set("client");
	pair.client = socket_at(SOCK_STREAM, loopback(family, 1, port + 1));
	MUST(socket_connect(pair.client, loopback(family, host, port)));
	name_set("server");
	pair.server = MUST(accept(listener, NULL, NULL));
	close(listener);
	return pair;
}

static struct pair pair_open(int family, int host, int port)
{
	name_set("listener");
	return pair_join(listener_at(loopback(family, host, port), 1), family, host, port);
}

static void pair_close(struct pair pair)
{
	MUST(shutdown(pair.client, SHUT_WR));
	MUST(read(pair.server, block, 1));
	MUST(shutdown(pair.server, SHUT_WR));
	while (info_get(pair.client).tcpi_state != TCP_CLOSE ||
	       info_get(pair.server).tcpi_state != TCP_CLOSE)
		usleep(1000);
	close(pair.client);
	close(pair.server);
}

/* 96 KiB go to the server, which peeks first, and 8 KiB come back with no copy. */
static void talk(int family, int port)
{
	struct pair pair = pair_open(family, 2, port);
	int ends[2];

	for (int i = 0; i < 6; i++) {
		name_set("client");
		MUST(write(pair.client, block, 16384));
		name_set("server");
		MUST(recv(pair.server, block, 4096, MSG_PEEK));
		MUST(recv(pair.server, block, 16384, MSG_WAITALL));
	}
	MUST(sendfile(pair.server, MUST(open("/proc/self/exe", O_RDONLY)), NULL, 8192));
	name_set("client");
	MUST(pipe(ends));
	for (long left = 8192; left;)
		left -= MUST(splice(pair.client, NULL, ends[1], NULL, left, 0));
	usleep(100000);
	pair_close(pair);
}

/* The server drops all that comes until the client has tried again twice. */
static void data_lose(int port)
{
	struct sock_fprog none = { 1, &(struct sock_filter)BPF_STMT(BPF_RET, 0) };
	struct pair pair = pair_open(AF_INET6, 1, port);

	MUST(setsockopt(pair.server, SOL_SOCKET, SO_ATTACH_FILTER, &none, sizeof(none)));
	MUST(write(pair.client, block, 1));
	while (info_get(pair.client).tcpi_total_retrans < 2)
		usleep(10000);
	MUST(setsockopt(pair.server, SOL_SOCKET, SO_DETACH_FILTER, &none, sizeof(none)));
	while (info_get(pair.client).tcpi_unacked)
		usleep(10000);
	MUST(read(pair.server, block, 1));
	printf("%u ", info_get(pair.client).tcpi_total_retrans);
	pair_close(pair);
}

/* An IPv6 listener waits a second for an IPv4 client's data, and then repeats its SYN-ACK. */
static void accept_defer(int port)
{
	union address mapped = loopback(AF_INET6, 1, port);
	int listener;

	inet_pton(AF_INET6, "::ffff:127.0.0.3", &mapped.v6.sin6_addr);
	name_set("listener");
	listener = listener_at(mapped, 1);
	MUST(setsockopt(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){ 1 }, sizeof(int)));
	pair_close(pair_join(listener, AF_INET, 3, port));
}

/* A client that sends nothing keeps the round-trip time of its handshake. */
static void listen_only(int port)
{
	struct pair pair = pair_open(AF_INET, 9, port);

	for (int i = 0; i < 5; i++) {
		MUST(write(pair.server, block, 1));
		MUST(read(pair.client, block, 1));
	}
	printf("%u\n", info_get(pair.client).tcpi_rtt);
	pair_close(pair);
}

int main(int argc, char **argv)
{
	int base;

	if (!strcmp(argv[argc - 1], "old")) {
		struct pair pair = pair_open(AF_INET, 1, 4600);

		name_set("old");
		raise(SIGSTOP);
		pair_close(pair);
		return 0;
	}
	is_bystander = bystander_run();
	base = is_bystander ? 4500 : 4400;
	talk(AF_INET, base);
	talk(AF_INET6, base + 10);
	data_lose(base + 20);
	accept_defer(base + 30);
	listen_only(base + 40);
	return 0;
}
