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

struct run {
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

static void run_leave(const struct run *run)
{
	if (run->process >= 0)
		close(run->process);
	close(run->connection);
}

static bool run_join(struct run *run, const struct sockaddr_un *address, int output)
{
	const int streams[STREAM_COUNT] = { output, STDERR_FILENO };
	struct ucred peer;
	socklen_t size = sizeof(peer);

	run->connection = rendezvous_connect(address);
	if (run->connection < 0)
		return false;
	run->process = -1;
	if (!getsockopt(run->connection, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		run->process = (int)syscall(SYS_pidfd_open, peer.pid, 0);
	if (run->process >= 0 && rendezvous_send(run->connection, streams))
		return true;
	run_leave(run);
	return false;
}

static bool run_find(struct run *run, const char *name, int output)
{
	struct sockaddr_un address;

	run->name = name;
	if (output < 0 || !rendezvous_address(&address, name))
		return false;
	return run_join(run, &address, output) ||
	       message_error("nothing named %s is running in the background; start it with -L",
			     name);
}

static void run_signal(const struct run *run)
{
	syscall(SYS_pidfd_send_signal, run->process, SIGTERM, NULL, 0);
}

static void run_await(const struct run *run)
{
	poll(&(struct pollfd){ run->process, POLLIN, 0 }, 1, -1);
}

static int run_status(const struct run *run)
{
	u8 status = EXIT_FAILURE;

	if (read(run->connection, &status, 1) != 1) {
		message_error("%s ended without a word; it may have been killed", run->name);
	} else if (status == RENDEZVOUS_BUSY) {
		message_error("somebody is attached to %s already", run->name);
		return EXIT_FAILURE;
	} else {
		run_await(run);
	}
	return status;
}

static int run_follow(const struct run *run, int signals, int output)
{
	struct pollfd sources[] = { { run->connection, POLLIN, 0 },
				    { signals, POLLIN, 0 },
				    { output, 0, 0 } };
	struct signalfd_siginfo caught;

	for (;;) {
		poll(sources, sizeof(sources) / sizeof(*sources), -1);
		if (sources[0].revents)
			return run_status(run);
		if (sources[2].revents)
			break;
		if (read(signals, &caught, sizeof(caught)) != sizeof(caught))
			continue;
		if (caught.ssi_signo == SIGQUIT)
			break;
		run_signal(run);
	}
	message_note("left %s running; attach again with \"staprun -A %s\"", run->name, run->name);
	return EXIT_SUCCESS;
}

int client_attach(const struct options *options, const char *name)
{
	int output = output_choose(options), signals, status = EXIT_FAILURE;
	struct run run;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGQUIT);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals < 0) {
		message_error("cannot wait for signals: %m");
	} else if (run_find(&run, name, output)) {
		status = run_follow(&run, signals, output);
		run_leave(&run);
	}
	return status;
}

static void run_end(const struct run *run)
{
	run_signal(run);
	run_await(run);
	run_leave(run);
}

static bool runs_end_all(int output)
{
	const char *path = rendezvous_folder();
	DIR *folder = path ? opendir(path) : NULL;
	const struct dirent *entry;

	if (!folder)
		return path && message_error("cannot read %s: %m", path);
	while ((entry = readdir(folder))) {
		struct run run = { .name = entry->d_name };
		struct sockaddr_un address;

		if (rendezvous_address(&address, run.name) && run_join(&run, &address, output))
			run_end(&run);
	}
	closedir(folder);
	return true;
}

int client_delete(const struct options *options, const char *name)
{
	int output = output_choose(options);
	struct run run;

	if (!strcmp(name, "*"))
		return output >= 0 && runs_end_all(output) ? EXIT_SUCCESS : EXIT_FAILURE;
	if (!run_find(&run, name, output))
		return EXIT_FAILURE;
	run_end(&run);
	return EXIT_SUCCESS;
}
