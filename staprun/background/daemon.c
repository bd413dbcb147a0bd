#include "staprun/background/daemon.h"

#include <fcntl.h>
#include <paths.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>

#include "staprun/background/rendezvous.h"
#include "staprun/base/message.h"
#include "staprun/base/signals.h"
#include "staprun/output/output.h"

#define PENDING_CLIENTS 8

static struct {
	struct sockaddr_un address;
	int listener, client;
	int events;	 /* an epoll set of those two */
	int ready[2];	 /* the parent waits for a byte here */
	int messages[2]; /* standard error while nobody is attached: a pipe, so it is bounded */
	bool started, detached;
} background = { .client = -1, .events = -1 };

static void fd_follow(int fd)
{
	epoll_ctl(background.events, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN });
}

static bool name_claim(const char *name)
{
	const struct sockaddr_un *address = &background.address;
	int other;

	if (!rendezvous_address(&background.address, name))
		return false;
	other = rendezvous_connect(address);
	if (other >= 0) {
		close(other);
		return message_error("%s is running already; attach with -A, end it with -d, or "
				     "start another with -R",
				     name);
	}
	unlink(address->sun_path);
	background.listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (bind(background.listener, (const struct sockaddr *)address, sizeof(*address)))
		return message_error("cannot make %s: %m", address->sun_path);
	return true;
}

/* Clients learn whom to signal from the socket, which names the process that listened. */
static bool daemon_open(const char *name)
{
	if (!name_claim(name))
		return false;
	background.events = epoll_create1(EPOLL_CLOEXEC);
	if (background.events < 0 || listen(background.listener, PENDING_CLIENTS) ||
	    pipe2(background.messages, O_CLOEXEC | O_NONBLOCK) || setsid() < 0)
		return message_error("cannot run in the background: %m");
	fd_follow(background.listener);
	background.started = true;
	return true;
}

static void messages_forward(void)
{
	char text[4096];
	ssize_t length;

	while ((length = read(background.messages[0], text, sizeof(text))) > 0) {
		if (background.client < 0)
			syslog(LOG_DAEMON | LOG_WARNING, "%.*s", (int)length, text);
		else
			fwrite(text, 1, length, stderr);
	}
}

void daemon_close(u8 status)
{
	if (!background.started)
		return;
	unlink(background.address.sun_path);
	messages_forward();
	if (background.client >= 0)
		send(background.client, &status, 1, MSG_NOSIGNAL);
}

static int parent_wait(const struct options *options, const char *name, pid_t child)
{
	char byte;
	int status;

	close(background.ready[1]);
	if (read(background.ready[0], &byte, 1) != 1) {
		waitpid(child, &status, 0);
		return EXIT_FAILURE;
	}
	if (options->mode == MODE_DAEMON)
		printf("%d\n", child);
	else
		message_note("running in the background; attach with \"staprun -A %s\", or end it "
			     "with \"staprun -d %s\"",
			     name, name);
	return EXIT_SUCCESS;
}

bool daemon_fork(const struct options *options, const char *name, int *status)
{
	pid_t child = pipe2(background.ready, O_CLOEXEC) ? -1 : fork();

	*status = EXIT_FAILURE;
	if (child < 0)
		return message_error("cannot run in the background: %m");
	if (child) {
		*status = parent_wait(options, name, child);
		return false;
	}
	close(background.ready[0]);
	return daemon_open(name);
}

bool daemon_detach(void)
{
	int nowhere;
	bool heard;

	if (!background.started)
		return true;
	nowhere = open(_PATH_DEVNULL, O_RDWR | O_CLOEXEC);
	if (nowhere >= 0) {
		dup2(nowhere, STDIN_FILENO);
		dup2(nowhere, STDOUT_FILENO);
		close(nowhere);
	}
	dup2(background.messages[1], STDERR_FILENO);
	background.detached = true;
	heard = write(background.ready[1], "", 1) == 1;
	close(background.ready[1]);
	return heard;
}

bool daemon_is_alone(void)
{
	return background.detached && background.client < 0;
}

int daemon_fd(void)
{
	return background.events;
}

static void client_drop(void)
{
	if (output_is_recorded())
		output_attach(-1);
	dup2(background.messages[1], STDERR_FILENO);
	epoll_ctl(background.events, EPOLL_CTL_DEL, background.client, NULL);
	close(background.client);
	background.client = -1;
}

static void client_adopt(int client, const int streams[STREAM_COUNT])
{
	background.client = client;
	fd_follow(client);
	dup2(streams[STREAM_MESSAGES], STDERR_FILENO);
	close(streams[STREAM_MESSAGES]);
	messages_forward();
	if (output_is_recorded())
		output_attach(streams[STREAM_OUTPUT]);
	else
		close(streams[STREAM_OUTPUT]);
}

static void client_greet(int client)
{
	static const struct timeval patience = { .tv_sec = 5 };
	static const u8 busy = RENDEZVOUS_BUSY;
	int streams[STREAM_COUNT];

	setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (rendezvous_receive(client, streams)) {
		if (background.client < 0) {
			client_adopt(client, streams);
			return;
		}
		send(client, &busy, 1, MSG_NOSIGNAL);
		close(streams[STREAM_OUTPUT]);
		close(streams[STREAM_MESSAGES]);
	}
	close(client);
}

void daemon_serve(void)
{
	char byte;
	int client;

	if (background.client >= 0 && !recv(background.client, &byte, 1, MSG_DONTWAIT))
		client_drop();
	while ((client = accept4(background.listener, NULL, NULL, SOCK_CLOEXEC)) >= 0)
		client_greet(client);
}

void daemon_linger(void)
{
	struct pollfd sources[] = { { background.events, POLLIN, 0 }, { signals_fd(), POLLIN, 0 } };

	if (!background.detached)
		return;
	while (daemon_is_alone() && output_is_recorded() && !signals_stop_asked()) {
		poll(sources, sizeof(sources) / sizeof(*sources), -1);
		signals_acknowledge();
		daemon_serve();
	}
	/* staprun -d connects before it signals, and is owed the last of the output. */
	daemon_serve();
}
