#include "staprun/background/client.h"

#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "staprun/background/rendezvous.h"
#include "staprun/base/message.h"
#include "staprun/output/files.h"

/* A run in the background, as its client sees it. */
struct peer {
	const char *name;
	int connection;
	int process; /* a pidfd */
};

static int output_choose(const struct options *options)
{
	struct files files;

	if (!options->output_pattern)
		return STDOUT_FILENO;
	files_init(&files, options);
	return files_open_next(&files);
}

static void peer_leave(const struct peer *peer)
{
	if (peer->process >= 0)
		close(peer->process);
	close(peer->connection);
}

static bool peer_join(struct peer *peer, const struct sockaddr_un *address, int output)
{
	const int streams[STREAM_COUNT] = { output, STDERR_FILENO };
	struct ucred owner;
	socklen_t size = sizeof(owner);

	peer->connection = rendezvous_connect(address);
	if (peer->connection < 0)
		return false;
	peer->process = -1;
	if (!getsockopt(peer->connection, SOL_SOCKET, SO_PEERCRED, &owner, &size))
		peer->process = (int)syscall(SYS_pidfd_open, owner.pid, 0);
	if (peer->process >= 0 && rendezvous_send(peer->connection, streams))
		return true;
	peer_leave(peer);
	return false;
}

static bool peer_find(struct peer *peer, const char *name, int output)
{
	struct sockaddr_un address;

	peer->name = name;
	if (output < 0 || !rendezvous_address(&address, name))
		return false;
	return peer_join(peer, &address, output) ||
	       message_error("nothing named %s is running in the background; start it with -L",
			     name);
}

static void peer_signal(const struct peer *peer)
{
	syscall(SYS_pidfd_send_signal, peer->process, SIGTERM, NULL, 0);
}

static void peer_await(const struct peer *peer)
{
	poll(&(struct pollfd){ peer->process, POLLIN, 0 }, 1, -1);
}

static int peer_status(const struct peer *peer)
{
	u8 status = EXIT_FAILURE;

	if (read(peer->connection, &status, 1) != 1) {
		message_error("%s ended without a word; it may have been killed", peer->name);
	} else if (status == RENDEZVOUS_BUSY) {
		message_error("somebody is attached to %s already", peer->name);
		return EXIT_FAILURE;
	} else {
		peer_await(peer);
	}
	return status;
}

static int peer_follow(const struct peer *peer, int signals, int output)
{
	struct pollfd sources[] = { { peer->connection, POLLIN, 0 },
				    { signals, POLLIN, 0 },
				    { output, 0, 0 } };
	struct signalfd_siginfo caught;

	for (;;) {
		poll(sources, sizeof(sources) / sizeof(*sources), -1);
		if (sources[0].revents)
			return peer_status(peer);
		if (sources[2].revents)
			break;
		if (read(signals, &caught, sizeof(caught)) != sizeof(caught))
			continue;
		if (caught.ssi_signo == SIGQUIT)
			break;
		peer_signal(peer);
	}
	message_note("left %s running; attach again with \"staprun -A %s\"", peer->name,
		     peer->name);
	return EXIT_SUCCESS;
}

int client_attach(const struct options *options, const char *name)
{
	int output = output_choose(options), signals, status = EXIT_FAILURE;
	struct peer peer;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGQUIT);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals < 0) {
		message_error("cannot wait for signals: %m");
	} else if (peer_find(&peer, name, output)) {
		status = peer_follow(&peer, signals, output);
		peer_leave(&peer);
	}
	return status;
}

static void peer_end(const struct peer *peer)
{
	peer_signal(peer);
	peer_await(peer);
	peer_leave(peer);
}

static bool peers_end_all(int output)
{
	const char *path = rendezvous_folder();
	DIR *folder = path ? opendir(path) : NULL;
	const struct dirent *entry;

	if (!folder)
		return path && message_error("cannot read %s: %m", path);
	while ((entry = readdir(folder))) {
		struct peer peer = { .name = entry->d_name };
		struct sockaddr_un address;

		if (rendezvous_address(&address, peer.name) && peer_join(&peer, &address, output))
			peer_end(&peer);
	}
	closedir(folder);
	return true;
}

int client_delete(const struct options *options, const char *name)
{
	int output = output_choose(options);
	struct peer peer;

	if (!strcmp(name, "*"))
		return output >= 0 && peers_end_all(output) ? EXIT_SUCCESS : EXIT_FAILURE;
	if (!peer_find(&peer, name, output))
		return EXIT_FAILURE;
	peer_end(&peer);
	return EXIT_SUCCESS;
}
